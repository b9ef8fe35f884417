/* The motion section of a packet that is predicted from another view: its syntax, and the order of
 * the stages that make the prediction. */
#include "common/motion/views.h"

enum { SIZE_BITS = 5 }; /* of a field that holds a number of bits */

/* Codes a multiple of 2^precision. Most coefficients are 0, and the others are of any size. */
static void code_number(trc_coder *coder, int32_t *value, int precision) {
    uint32_t size = (uint32_t)abs(*value) >> precision;
    if (!trc_code_bits(coder, size != 0, 1))
        return;
    int bits = (int)trc_code_bits(coder, (uint32_t)trc_bit_length(size >> 1), SIZE_BITS);
    int64_t steps = (INT64_C(1) << bits) + trc_code_bits(coder, size, bits);
    int32_t magnitude = (int32_t)trc_clamp(steps << precision, 0, TRC_MAX_COEFFICIENT);
    *value = trc_code_bits(coder, *value < 0, 1) ? -magnitude : magnitude;
}

static void code_size(trc_coder *coder, int *bits) {
    *bits = (int)trc_code_bits(coder, (uint32_t)*bits, SIZE_BITS);
}

bool trc_warp_is_rectified(const trc_view_warp *warp) {
    int32_t others = warp->world | warp->matrix[0][0] | warp->matrix[0][1];
    for (int j = 0; j < 4; j++)
        others |= warp->matrix[1][j] | warp->matrix[2][j];
    return !others;
}

void trc_code_view_warp(trc_coder *coder, trc_view_warp *warp) {
    bool general = trc_code_bits(coder, !trc_warp_is_rectified(warp), 1);
    warp->linear = trc_code_bits(coder, warp->linear, 1);
    code_number(coder, &warp->offset, 0);
    code_size(coder, &warp->depth_bits);
    code_size(coder, &warp->precision);
    for (int i = 0; i < (general ? 3 : 1); i++)
        for (int j = general ? 0 : 2; j < 4; j++)
            code_number(coder, &warp->matrix[i][j], warp->precision);
    warp->world = general && trc_code_bits(coder, warp->world, 1);
    if (warp->world) {
        code_number(coder, &warp->tilt[0], warp->precision);
        code_number(coder, &warp->tilt[1], warp->precision);
        code_number(coder, &warp->bend, warp->precision);
    }
    if (trc_code_bits(coder, warp->gain || warp->bias, 1)) {
        code_size(coder, &warp->value_precision);
        code_number(coder, &warp->gain, warp->value_precision);
        code_number(coder, &warp->bias, warp->value_precision);
    }
}

typedef struct {
    const trc_view_warp *warp;
    const trc_plane *plane;
    const trc_view_warp_kernels *kernels;
} projection;

static void project(const void *state, trc_point_run *run) {
    const projection *p = state;
    p->kernels->project(p->warp, p->plane, run);
}

void trc_warp_view(const trc_view_warp *warp, const trc_picture *reference, trc_picture *prediction,
                   trc_simd simd) {
    projection p = {warp, &reference->plane, trc_view_warp_kernels_for(simd)};
    trc_view view = trc_start_view(reference, prediction, !warp->linear, warp->offset);
    trc_draw_view(&view, reference, project, &p, simd);
    p.kernels->close_pinholes(&view);
    trc_fill_warped_view(&view, abs(warp->matrix[1][3]) > abs(warp->matrix[0][3]));
    p.kernels->finish_map(&view);
    prediction->has_cracks = true;
}

void trc_decode_view_warp(const uint8_t *data, size_t size, const trc_picture *reference,
                          trc_picture *prediction) {
    trc_coder coder = trc_coder_reader(data, size);
    trc_view_warp warp = {0};
    trc_code_view_warp(&coder, &warp);
    trc_warp_view(&warp, reference, prediction, trc_simd_best());
}
