/* The motion section: a flag and the camera's motion, then a list of blocks. */
#include <stdlib.h>

#include "common/motion/motion.h"

enum { CHANGE_ORDER = 2, BLOCK_MEMORY = 30 };

/* Codes `value` as `last` plus a multiple of 2^precision, and clamps it. */
static int32_t code_change(trc_coder *coder, int32_t value, int32_t last, int precision, int order,
                           int32_t min, int32_t max) {
    int64_t steps = ((int64_t)value - last) >> precision;
    int64_t size = trc_code_golomb(coder, (uint32_t)llabs(steps), order);
    steps = size && trc_code_bits(coder, steps < 0, 1) ? -size : size;
    return (int32_t)trc_clamp(last + steps * (INT64_C(1) << precision), min, max);
}

static void code_vector(trc_coder *coder, const int32_t vector[3], int32_t precision,
                        int32_t last[3], int32_t *last_precision, int32_t max) {
    *last_precision = code_change(coder, precision, *last_precision, 0, 0, 0, TRC_MAX_PRECISION);
    for (int i = 0; i < 3; i++)
        last[i] = code_change(coder, vector[i], last[i], *last_precision, CHANGE_ORDER, -max, max);
}

void trc_code_camera_motion(trc_coder *coder, const trc_camera_motion *motion,
                            trc_camera_motion *last) {
    if (trc_code_bits(coder, motion->inverse != last->inverse || motion->offset != last->offset,
                      1)) {
        last->inverse = trc_code_bits(coder, motion->inverse, 1);
        last->offset = code_change(coder, motion->offset, last->offset, 0, CHANGE_ORDER,
                                   -TRC_MAX_OFFSET, TRC_MAX_OFFSET);
    }
    last->focal = code_change(coder, motion->focal, last->focal, 0, 0,
                              TRC_MIN_FOCAL - TRC_DEFAULT_FOCAL, TRC_MAX_FOCAL - TRC_DEFAULT_FOCAL);
    code_vector(coder, motion->rotation, motion->rotation_precision, last->rotation,
                &last->rotation_precision, TRC_MAX_ROTATION);
    code_vector(coder, motion->translation, motion->translation_precision, last->translation,
                &last->translation_precision, TRC_MAX_TRANSLATION);
}

bool trc_code_block_motion(trc_coder *coder, trc_block_list *list, const trc_block_motion *block,
                           const trc_plane *frame) {
    int32_t count = trc_blocks_across(frame->width) * trc_blocks_across(frame->height);
    trc_block_motion *last = &list->last;
    if (list->next_index == count ||
        !trc_code_adaptive(coder, block != NULL, &list->more, BLOCK_MEMORY))
        return false;
    block = block ? block : last;
    int64_t index = list->next_index;
    if (!trc_code_adaptive(coder, block->index == index, &list->adjacent, BLOCK_MEMORY))
        index += 1 + (int64_t)trc_code_golomb(coder, (uint32_t)(block->index - index - 1), 4);
    if (!trc_code_adaptive(coder, block->x == last->x && block->y == last->y, &list->same_shift,
                           BLOCK_MEMORY)) {
        last->x =
            code_change(coder, block->x, last->x, 0, 1, -TRC_MAX_BLOCK_SHIFT, TRC_MAX_BLOCK_SHIFT);
        last->y =
            code_change(coder, block->y, last->y, 0, 1, -TRC_MAX_BLOCK_SHIFT, TRC_MAX_BLOCK_SHIFT);
    }
    last->offset =
        code_change(coder, block->offset, last->offset, 0, 0, -TRC_MAX_OFFSET, TRC_MAX_OFFSET);
    last->index = (int32_t)(index < count ? index : count - 1);
    list->next_index = last->index + 1;
    return true;
}

void trc_decode_motion(const uint8_t *data, size_t size, trc_camera_motion *last,
                       const trc_picture *reference, trc_picture *prediction) {
    trc_coder coder = trc_coder_reader(data, size);
    if (trc_code_bits(&coder, 0, 1)) {
        trc_code_camera_motion(&coder, last, last);
        trc_reproject(last, reference, prediction, trc_simd_best());
    } else {
        trc_copy_prediction(reference, prediction);
    }
    trc_block_list list = {0};
    while (trc_code_block_motion(&coder, &list, NULL, &reference->plane))
        trc_move_block(&list.last, reference, prediction);
}
