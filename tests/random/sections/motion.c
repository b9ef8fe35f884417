/* Random camera motions, blocks, and maps between views. */
#include "tests/random/sections/motion.h"

#include "common/motion/views.h"
#include "tests/random/sections/sections.h"

/* Mostly one that leaves much of the frame in view. */
static trc_camera_motion choose_camera_motion(choices *c, const trc_camera_motion *last,
                                              const trc_plane *plane) {
    trc_camera_motion motion = *last;
    bool wild = one_in(c, 4);
    if (one_in(c, 2)) {
        motion.inverse = one_in(c, 2);
        motion.offset = (int32_t)any_signed(c, wild ? TRC_MAX_OFFSET : plane->highest / 4);
    }
    if (one_in(c, 2))
        motion.focal = (int32_t)any_signed(c, TRC_MAX_FOCAL);
    int64_t depth = 1 + plane->highest / 2;
    int64_t far =
        motion.inverse ? (INT64_C(1) << TRC_INVERSE_DEPTH_BITS) / depth : depth << TRC_DEPTH_BITS;
    far = wild || far / 4 > TRC_MAX_TRANSLATION ? TRC_MAX_TRANSLATION : far / 4;
    for (int i = 0; i < 3; i++) {
        motion.rotation[i] = (int32_t)(any_signed(c, 255) * (TRC_MAX_ROTATION >> (wild ? 8 : 11)));
        motion.translation[i] = (int32_t)(any_signed(c, 15) * far / 15);
    }
    motion.rotation_precision = from_to(c, 0, wild ? TRC_MAX_PRECISION : 12);
    motion.translation_precision = from_to(c, 0, wild ? TRC_MAX_PRECISION : 6);
    return motion;
}

static void write_blocks(choices *c, trc_coder *coder, const trc_picture *reference,
                         trc_picture *prediction) {
    const trc_plane *plane = &reference->plane;
    int count = trc_blocks_across(plane->width) * trc_blocks_across(plane->height);
    trc_block_list list = {0};
    trc_block_motion block = {0};
    for (bool any = takes(c, USE_BLOCKS); any && block.index < count; block.index++) {
        if (one_in(c, 2))
            continue;
        if (!one_in(c, 3)) {
            block.x = (int32_t)any_signed(c, one_in(c, 4) ? TRC_MAX_BLOCK_SHIFT : 7);
            block.y = (int32_t)any_signed(c, one_in(c, 4) ? TRC_MAX_BLOCK_SHIFT : 7);
        }
        block.offset = (int32_t)any_signed(c, one_in(c, 8) ? TRC_MAX_OFFSET : plane->highest / 8);
        trc_code_block_motion(coder, &list, &block, plane);
        trc_move_block(&list.last, reference, prediction);
    }
    trc_code_block_motion(coder, &list, NULL, plane);
}

/* Mostly one that leaves much of the frame in view. */
static trc_view_warp choose_warp(choices *c, const trc_plane *plane) {
    bool wild = one_in(c, 4), general = !one_in(c, 3);
    int64_t max = wild ? TRC_MAX_COEFFICIENT : TRC_WARP_ONE / 3;
    trc_view_warp warp = {.linear = one_in(c, 2), .world = general && one_in(c, 3)};
    warp.offset = (int32_t)any_signed(c, wild ? TRC_MAX_COEFFICIENT : plane->highest / 4);
    warp.depth_bits = wild ? from_to(c, 0, TRC_MAX_DEPTH_BITS)
                           : trc_max(trc_warp_range_bits(plane) - 3 * warp.linear, 0);
    warp.precision = from_to(c, 0, wild ? TRC_MAX_WARP_PRECISION : 16);
    warp.value_precision = from_to(c, 0, wild ? TRC_MAX_WARP_PRECISION : 16);
    for (int i = 0; i < (general ? from_to(c, 2, 3) : 1); i++)
        for (int j = general ? 0 : 2; j < 4; j++)
            warp.matrix[i][j] = (int32_t)(any_signed(c, 255) * max / 255);
    int32_t *others[] = {&warp.tilt[0], &warp.tilt[1], &warp.bend, &warp.gain, &warp.bias};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        *others[i] = one_in(c, 2) ? 0 : (int32_t)(any_signed(c, 255) * max / 255);
    return warp;
}

static bool perhaps_spoil(choices *c, trc_buffer *out) {
    if (!out->size || !takes(c, USE_NOISE) || one_in(c, 2))
        return false;
    trc_buffer spoilt = {0};
    spoil(c, out, &spoilt);
    trc_buffer_swap(out, &spoilt);
    trc_buffer_free(&spoilt);
    return true;
}

void write_view_motion(choices *c, const trc_picture *reference, trc_picture *prediction,
                       trc_buffer *out) {
    trc_view_warp warp = one_in(c, 12) ? (trc_view_warp){0} : choose_warp(c, &reference->plane);
    trc_coder coder = trc_coder_writer(out);
    trc_code_view_warp(&coder, &warp);
    trc_coder_finish(&coder);
    perhaps_spoil(c, out);
    trc_decode_view_warp(out->data, out->size, reference, prediction);
}

void write_motion(choices *c, trc_camera_motion *last, const trc_picture *reference,
                  trc_picture *prediction, trc_buffer *out) {
    trc_camera_motion before = *last;
    trc_coder coder = trc_coder_writer(out);
    if (trc_code_bits(&coder, takes(c, USE_CAMERA), 1)) {
        trc_camera_motion motion = choose_camera_motion(c, last, &reference->plane);
        trc_code_camera_motion(&coder, &motion, last);
        trc_reproject(last, reference, prediction, TRC_SIMD_NONE);
    }
    write_blocks(c, &coder, reference, prediction);
    trc_coder_finish(&coder);
    if (!perhaps_spoil(c, out))
        return;
    *last = before;
    trc_decode_motion(out->data, out->size, last, reference, prediction);
}
