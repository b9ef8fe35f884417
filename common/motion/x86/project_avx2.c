/* Projects eight pixels at a time, with the same results as trc_project_points. */
#include <immintrin.h>

#include "common/motion/reproject.h"

static inline __m256i broadcast(int64_t value) {
    return _mm256_set1_epi32((int32_t)value);
}

/* (a * b + bias) >> shift, for results that fit. */
static inline __m256i scaled_product(__m256i a, __m256i b, int64_t bias, int shift) {
    __m256i even = _mm256_mul_epi32(a, b), extra = _mm256_set1_epi64x(bias);
    __m256i odd = _mm256_mul_epi32(_mm256_srli_epi64(a, 32), _mm256_srli_epi64(b, 32));
    return _mm256_blend_epi32(_mm256_srli_epi64(_mm256_add_epi64(even, extra), shift),
                              _mm256_slli_epi64(_mm256_add_epi64(odd, extra), 32 - shift), 0xAA);
}

/* Exact for a dividend under 2^53, and otherwise at most one too high. */
static inline __m256i quotient(double dividend, __m256i divisor) {
    __m256d top = _mm256_set1_pd(dividend);
    __m256d low = _mm256_div_pd(top, _mm256_cvtepi32_pd(_mm256_castsi256_si128(divisor)));
    __m256d high = _mm256_div_pd(top, _mm256_cvtepi32_pd(_mm256_extracti128_si256(divisor, 1)));
    return _mm256_set_m128i(_mm256_cvttpd_epi32(high), _mm256_cvttpd_epi32(low));
}

/* TRC_UNIT^2 / z. The dividend is a multiple of 2^32, so the low half of guess * z is minus the
 * remainder, and positive if the guess is too high. */
static inline __m256i reciprocal(__m256i z) {
    __m256i guess = quotient((double)(TRC_UNIT * TRC_UNIT), z);
    return _mm256_add_epi32(guess, _mm256_cmpgt_epi32(_mm256_mullo_epi32(guess, z), broadcast(0)));
}

static inline __m256i in_range(__m256i value, int64_t min, int64_t max) {
    return _mm256_cmpeq_epi32(
        value, _mm256_min_epi32(_mm256_max_epi32(value, broadcast(min)), broadcast(max)));
}

/* Returns the pixel's column or row, and stores the shift to its centre. */
static inline __m256i coordinate(const trc_projector *p, __m256i moved, __m256i inverse_z, int side,
                                 int32_t *shifts) {
    __m256i slope = scaled_product(moved, inverse_z, 0, TRC_UNIT_BITS);
    __m256i at =
        _mm256_add_epi32(broadcast(TRC_HALF_PIXEL * (int64_t)side),
                         scaled_product(slope, broadcast(p->focal), TRC_UNIT / 2, TRC_UNIT_BITS));
    _mm256_storeu_si256((__m256i *)shifts,
                        _mm256_sub_epi32(broadcast(TRC_HALF_PIXEL),
                                         _mm256_and_si256(at, broadcast(2 * TRC_HALF_PIXEL - 1))));
    return _mm256_srai_epi32(at, TRC_SUBPIXEL_BITS);
}

static inline __m256i load(const int32_t *values) {
    return _mm256_loadu_si256((const __m256i *)values);
}

/* Eight pixels, in 32 bits each. No ray is four units long, so a group `fits` in those while the
 * translation moves a ray by at most a unit and brings the point at most a quarter nearer. Each
 * stage has a loop of its own, so that the divisions overlap. */
typedef struct {
    __m256i depth, inverse_depth, moved[3], inverse_z;
    bool fits;
} group;

