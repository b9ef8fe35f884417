/* Codes the hole mask and the fills. */
#include "encoder/holes.h"

#include "common/bitstream/bits.h"
#include "common/steps.h"
#include "encoder/settings.h"

/* Pixels to each crack of outline. With fewer than the first, tracing is too slow for the middle
 * presets; with fewer than the second, the mask is speckle and context mixing is smaller. */
enum { QUICKLY_TRACED = 48, WELL_TRACED = 7 };

/* Near enough: each row's end is joined to the next one's start. */
static size_t outline_length(const trc_plane *plane) {
    const uint8_t *holes = plane->holes;
    uint32_t length = 0;
    for (size_t width = (size_t)plane->width, i = width, pixels = trc_plane_pixels(plane);
         i < pixels; i++)
        length += (uint8_t)((holes[i] ^ holes[i - 1]) + (holes[i] ^ holes[i - width]));
    return length;
}

static trc_hole_mode fastest(const trc_plane *plane) {
    (void)plane;
    return TRC_HOLES_ADAPTIVE;
}

static trc_hole_mode by_time(const trc_plane *plane) {
    size_t length = outline_length(plane), pixels = trc_plane_pixels(plane);
    if (length > pixels / WELL_TRACED)
        return TRC_HOLES_MIXED;
    return length <= pixels / QUICKLY_TRACED ? TRC_HOLES_TRACED : TRC_HOLES_ADAPTIVE;
}

static trc_hole_mode smallest(const trc_plane *plane) {
    return outline_length(plane) > trc_plane_pixels(plane) / WELL_TRACED ? TRC_HOLES_MIXED
                                                                         : TRC_HOLES_TRACED;
}

static int mask_slices(const trc_tools *tools) {
    return trc_is_lossy(tools->settings) && !tools->large ? 1 : tools->slices;
}

static terrace_status encode_mask(trc_tools *tools, const trc_plane *plane,
                                  const trc_plane *prediction, int32_t *scratch) {
    static trc_hole_mode_chooser *const CHOOSERS[] = {
        [TRC_MASK_FAST] = fastest, [TRC_MASK_BY_TIME] = by_time, [TRC_MASK_SMALLEST] = smallest};
    bool lossy = trc_is_lossy(tools->settings);
    trc_buffer *mask = &tools->sections[TRC_SECTION_HOLES];
    int slices = mask_slices(tools);
    TRC_TRY(trc_encode_sliced_holes(&tools->sliced, slices, plane, prediction,
                                    CHOOSERS[tools->preset->holes], mask, scratch));
    /* The mask is a large share of a lossy packet. */
    if (lossy && tools->preset->holes == TRC_MASK_BY_TIME &&
        (slices > 1 || by_time(plane) == TRC_HOLES_ADAPTIVE)) {
        TRC_TRY(trc_encode_sliced_holes(&tools->sliced, slices, plane, prediction, smallest,
                                        &tools->spare, scratch));
        if (tools->spare.size < mask->size)
            trc_buffer_swap(mask, &tools->spare);
    }
    return TERRACE_OK;
}

static void encode_pending_mask(void *argument) {
    trc_tools *tools = argument;
    trc_pending_mask *mask = &tools->mask;
    mask->status = encode_mask(tools, mask->plane, mask->prediction, mask->scratch);
}

terrace_status trc_finish_mask(trc_tools *tools, trc_packet *packet) {
    trc_pending_mask *mask = &tools->mask;
    if (!mask->plane)
        return TERRACE_OK;
    trc_task_wait(&mask->task);
    trc_pool_give(&tools->pool, mask->scratch);
    mask->plane = NULL;
    packet->sections[TRC_SECTION_HOLES] = trc_bytes_of(&tools->sections[TRC_SECTION_HOLES]);
    return mask->status;
}

static terrace_status encode_fills(trc_tools *tools, const trc_picture *source, int32_t *scratch,
                                   trc_packet *packet) {
    uint8_t *mask = trc_pool_take(&tools->pool, TRC_BYTE_PLANE);
    if (!mask)
        return TERRACE_ERROR_MEMORY;
    trc_plane fills = trc_picture_fill_plane(source, &tools->info->format, mask);
    trc_buffer *section = &tools->sections[TRC_SECTION_FILLS];
    TRC_TRY(trc_encode_sliced_exact(&tools->sliced, 1, &fills,
                                    &(trc_exact_request){.preset = &tools->preset->exact}, section,
                                    scratch));
    packet->sections[TRC_SECTION_FILLS] = trc_bytes_of(section);
    trc_pool_give(&tools->pool, mask);
    return TERRACE_OK;
}

terrace_status trc_encode_holes(trc_tools *tools, const trc_picture *source,
                                const trc_picture *prediction, trc_packet *packet) {
    int32_t *scratch = trc_pool_take(&tools->pool, TRC_WORD_PLANE);
    if (!scratch)
        return TERRACE_ERROR_MEMORY;
    packet->slice_bits = trc_bit_length((uint64_t)tools->slices) - 1;
    packet->mixed_fills = source->mixed_fills;
    packet->fill = source->fill;
    if (packet->mixed_fills)
        TRC_TRY(encode_fills(tools, source, scratch, packet));
    if (packet->coding == TRC_CODING_JOINT) {
        trc_pool_give(&tools->pool, scratch);
        return TERRACE_OK;
    }
    packet->sliced_holes = mask_slices(tools) > 1;
    tools->mask = (trc_pending_mask){{encode_pending_mask, .job = tools},
                                     &source->plane,
                                     trc_picture_plane(prediction),
                                     .scratch = scratch};
    /* No choice in such a frame needs the mask's size. On one thread it is withheld too, so that
     * the bytes are the same. */
    bool beside_samples = trc_is_lossless(tools->settings) &&
                          !trc_forces_jpeg2000(tools->settings) && tools->slices == 1;
    if (!beside_samples || !trc_has_spare_thread(tools) || !trc_task_start(&tools->mask.task)) {
        encode_pending_mask(tools);
        trc_pool_give(&tools->pool, scratch);
        tools->mask.scratch = NULL;
    }
    return beside_samples ? TERRACE_OK : trc_finish_mask(tools, packet);
}
