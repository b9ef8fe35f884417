/* The exact part: a mode byte, then one message with the level table and the ranks. The fast model
 * puts a body, led by its size in four bytes, between the two. */
#include "common/exact/syntax.h"

#include <stdlib.h>

#include "common/exact/base.h"
#include "common/exact/numbers.h"

enum { SIZE_BYTES = 4 };

trc_exact *trc_exact_create(const trc_model *model, int width, int height) {
    trc_exact *exact = calloc(1, sizeof *exact);
    if (!exact)
        return NULL;
    exact->model = model;
    exact->simd = trc_simd_best();
    exact->fast = trc_fast_create();
    if (exact->fast && trc_band_init(&exact->band, width) &&
        trc_levels_init(&exact->levels, (size_t)width * (size_t)height))
        return exact;
    trc_exact_destroy(exact);
    return NULL;
}

void trc_exact_destroy(trc_exact *exact) {
    if (!exact)
        return;
    trc_fast_destroy(exact->fast);
    trc_learned_destroy(exact->learned);
    trc_band_free(&exact->band);
    trc_levels_free(&exact->levels);
    trc_buffer_free(&exact->message);
    trc_buffer_free(&exact->side);
    free(exact);
}

static void code_raw(trc_coder *coder, const trc_plane *ranks, uint32_t top) {
    bool writing = trc_coder_writes(coder);
    for (size_t i = 0; i < trc_plane_pixels(ranks); i++) {
        if (ranks->holes[i])
            continue;
        uint32_t rank = trc_code_uniform(coder, writing ? (uint32_t)ranks->samples[i] : 0, top);
        if (!writing)
            ranks->samples[i] = (int32_t)rank;
    }
}

static void write_fast(trc_exact *exact, trc_exact_mode mode, const trc_plane *ranks,
                       trc_buffer *out) {
    trc_buffer_clear(&exact->message);
    trc_coder coder = trc_coder_writer(&exact->message);
    trc_levels_code(&coder, &exact->levels, ranks);
    trc_buffer_append(out, (uint8_t[SIZE_BYTES]){0}, SIZE_BYTES);
    size_t start = out->size;
    trc_fast_write(exact->fast, exact->simd, mode.study > 0, &exact->band, ranks, &coder, out);
    trc_coder_finish(&coder);
    out->failed |= exact->message.failed;
    for (int i = 0; i < SIZE_BYTES && !out->failed; i++)
        out->data[start - SIZE_BYTES + i] = (uint8_t)((out->size - start) >> 8 * i);
    trc_buffer_append(out, exact->message.data, exact->message.size);
}

static bool read_fast(trc_exact *exact, trc_exact_mode mode, const uint8_t *data, size_t size,
                      const trc_plane *ranks) {
    if (size < SIZE_BYTES)
        return false;
    size_t body_size = 0;
    for (int i = 0; i < SIZE_BYTES; i++)
        body_size |= (size_t)*data++ << 8 * i;
    if (body_size > size - SIZE_BYTES)
        return false;
    trc_coder coder = trc_coder_reader(data + body_size, size - SIZE_BYTES - body_size);
    return trc_levels_code(&coder, &exact->levels, ranks) &&
           trc_fast_read(exact->fast, exact->simd, mode.study > 0, &exact->band, ranks, &coder,
                         data, body_size);
}

static bool use_prediction(trc_exact *exact, trc_exact_mode mode, const trc_plane *prediction,
                           trc_learned_settings *settings) {
    const trc_levels *levels = &exact->levels;
    if (!mode.corrects && settings->size != TRC_LARGE)
        return true;
    if (!trc_buffer_reserve(&exact->side,
                            trc_plane_pixels(prediction) * (mode.corrects ? 1 : sizeof(int32_t))))
        return false;
    void *side = exact->side.data;
    if (mode.corrects) {
        trc_find_hints(prediction, (uint32_t)trc_minus(trc_level_value(levels, 1), levels->first),
                       side);
        settings->hints = side;
    } else {
        trc_levels_rank(levels, prediction, side);
        settings->guide = side;
    }
    return true;
}

