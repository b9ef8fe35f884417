/* The coding tools of one encoder. */
#include "encoder/tools.h"

#include "common/bitstream/bits.h"

/* Most surfaces are so small that the slices' own costs would show in smaller frames. */
enum { LARGE_PIXELS = 4000000 };

void trc_tools_init(trc_tools *tools, const terrace_stream_info *info,
                    const terrace_settings *settings) {
    const trc_preset *preset = trc_preset_for(settings->effort);
    int64_t pixels = (int64_t)info->format.width * info->format.height;
    /* A power of two divides evenly among most machines' cores. */
    int slices = 1 << (trc_bit_length(
                           (uint64_t)trc_clamp(pixels / preset->slice_pixels, 1, TRC_MAX_SLICES)) -
                       1);
    *tools = (trc_tools){
        info,
        settings,
        preset,
        .slices = slices,
        .large = pixels >= LARGE_PIXELS && slices > 1,
        .pool = {.width = info->format.width, .height = info->format.height},
        .sliced = {.threads = settings->threads},
        .surfaces = {.slices = slices, .threads = settings->threads, .pool = &tools->pool}};
}

bool trc_has_spare_thread(const trc_tools *tools) {
    enum { MIN_PIXELS = 1 << 15 };
    return tools->settings->threads > 1 && tools->slices == 1 &&
           (int64_t)tools->pool.width * tools->pool.height >= MIN_PIXELS;
}

void trc_tools_free(trc_tools *tools) {
    trc_pool_free(&tools->pool);
    trc_sliced_encoder_free(&tools->sliced);
    trc_surface_encoder_free(&tools->surfaces);
    trc_segmenter_destroy(tools->segmenter);
    trc_region_merger_destroy(tools->merger);
    trc_synthesis_free(&tools->synthesis);
    trc_free_regions(&tools->regions);
    trc_predictor_destroy(tools->predictor);
    for (int i = 0; i < TRC_SECTION_COUNT; i++)
        trc_buffer_free(&tools->sections[i]);
    trc_buffer_free(&tools->label_memory);
    trc_buffer_free(&tools->spare);
}
