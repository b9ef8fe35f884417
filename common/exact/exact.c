/* The exact part's layout: a mode byte, then one arithmetic-coded message with the level table and
 * the ranks. The fast method puts its body, led by its size in four bytes, between the two. A
 * joint part is laid out likewise, without the mode byte. */
#include "common/exact/exact.h"

#include <stdlib.h>

#include "common/entropy/integers.h"
#include "common/exact/fast.h"
#include "common/exact/joint.h"
#include "common/exact/levels.h"
#include "common/exact/neural.h"
#include "common/exact/residual.h"
#include "common/steps.h"

enum { SIZE_BYTES = 4 };

struct trc_exact {
    const trc_model *model;
    trc_simd simd;
    trc_meter *meter;
    trc_task *spare_thread;
    trc_levels levels;
    trc_step *steps; /* the wavefront's memory */
    trc_fast *fast;
    trc_joint *joint;
    trc_neural *neural;   /* these two are made on first use */
    trc_buffer side_info; /* what the neural method takes from the prediction */
    trc_buffer message;   /* the fast or joint method's, until its body is written */
};

trc_exact *trc_exact_create(const trc_model *model, int width, int height) {
    trc_exact *exact = calloc(1, sizeof *exact);
    if (!exact)
        return NULL;
    exact->model = model;
    exact->simd = trc_simd_best();
    exact->fast = calloc(1, sizeof *exact->fast);
    exact->steps = malloc(trc_wavefront_steps(width) * sizeof *exact->steps);
    exact->levels.list = malloc(trc_max_levels((size_t)width * (size_t)height) * sizeof(int32_t));
    if (exact->fast && exact->steps && exact->levels.list)
        return exact;
    trc_exact_destroy(exact);
    return NULL;
}

void trc_exact_destroy(trc_exact *exact) {
    if (!exact)
        return;
    trc_fast_destroy(exact->fast);
    trc_joint_destroy(exact->joint);
    trc_neural_destroy(exact->neural);
    free(exact->steps);
    free(exact->levels.list);
    trc_buffer_free(&exact->message);
    trc_buffer_free(&exact->side_info);
    free(exact);
}

void trc_exact_use_simd(trc_exact *exact, trc_simd simd) {
    exact->simd = simd;
}

void trc_exact_use_meter(trc_exact *exact, trc_meter *meter) {
    exact->meter = meter;
}

void trc_exact_use_thread(trc_exact *exact, trc_task *spare_thread) {
    exact->spare_thread = spare_thread;
}

trc_levels *trc_exact_levels(trc_exact *exact) {
    return &exact->levels;
}

static void code_raw(trc_coder *coder, trc_plane ranks, uint32_t max_rank) {
    bool writing = trc_coder_writes(coder);
    for (size_t i = 0; i < trc_plane_pixels(&ranks); i++) {
        if (ranks.holes[i])
            continue;
        uint32_t rank = trc_code_uniform(coder, writing ? (uint32_t)ranks.samples[i] : 0, max_rank);
        if (!writing)
            ranks.samples[i] = (int32_t)rank;
        if (trc_is_metered(coder))
            trc_charge(coder, (int)(i % (size_t)ranks.width), (int)(i / (size_t)ranks.width), 1, 1);
    }
}

/* Starts a message with the level table, and leaves room in `out` for the size of a body. */
static trc_coder start_body(trc_exact *exact, const trc_plane *ranks, trc_buffer *out) {
    trc_buffer_clear(&exact->message);
    trc_coder coder = trc_coder_writer(&exact->message);
    trc_levels_code(&coder, &exact->levels, ranks);
    trc_buffer_append(out, (uint8_t[SIZE_BYTES]){0}, SIZE_BYTES);
    return coder;
}

static void finish_body(trc_exact *exact, trc_coder *coder, size_t start, trc_buffer *out) {
    trc_coder_finish(coder);
    out->failed |= exact->message.failed;
    for (int i = 0; i < SIZE_BYTES && !out->failed; i++)
        out->data[start - SIZE_BYTES + i] = (uint8_t)((out->size - start) >> 8 * i);
    trc_buffer_append(out, exact->message.data, exact->message.size);
}

/* Finds the body, which starts SIZE_BYTES in, and reads the message as far as the level table. */
static bool open_body(trc_exact *exact, const trc_plane *ranks, const uint8_t *data, size_t size,
                      trc_coder *coder, size_t *body_size) {
    if (size < SIZE_BYTES)
        return false;
    *body_size = 0;
    for (int i = 0; i < SIZE_BYTES; i++)
        *body_size |= (size_t)*data++ << 8 * i;
    if (*body_size > size - SIZE_BYTES)
        return false;
    *coder = trc_coder_reader(data + *body_size, size - SIZE_BYTES - *body_size);
    coder->meter = exact->meter;
    return trc_levels_code(coder, &exact->levels, ranks);
}

static void write_fast(trc_exact *exact, bool regresses, trc_wavefront *front, trc_buffer *out) {
    trc_coder coder = start_body(exact, &front->ranks, out);
    size_t start = out->size;
    trc_fast_write(exact->fast, exact->simd, regresses, front, &coder, out);
    finish_body(exact, &coder, start, out);
}

static bool read_fast(trc_exact *exact, bool regresses, trc_wavefront *front, const uint8_t *data,
                      size_t size) {
    trc_coder coder;
    size_t body_size;
    return open_body(exact, &front->ranks, data, size, &coder, &body_size) &&
           trc_fast_read(exact->fast, exact->simd, regresses, front, &coder, data + SIZE_BYTES,
                         body_size);
}