static terrace_status code_message(trc_exact *exact, trc_coder *coder, trc_exact_mode mode,
                                   const trc_plane *ranks, const trc_plane *prediction,
                                   size_t limit) {
    trc_levels *levels = &exact->levels;
    if (!trc_levels_code(coder, levels, ranks))
        return TERRACE_ERROR_DAMAGED;
    if (mode.model == TRC_MODEL_RAW || !levels->top) {
        code_raw(coder, ranks, levels->top);
        return TERRACE_OK;
    }
    trc_learned_settings settings = {.size = mode.model == TRC_MODEL_LARGE ? TRC_LARGE
                                             : mode.study                  ? TRC_SMALL
                                                                           : TRC_TINY,
                                     .study = mode.study,
                                     .limit = limit};
    settings.perceptron =
        (const trc_perceptron *[]){exact->model->exact_tiny, exact->model->exact_small,
                                   exact->model->exact_large}[settings.size];
    if (prediction && !use_prediction(exact, mode, prediction, &settings))
        return TERRACE_ERROR_MEMORY;
    if (!exact->learned)
        exact->learned = trc_learned_create(ranks->width);
    return exact->learned && trc_learned_code(exact->learned, exact->simd, &settings, &exact->band,
                                              ranks, coder)
               ? TERRACE_OK
               : TERRACE_ERROR_MEMORY;
}

void trc_exact_write(trc_exact *exact, trc_exact_mode mode, const trc_plane *ranks,
                     const trc_plane *prediction, size_t limit, trc_buffer *out) {
    limit = limit < SIZE_MAX - out->size ? out->size + limit : SIZE_MAX;
    trc_buffer_put(out, (uint8_t)(mode.model | mode.study << 2 | mode.corrects << 5));
    if (mode.model == TRC_MODEL_FAST) {
        write_fast(exact, mode, ranks, out);
    } else {
        trc_coder coder = trc_coder_writer(out);
        if (code_message(exact, &coder, mode, ranks, prediction, limit))
            out->failed = true;
        trc_coder_finish(&coder);
    }
}

typedef struct {
    const trc_levels *levels;
    const trc_plane *ranks;
    int32_t *samples;
} restore_job;

TRC_INLINE void restore_body(const restore_job *job) {
    const trc_levels levels = *job->levels;
    const int32_t *ranks = job->ranks->samples;
    const uint8_t *holes = job->ranks->holes;
    int32_t *samples = job->samples;
    for (size_t i = 0, count = trc_plane_pixels(job->ranks); i < count; i++)
        samples[i] = trc_level_value(&levels, (uint32_t)ranks[i]) & (holes[i] - 1);
}

TRC_VECTORISED(restore, restore_body, const restore_job *)

void trc_exact_restore(const trc_exact *exact, const trc_plane *ranks, int32_t *samples) {
    restore(exact->simd, &(restore_job){&exact->levels, ranks, samples});
}

terrace_status trc_exact_decode(trc_exact *exact, const uint8_t *data, size_t size,
                                const trc_plane *prediction, trc_plane *frame) {
    if (!size)
        return TERRACE_ERROR_DAMAGED;
    if (data[0] >> 6)
        return TERRACE_ERROR_UNSUPPORTED;
    trc_exact_mode mode = {
        .model = data[0] & 3, .study = data[0] >> 2 & 7, .corrects = data[0] >> 5};
    if (mode.corrects && !prediction)
        return TERRACE_ERROR_DAMAGED;
    trc_plane ranks = mode.corrects ? trc_corrections_of(frame) : *frame;
    trc_coder coder = trc_coder_reader(data + 1, size - 1);
    terrace_status status = TERRACE_OK;
    if (mode.model != TRC_MODEL_FAST)
        status = code_message(exact, &coder, mode, &ranks, prediction, SIZE_MAX);
    else if (!read_fast(exact, mode, data + 1, size - 1, &ranks))
        status = TERRACE_ERROR_DAMAGED;
    if (status)
        return status;
    trc_exact_restore(exact, &ranks, frame->samples);
    if (mode.corrects)
        trc_add_base(prediction, frame);
    return TERRACE_OK;
}
