/* The exact encoder: ranks the frame, codes it by the preset's method, and falls back on raw ranks.
 */
#include "encoder/exact/exact.h"

#include <math.h>
#include <stdlib.h>

#include "common/exact/joint.h"
#include "common/exact/residual.h"
#include "encoder/exact/method.h"
#include "encoder/exact/ranking.h"
#include "encoder/exact/residual.h"

enum {
    MASK_PIXELS = 64 /* to each byte that a joint part may spend beyond raw ranks, for its holes */
};

struct trc_exact_encoder {
    trc_exact *exact;
    trc_ranker *ranker;
};

trc_exact_encoder *trc_exact_encoder_create(const trc_model *model, int width, int height) {
    trc_exact_encoder *encoder = calloc(1, sizeof *encoder);
    if (!encoder)
        return NULL;
    encoder->exact = trc_exact_create(model, width, height);
    encoder->ranker = trc_ranker_create();
    if (encoder->exact && encoder->ranker)
        return encoder;
    trc_exact_encoder_destroy(encoder);
    return NULL;
}

void trc_exact_encoder_destroy(trc_exact_encoder *encoder) {
    if (!encoder)
        return;
    trc_exact_destroy(encoder->exact);
    trc_ranker_destroy(encoder->ranker);
    free(encoder);
}

/* The bytes that ranks up to `max_rank` take uncoded; counting stops once they pass `enough`. */
static double raw_size(const trc_plane *ranks, uint32_t max_rank, size_t enough) {
    double each = log2(max_rank + 1.0) / 8, size = 0;
    for (size_t row = 0; row < trc_plane_pixels(ranks) && size < (double)enough;
         row += (size_t)ranks->width) {
        int valid = ranks->width;
        for (int x = 0; x < ranks->width; x++)
            valid -= ranks->holes[row + (size_t)x];
        size += valid * each;
    }
    return size;
}

/* Makes every value a level, so that noise does not pay for a list as well. */
static void drop_table(trc_exact *exact, trc_plane *ranks) {
    trc_levels *levels = trc_exact_levels(exact);
    trc_exact_reconstruct(exact, (trc_exact_mode){0}, NULL, ranks);
    for (size_t i = 0; i < trc_plane_pixels(ranks); i++)
        ranks->samples[i] = trc_sub(ranks->samples[i], levels->first);
    levels->max_rank = trc_levels_span(levels);
    levels->spacing = 1;
}

/* Whether raw ranks take fewer bytes than `size`. If they do so without the table, drops it. */
static bool prefer_raw(trc_exact *exact, trc_plane *ranks, size_t size) {
    const trc_levels *levels = trc_exact_levels(exact);
    double list = levels->spacing
                      ? 0
                      : levels->max_rank *
                            (log2(trc_levels_span(levels) / (levels->max_rank + 1.0) + 1) + 3) / 8;
    double listed = raw_size(ranks, levels->max_rank, size) + list;
    double plain = raw_size(ranks, trc_levels_span(levels), size);
    if (plain < listed && plain < (double)size)
        drop_table(exact, ranks);
    return fmin(plain, listed) < (double)size;
}

/* Ranks the residual if that is to be coded, and else the frame. */
static bool rank(trc_exact_encoder *encoder, const trc_plane *frame,
                 const trc_exact_request *request, trc_exact_mode *mode, trc_plane *ranks) {
    trc_levels *levels = trc_exact_levels(encoder->exact);
    uint32_t step = 0;
    if (request->prediction &&
        (request->force_residual || (!request->no_residual && trc_residual_pays(frame, request))))
        step = trc_quantise_residual(frame, request, ranks->samples);
    if (!step)
        return trc_rank(encoder->ranker, frame, request, levels, ranks->samples);
    mode->residual = true;
    *ranks = trc_with_residual_range(ranks);
    trc_rank_multiples(ranks, step, levels);
    return true;
}

bool trc_suits_joint_part(const trc_plane *frame, const trc_exact_request *request) {
    const trc_exact_mode *mode = &request->preset->modes[TRC_FRAME_QUIET];
    return mode->method == TRC_EXACT_FAST && !mode->training &&
           (int64_t)frame->highest - frame->lowest <= UINT16_MAX &&
           !(request->prediction && trc_residual_pays(frame, request));
}

/* Returns false if raw ranks would be smaller. */
static bool write_joint(trc_exact *exact, trc_plane *ranks, trc_buffer *out) {
    size_t allowed = out->size + trc_plane_pixels(ranks) / MASK_PIXELS;
    trc_exact_write_joint(exact, ranks, TRC_JOINT_RARITY, out);
    return out->size <= allowed || !prefer_raw(exact, ranks, out->size - allowed);
}

static void write_part(trc_exact *exact, const trc_exact_request *request, trc_exact_mode *mode,
                       trc_plane *ranks, size_t limit, trc_buffer *out) {
    size_t start = out->size;
    *mode = trc_choose_method(request, ranks, trc_exact_levels(exact), mode->residual);
    trc_exact_write(exact, *mode, ranks, request->prediction, limit, out);
    if (prefer_raw(exact, ranks, out->size - start < limit ? out->size - start : limit)) {
        out->size = start;
        *mode = (trc_exact_mode){.method = TRC_EXACT_RAW, .residual = mode->residual};
        trc_exact_write(exact, *mode, ranks, request->prediction, limit, out);
    }
}

bool trc_exact_encode(trc_exact_encoder *encoder, const trc_plane *frame,
                      const trc_exact_request *request, trc_buffer *out, int32_t *reconstruction) {
    trc_exact *exact = encoder->exact;
    trc_exact_mode mode = {0};
    trc_plane ranks = *frame;
    ranks.samples = reconstruction;
    size_t start = out->size, limit = request->byte_limit ? request->byte_limit : SIZE_MAX;
    out->failed |= !rank(encoder, frame, request, &mode, &ranks);
    if (out->failed)
        return false;
    trc_exact_use_thread(exact, request->spare_thread);
    bool suited = true;
    if (request->joint)
        suited = write_joint(exact, &ranks, out);
    else
        write_part(exact, request, &mode, &ranks, limit, out);
    if (!suited || out->failed || out->size - start > limit) {
        out->size = start;
        return false;
    }
    if (request->reconstructs) {
        trc_plane decoded = *frame;
        decoded.samples = reconstruction;
        trc_exact_reconstruct(exact, mode, request->prediction, &decoded);
    }
    return true;
}
