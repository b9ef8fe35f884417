/* Makes the packet of one frame. It may take several passes, with and without a prediction or with
 * other maps from floats, and the best is kept. */
#include <stdlib.h>

#include "encoder/frame/state.h"
#include "encoder/settings.h"

enum { FILLING_PASSES = 10 };

/* The parts of a float frame's squared error that its passes aim at. Rounding to the map and back
 * adds a little that only measuring tells. */
static const double float_aims[] = {0.998, 0.95, 0.7};

trc_frame_coder *trc_frame_coder_create(const terrace_stream_info *info,
                                        const terrace_settings *settings) {
    trc_frame_coder *coder = calloc(1, sizeof *coder);
    if (!coder)
        return NULL;
    coder->format = &info->format;
    coder->settings = settings;
    trc_sliced_encoder_init(&coder->sliced, &info->format, settings);
    coder->inter = (trc_inter_encoder){.info = info, .settings = settings};
    coder->holes = (trc_hole_encoder){.settings = settings, .sliced = &coder->sliced};
    coder->values = trc_values_create(info, settings, &coder->sliced);
    if (coder->values)
        return coder;
    trc_frame_coder_destroy(coder);
    return NULL;
}

void trc_frame_coder_destroy(trc_frame_coder *coder) {
    if (!coder)
        return;
    trc_values_destroy(coder->values);
    trc_sliced_encoder_free(&coder->sliced);
    trc_inter_encoder_free(&coder->inter);
    trc_hole_encoder_free(&coder->holes);
    trc_buffer_free(&coder->raw);
    trc_buffer_free(&coder->out);
    free(coder->least);
    free(coder->most);
    trc_picture_free(&coder->source);
    trc_picture_free(&coder->reference);
    trc_picture_free(&coder->kept.picture);
    free(coder);
}

const trc_picture *trc_frame_reference(const trc_frame_coder *coder) {
    return &coder->reference;
}

terrace_status trc_frame_import(trc_frame_coder *coder, const terrace_image *image,
                                const trc_plane **source, terrace_error *error) {
    if (!trc_picture_prepare(&coder->source, coder->format))
        return TERRACE_ERROR_MEMORY;
    *source = &coder->source.plane;
    coder->source_is_fresh = true;
    return trc_picture_import(&coder->source, coder->format, NULL, image, coder->settings->threads,
                              error);
}

terrace_status trc_frame_refresh_source(trc_frame_coder *coder) {
    const trc_plane *source;
    if (coder->source_is_fresh)
        return TERRACE_OK;
    return trc_frame_import(coder, &coder->job->frame->image, &source, NULL);
}

static terrace_status try_quality(trc_frame_coder *coder, trc_quality quality,
                                  terrace_error *error) {
    bool both = trc_inter_tries_both(&coder->inter, &coder->past.inter);
    coder->leaned = false;
    TRC_TRY(trc_frame_try_pass(coder, quality, both || !coder->past.inter.intra_won, error));
    if (both && coder->leaned)
        TRC_TRY(trc_frame_try_pass(coder, quality, false, error));
    coder->byte_price = 0;
    return TERRACE_OK;
}

/* Floats hold more bits than a surface does. A ceiling between the two is filled by the tightest
 * error bound that fits, found by halving the range of its exponent. */
static terrace_status fill_ceiling(trc_frame_coder *coder, terrace_error *error) {
    double loose = log2(coder->kept.errors.worst), tight = loose - TRC_MANTISSA_BITS;
    for (int i = 0; i < FILLING_PASSES && coder->kept.errors.squared > 0 &&
                    (double)coder->kept.charge < TRC_FULL_ENOUGH * (double)coder->budget.target;
         i++) {
        double exponent = (loose + tight) / 2;
        coder->fitted = false;
        TRC_TRY(trc_frame_try_pass(coder, (trc_quality){exp2(exponent), INFINITY, INFINITY}, false,
                                   error));
        *(coder->fitted ? &loose : &tight) = exponent;
    }
    return TERRACE_OK;
}

static terrace_status try_lossy_floats(trc_frame_coder *coder, terrace_error *error) {
    const trc_quality *asked = &coder->job->quality;
    bool has_psnr = isfinite(asked->squared_error);
    size_t passes = has_psnr ? sizeof float_aims / sizeof *float_aims : 1;
    for (size_t i = 0; i < passes && !coder->kept.ready; i++) {
        trc_quality aim = {asked->absolute, asked->relative, asked->squared_error * float_aims[i]};
        TRC_TRY(try_quality(coder, aim, error));
    }
    if (coder->kept.ready && coder->kept.repeats)
        return TERRACE_OK;
    if (coder->kept.ready && trc_forces_jpeg2000(coder->settings) && !coder->job->has_ceiling)
        return TERRACE_OK;
    if (has_psnr && trc_quality_is_bounded(asked))
        TRC_TRY(
            try_quality(coder, (trc_quality){asked->absolute, asked->relative, INFINITY}, error));
    TRC_TRY(try_quality(coder, (trc_quality){0, INFINITY, INFINITY}, error));
    return coder->job->has_ceiling && coder->kept.ready ? fill_ceiling(coder, error) : TERRACE_OK;
}

terrace_status trc_frame_encode(trc_frame_coder *coder, const trc_frame_job *job,
                                trc_frame_result *result, terrace_error *error) {
    coder->job = job;
    coder->kept.ready = false;
    coder->floor = SIZE_MAX;
    coder->byte_price = 0;
    coder->budget = job->has_ceiling ? trc_rate_byte_budget(job->rate, job->header.key, 0)
                                     : (trc_byte_budget){SIZE_MAX, SIZE_MAX, false};
    if (trc_frame_has_floats(coder) && job->quality.absolute > 0)
        TRC_TRY(try_lossy_floats(coder, error));
    else
        TRC_TRY(try_quality(coder, job->quality, error));
    if (!coder->kept.ready || !coder->kept.repeats)
        TRC_TRY(trc_frame_try_raw(coder));
    result->charge = coder->floor;
    if (!coder->kept.ready)
        return TERRACE_ERROR_RATE;
    trc_frame_commit(coder);
    *result = (trc_frame_result){trc_bytes_of(&coder->out), coder->kept.charge, coder->kept.errors};
    return TERRACE_OK;
}