void trc_exact_write_joint(trc_exact *exact, const trc_plane *ranks, uint32_t rarity,
                           trc_buffer *out) {
    if (!TRC_ENSURE(exact->joint, trc_joint_create(ranks->width))) {
        out->failed = true;
        return;
    }
    trc_coder coder = start_body(exact, ranks, out);
    size_t start = out->size;
    trc_joint_write(exact->joint, exact->simd, ranks, rarity, &coder, out);
    finish_body(exact, &coder, start, out);
}

terrace_status trc_exact_decode_joint(trc_exact *exact, const uint8_t *data, size_t size,
                                      trc_plane *frame) {
    trc_coder coder;
    size_t body_size;
    if (!open_body(exact, frame, data, size, &coder, &body_size))
        return TERRACE_ERROR_DAMAGED;
    if (!TRC_ENSURE(exact->joint, trc_joint_create(frame->width)))
        return TERRACE_ERROR_MEMORY;
    return trc_joint_read(exact->joint, exact->simd, &exact->levels, frame, &coder,
                          data + SIZE_BYTES, body_size);
}

/* A residual is coded in the context of the prediction's activity. Otherwise only the large
 * perceptron uses the prediction, as a reference. Returns false if memory ran out. */
static bool find_side_info(trc_exact *exact, bool residual, const trc_plane *prediction,
                           trc_neural_settings *settings) {
    const trc_levels *levels = &exact->levels;
    if (!prediction || (!residual && settings->size != TRC_LARGE))
        return true;
    if (!trc_buffer_reserve(&exact->side_info,
                            trc_plane_pixels(prediction) * (residual ? 1 : sizeof(int32_t))))
        return false;
    void *plane = exact->side_info.data;
    if (residual) {
        uint32_t spacing = (uint32_t)trc_sub(trc_level_value(levels, 1), levels->first);
        trc_classify_activity(prediction, spacing, plane);
        settings->activity = plane;
    } else {
        trc_levels_rank(levels, prediction, plane);
        settings->reference = plane;
    }
    return true;
}

/* Writes or reads the message of any method but the fast one. */
static terrace_status code_message(trc_exact *exact, trc_coder *coder, trc_exact_mode mode,
                                   trc_wavefront *front, const trc_plane *prediction,
                                   size_t limit) {
    if (!trc_levels_code(coder, &exact->levels, &front->ranks))
        return TERRACE_ERROR_DAMAGED;
    if (trc_is_metered(coder))
        trc_meter_take(coder);
    if (mode.method == TRC_EXACT_RAW || !exact->levels.max_rank) {
        code_raw(coder, front->ranks, exact->levels.max_rank);
        return TERRACE_OK;
    }
    trc_neural_size size = mode.training ? TRC_SMALL : TRC_TINY;
    size = mode.method == TRC_EXACT_LARGE ? TRC_LARGE : size;
    trc_neural_settings settings = {.size = size,
                                    .perceptron = trc_neural_perceptron(exact->model, size),
                                    .training = mode.training,
                                    .limit = limit,
                                    .spare_thread = exact->spare_thread};
    if (!exact->neural)
        exact->neural = trc_neural_create(front->ranks.width);
    bool done = exact->neural && find_side_info(exact, mode.residual, prediction, &settings) &&
                trc_neural_kernels_for(exact->simd)->code(exact->neural, &settings, front, coder);
    return done ? TERRACE_OK : TERRACE_ERROR_MEMORY;
}

void trc_exact_write(trc_exact *exact, trc_exact_mode mode, const trc_plane *ranks,
                     const trc_plane *prediction, size_t limit, trc_buffer *out) {
    limit = limit < SIZE_MAX - out->size ? out->size + limit : SIZE_MAX;
    trc_buffer_put(out, (uint8_t)(mode.method | mode.training << 2 | mode.residual << 5));
    trc_wavefront front = trc_wavefront_over(exact->steps, *ranks, true);
    if (mode.method == TRC_EXACT_FAST) {
        write_fast(exact, mode.training > 0, &front, out);
    } else {
        trc_coder coder = trc_coder_writer(out);
        if (code_message(exact, &coder, mode, &front, prediction, limit))
            out->failed = true;
        /* Finishing trims zeros, which could bring an abandoned message back under the limit. */
        if (out->size <= limit)
            trc_coder_finish(&coder);
    }
}

void trc_exact_reconstruct(const trc_exact *exact, trc_exact_mode mode, const trc_plane *prediction,
                           trc_plane *frame) {
    trc_levels_kernels_for(exact->simd)->look_up(&exact->levels, frame);
    if (mode.residual)
        trc_add_prediction(prediction, frame);
}

terrace_status trc_exact_decode(trc_exact *exact, const uint8_t *data, size_t size,
                                const trc_plane *prediction, trc_plane *frame) {
    if (!size)
        return TERRACE_ERROR_DAMAGED;
    if (data[0] >> 6)
        return TERRACE_ERROR_UNSUPPORTED;
    trc_exact_mode mode = {
        .method = data[0] & 3, .training = data[0] >> 2 & 7, .residual = data[0] >> 5};
    if (mode.residual && !prediction)
        return TERRACE_ERROR_DAMAGED;
    trc_wavefront front = trc_wavefront_over(
        exact->steps, mode.residual ? trc_with_residual_range(frame) : *frame, false);
    trc_coder coder = trc_coder_reader(data + 1, size - 1);
    coder.meter = exact->meter;
    terrace_status status = TERRACE_OK;
    if (mode.method != TRC_EXACT_FAST)
        status = code_message(exact, &coder, mode, &front, prediction, SIZE_MAX);
    else if (!read_fast(exact, mode.training > 0, &front, data + 1, size - 1))
        status = TERRACE_ERROR_DAMAGED;
    if (!status)
        trc_exact_reconstruct(exact, mode, prediction, frame);
    return status;
}
