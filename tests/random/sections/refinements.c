/* Random residuals and touch-ups. */
#include <stdlib.h>

#include "common/jpeg2000.h"
#include "common/sparse_residual.h"
#include "encoder/surface/residual.h"
#include "tests/random/sections/sections.h"

/* The plane with some samples moved by up to `reach`, within its range. */
static int32_t *disturb(choices *c, const trc_plane *plane, int64_t reach) {
    int32_t *moved = new_values(plane);
    int rarity = (4 + (int)(trc_plane_pixels(plane) / 200)) << from_to(c, 0, 3);
    for (size_t i = 0; i < trc_plane_pixels(plane); i++) {
        int64_t value = plane->samples[i] + (one_in(c, rarity) ? any_signed(c, reach) : 0);
        moved[i] = plane->holes[i] ? 0 : (int32_t)trc_clamp(value, plane->lowest, plane->highest);
    }
    return moved;
}

/* Gives a residual another step than it was made for. */
static void append_with_step(const trc_buffer *residual, int step, trc_buffer *out) {
    uint8_t fields[TRC_RESIDUAL_MAX_LAYOUT_BYTES] = {0};
    trc_bits in = {.in = residual->data, .size = residual->size};
    trc_bits bits = {.out = fields, .size = sizeof fields};
    trc_residual_layout layout = {0};
    trc_code_residual_layout(&in, &layout);
    layout.step = step ? step : layout.step;
    trc_code_residual_layout(&bits, &layout);
    trc_buffer_append(out, fields, trc_bits_bytes(&bits));
    trc_buffer_append(out, in.in + trc_bits_bytes(&in), in.size - trc_bits_bytes(&in));
}

void write_residual(choices *c, canvas *on, trc_buffer *out) {
    trc_plane source = on->plane;
    source.samples = disturb(c, &on->plane, 1 + (int64_t)any_size(c, (uint64_t)source.highest));
    int32_t *decoded = new_values(&source);
    trc_buffer residual = {0}, scratch = {0};
    trc_residual_job job = {.source = &source, .surface = on->plane.samples, .scratch = &scratch};
    bool whole = trc_plane_pixels(&source) < 1500 && one_in(c, 2);
    job.goal = whole ? TRC_RESIDUAL_MAX_ERROR : TRC_RESIDUAL_BYTES;
    job.target = whole ? (double)any_size(c, 7) : from_to(c, 20, 200);
    job.slack = job.target;
    job.spacing = 256 >> any_size(c, 5);
    if (trc_encode_residual(&job, &residual, decoded))
        must(NULL);
    if (residual.size) {
        append_with_step(&residual, one_in(c, 3) ? (int)any_size(c, TRC_RESIDUAL_MAX_STEP) : 0,
                         out);
        trc_add_residual(&on->plane, out->data, out->size);
    }
    trc_buffer_free(&residual);
    trc_buffer_free(&scratch);
    free(decoded);
    free(source.samples);
}

static void write_sparse_residual(choices *c, canvas *on, trc_buffer *out) {
    size_t pixels = trc_plane_pixels(&on->plane);
    float *weights = must(malloc(pixels * sizeof *weights));
    for (size_t i = 0; i < pixels; i++)
        weights[i] = 1;
    int64_t span = (int64_t)on->plane.highest - on->plane.lowest;
    int32_t unit = 1 + (int32_t)any_size(c, (uint64_t)trc_clamp(span / 8, 0, UINT16_MAX - 1));
    int32_t *source = disturb(c, on->prediction, 20 * unit);
    trc_sparse_residual_job job = {source, weights, 0, unit, INT32_MAX};
    trc_coder coder = trc_coder_writer(out);
    trc_code_sparse_residual(&coder, on->prediction, on->plane.samples, &job);
    trc_coder_finish(&coder);
    free(source);
    free(weights);
}

static bool read_sparse_residual(const choices *c, trc_bytes section, canvas *on) {
    (void)c;
    trc_coder coder = trc_coder_reader(section.data, section.size);
    trc_code_sparse_residual(&coder, on->prediction, on->plane.samples, NULL);
    return true;
}

const section_tool SPARSE_RESIDUAL_TOOL = {write_sparse_residual, read_sparse_residual};
