/* Random samples sections: a source and a step, for either tool. */
#include <stdlib.h>

#include "common/samples_header.h"
#include "tests/random/sections/sections.h"

/* New values, or the prediction with some of them mixed in. */
static trc_plane paint_source(choices *c, const canvas *on) {
    trc_plane source = on->plane;
    source.samples = new_values(&source);
    paint_values(c, on, (uint32_t)(source.highest - source.lowest), source.samples);
    int share = on->prediction ? 1 << from_to(c, 0, 8) : 1;
    for (size_t i = 0; i < trc_plane_pixels(&source); i++) {
        int32_t fresh = source.lowest + source.samples[i];
        int32_t old = share > 1 && !on->prediction->holes[i] ? on->prediction->samples[i] : fresh;
        source.samples[i] = source.holes[i] ? 0 : old + (fresh - old) / share;
    }
    return source;
}

static void write_samples(choices *c, canvas *on, trc_buffer *out) {
    trc_plane source = paint_source(c, on);
    int sparseness = 1 + (int)(trc_plane_pixels(&source) / 1500);
    bool extreme = one_in(c, 8);
    double octaves = extreme ? uniform(&c->dice, -23, 12) : uniform(&c->dice, -9, -1);
    whims w = {.c = c};
    w.wild_flags = any_rarity(c, 2 * sparseness);
    w.wild_indices = any_rarity(c, 8 * sparseness);
    w.heeded = sparseness * (extreme ? 16 : from_to(c, 1, 2));
    bool wavelet = pick(c, USE_PYRAMID, USE_WAVELET) == USE_WAVELET;
    (wavelet ? write_wavelet : write_pyramid)(&w, &source, source.highest * exp2(octaves), on, out);
    free(source.samples);
}

trc_plane working_copy(const canvas *on) {
    trc_plane copy = on->prediction ? *on->prediction : on->plane;
    copy.samples =
        memcpy(new_values(&copy), copy.samples, trc_plane_pixels(&copy) * sizeof(int32_t));
    return copy;
}

static bool read_samples(const choices *c, trc_bytes section, canvas *on) {
    trc_coder coder = trc_coder_reader(section.data, section.size);
    trc_samples_header header = {0};
    trc_code_samples_header(&coder, &header);
    if (!allows(c, header.wavelet ? USE_WAVELET : USE_PYRAMID))
        return false;
    trc_plane copy = working_copy(on);
    trc_samples *samples = must(trc_samples_create(trc_latest_model(), copy.width, copy.height));
    terrace_status status =
        trc_samples_decode(samples, section.data, section.size, on->cracks,
                           on->prediction ? &copy : NULL, on->predicted_cracks, &on->plane);
    trc_samples_destroy(samples);
    free(copy.samples);
    return !status;
}

const section_tool SAMPLES_TOOL = {write_samples, read_samples};