static void move_groups(const trc_projector *p, const trc_point_run *r, group *groups, int count) {
    enum { FRACTION = (1 << TRC_RAY_STEP_BITS) - 1 };
    const trc_camera_motion *motion = &p->motion;
    for (ptrdiff_t i = 0; i < count; i++) {
        __m256i depth = _mm256_add_epi32(load(r->samples + 8 * i), broadcast(motion->offset));
        groups[i].depth = depth = _mm256_max_epi32(depth, broadcast(1));
        groups[i].inverse_depth = motion->inverse ? depth : quotient(UINT32_MAX, depth);
    }
    const __m256i lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    int64_t longest = 1;
    for (int k = 0; k < 3; k++) {
        /* A ray is stepped as a whole part and a fraction. */
        int64_t ray = trc_ray_at(p, k, r->x, r->y), step = p->across[k];
        __m256i whole =
            _mm256_add_epi32(broadcast(ray >> TRC_RAY_STEP_BITS),
                             _mm256_mullo_epi32(lanes, broadcast(step >> TRC_RAY_STEP_BITS)));
        __m256i fraction = _mm256_add_epi32(broadcast(ray & FRACTION),
                                            _mm256_mullo_epi32(lanes, broadcast(step & FRACTION)));
        __m256i translation = broadcast(motion->translation[k]);
        for (group *g = groups; g < groups + count; g++) {
            g->moved[k] = _mm256_add_epi32(
                _mm256_add_epi32(whole, _mm256_srli_epi32(fraction, TRC_RAY_STEP_BITS)),
                scaled_product(g->inverse_depth, translation, 0, TRC_TRANSLATION_SHIFT));
            whole = _mm256_add_epi32(whole, broadcast(8 * (step >> TRC_RAY_STEP_BITS)));
            fraction = _mm256_add_epi32(fraction, broadcast(8 * (step & FRACTION)));
        }
        longest = trc_clamp(llabs(motion->translation[k]), longest, INT32_MAX);
    }
    int64_t max_inverse_depth =
        trc_clamp((TRC_UNIT << TRC_TRANSLATION_SHIFT) / longest, 0, INT32_MAX);
    for (group *g = groups; g < groups + count; g++) {
        g->fits = !~_mm256_movemask_epi8(
            _mm256_and_si256(in_range(g->inverse_depth, 0, max_inverse_depth),
                             in_range(g->moved[2], TRC_UNIT * 3 / 4, TRC_UNIT * TRC_MAX_ZOOM)));
        g->inverse_z =
            reciprocal(_mm256_max_epi32(g->moved[2], broadcast(TRC_UNIT / TRC_MAX_ZOOM)));
    }
}

void trc_project_avx2(const trc_projector *restrict p, trc_point_run *restrict r) {
    group groups[TRC_RUN_POINTS / 8];
    int count = r->count / 8, i = 0;
    move_groups(p, r, groups, count);
    for (const group *g = groups; g < groups + count; i += 8, g++) {
        if (!g->fits) {
            trc_project_points(p, r, i, i + 8);
            continue;
        }
        __m256i column = coordinate(p, g->moved[0], g->inverse_z, p->width, r->shifts_x + i);
        __m256i row = coordinate(p, g->moved[1], g->inverse_z, p->height, r->shifts_y + i);
        __m256i inside =
            _mm256_and_si256(in_range(column, 0, p->width - 1), in_range(row, 0, p->height - 1));
        __m256i target = _mm256_add_epi32(_mm256_mullo_epi32(row, broadcast(p->width)), column);
        _mm256_storeu_si256((__m256i *)(r->targets + i),
                            _mm256_blendv_epi8(broadcast(-1), target, inside));
        __m256i growth =
            _mm256_sub_epi32(p->motion.inverse ? g->inverse_z : g->moved[2], broadcast(TRC_UNIT));
        _mm256_storeu_si256(
            (__m256i *)(r->samples + i),
            _mm256_add_epi32(
                _mm256_slli_epi32(load(r->samples + i), TRC_SUBPIXEL_BITS),
                scaled_product(g->depth, growth, 0, TRC_UNIT_BITS - TRC_SUBPIXEL_BITS)));
    }
    trc_project_points(p, r, i, r->count);
}
