/* Finds the motion between two frames, and makes the prediction that the decoder will. */
#include "encoder/motion/predict.h"

#include <stdlib.h>

#include "common/bitstream/bits.h"
#include "encoder/motion/block_search.h"
#include "encoder/motion/camera.h"

enum { ESTIMATE_POINTS = 3000, LOSSY_SPACING = 8 };

struct trc_predictor {
    terrace_stream_info info;
    trc_mipmaps *maps;
};

trc_predictor *trc_predictor_create(const terrace_stream_info *info) {
    trc_predictor *predictor = calloc(1, sizeof *predictor);
    if (!predictor)
        return NULL;
    predictor->info = *info;
    predictor->maps = trc_mipmaps_create(info->format.width, info->format.height);
    if (predictor->maps)
        return predictor;
    free(predictor);
    return NULL;
}

void trc_predictor_destroy(trc_predictor *predictor) {
    if (!predictor)
        return;
    trc_mipmaps_destroy(predictor->maps);

    free(predictor);
}

/* Returns the prediction with the blocks moved, which starts as `current`. */
static const trc_picture *move_blocks(trc_picture *canvas, const trc_predict_job *job,
                                      const trc_picture *current, trc_coder *coder) {
    const trc_plane *source = job->source;
    trc_block_search search = {source, &job->reference->plane, &current->plane,
                               trc_motion_noise(job->tolerance)};
    trc_block_list list = {0};
    bool searches = job->moves_blocks && job->tolerance > 0;
    int count = searches ? trc_blocks_across(source->width) * trc_blocks_across(source->height) : 0;
    for (int index = 0; index < count; index++) {
        trc_block_motion block;
        if (!trc_search_block(&search, index, &list.last, &block))
            continue;
        if (current == job->reference)
            trc_copy_prediction(job->reference, canvas);
        current = canvas;
        trc_code_block_motion(coder, &list, &block, source);
        trc_move_block(&list.last, job->reference, canvas);
    }
    trc_code_block_motion(coder, &list, NULL, source);
    return current;
}

const trc_picture *trc_predict(trc_predictor *predictor, const trc_predict_job *job,
                               trc_camera_motion *last, trc_buffer *section) {
    trc_picture *canvas = job->canvas;
    if (!trc_picture_prepare(canvas, &predictor->info.format))
        return NULL;
    trc_buffer_clear(section);
    trc_coder coder = trc_coder_writer(section);
    const trc_picture *prediction = job->reference;
    trc_camera_motion motion;
    if (trc_code_bits(&coder,
                      trc_find_camera_motion(predictor->maps,
                                             job->info ? job->info : &predictor->info, job, last,
                                             &motion),
                      1)) {
        trc_code_camera_motion(&coder, &motion, last);
        trc_reproject(last, job->reference, canvas, trc_simd_best());
        prediction = canvas;
    }
    prediction = move_blocks(canvas, job, prediction, &coder);
    trc_coder_finish(&coder);
    return section->failed ? NULL : prediction;
}

/* Compares the second differences of the source with those of the residual, at about the scale
 * where the bytes go: a lossy frame drops the finest detail. */
double trc_prediction_cost(const trc_plane *prediction, const trc_plane *source, double tolerance) {
    double per_noise = 1 / trc_motion_noise(tolerance);
    int64_t intra = 1, inter = 0;
    const int32_t *s = source->samples, *p = prediction->samples;
    const uint8_t *holes = source->holes, *predicted_holes = prediction->holes;
    size_t spacing = tolerance > 0 ? LOSSY_SPACING : 1, pixels = trc_plane_pixels(source);
    size_t stride = pixels / ESTIMATE_POINTS | 1;
    for (size_t at = spacing; at + spacing < pixels; at += stride) {
        size_t before = at - spacing, after = at + spacing;
        intra += holes[at] != holes[before];
        inter += holes[at] != predicted_holes[at];
        if (holes[before] | holes[at] | holes[after] | predicted_holes[before] |
            predicted_holes[at] | predicted_holes[after])
            continue;
        int32_t curvature = s[before] - 2 * s[at] + s[after],
                predicted = p[before] - 2 * p[at] + p[after];
        intra += trc_bit_length((uint64_t)(abs(curvature) * per_noise));
        inter += trc_bit_length((uint64_t)(abs(curvature - predicted) * per_noise));
    }
    return (double)inter / (double)intra;
}
