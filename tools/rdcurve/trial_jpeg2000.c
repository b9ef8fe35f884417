/* The clip through plain JPEG2000 and back, each picture alone, with the 9/7 wavelet at its best
 * depth. */
#include "tools/rdcurve/fill.h"
#include "tools/rdcurve/trial.h"
#include "tools/runtime/clock.h"
#include "tools/runtime/message.h"

#include <errno.h>
#include <math.h>
#include <openjpeg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    EMPTY_COMMENT_BYTES = 6, /* OpenJPEG always writes one; the standard needs none */
    FLOAT_BITS = 20          /* floats and wider ranges are spread over this many */
};

enum { MIN_LEVELS = 3, MAX_LEVELS = 7 }; /* of the wavelet, to try */

/* One view's frame as JPEG2000 gets it. All zeros is an empty one. */
typedef struct {
    const terrace_stream_info *info;
    const io_image *depth;
    sample_scale scale;
    io_image filled;
} baseline_frame;

/* Samples are moved to start at 0, and given only the bits that they need. */
static bool prepare_frame(const terrace_stream_info *info, const io_image *depth,
                          baseline_frame *frame) {
    sample_scale scale = EMPTY_SCALE;
    scale_add_frame(&scale, info, depth);
    double range = scale.max - scale.min;
    bool spread = depth->type == TERRACE_F32 || range >= 1 << FLOAT_BITS;
    if (spread && range > 0) {
        scale.bits = FLOAT_BITS;
        scale.step = range / ((1 << FLOAT_BITS) - 1);
    }
    while (!spread && range >= 1 << scale.bits)
        scale.bits++;
    *frame = (baseline_frame){info, depth, scale, frame->filled};
    return fill_frame(info, depth, scale, &frame->filled);
}

static opj_image_t *make_image(const baseline_frame *frame) {
    const io_image *filled = &frame->filled;
    opj_image_cmptparm_t component = {
        .dx = 1, .dy = 1, .w = filled->width, .h = filled->height, .prec = frame->scale.bits};
    opj_image_t *image = opj_image_create(1, &component, OPJ_CLRSPC_GRAY);
    if (!image)
        return NULL;
    image->x1 = filled->width;
    image->y1 = filled->height;
    for (size_t i = 0; i < image_pixels(filled); i++)
        image->comps[0].data[i] = (OPJ_INT32)(image_sample(filled, i) + 0.5);
    return image;
}

static bool write_codestream(opj_image_t *image, double bytes, int levels, const char *path) {
    while (!(image->x1 >> levels) || !(image->y1 >> levels))
        levels--;
    opj_cparameters_t parameters;
    opj_set_default_encoder_parameters(&parameters);
    parameters.irreversible = 1;
    parameters.numresolution = levels + 1;
    parameters.cp_comment = "";
    parameters.cp_disto_alloc = parameters.tcp_numlayers = 1;
    double raw_bytes = (double)image->x1 * image->y1 * image->comps[0].prec / 8;
    parameters.tcp_rates[0] = (float)fmax(1, raw_bytes / (bytes + EMPTY_COMMENT_BYTES));
    opj_codec_t *codec = opj_create_compress(OPJ_CODEC_J2K);
    opj_stream_t *stream = opj_stream_create_default_file_stream(path, OPJ_FALSE);
    bool ok = codec && stream && opj_setup_encoder(codec, &parameters, image) &&
              opj_start_compress(codec, image, stream) && opj_encode(codec, stream) &&
              opj_end_compress(codec, stream);
    opj_stream_destroy(stream);
    opj_destroy_codec(codec);
    return ok;
}

static bool read_codestream(const char *path, opj_image_t **image) {
    opj_dparameters_t parameters;
    opj_set_default_decoder_parameters(&parameters);
    opj_codec_t *codec = opj_create_decompress(OPJ_CODEC_J2K);
    opj_stream_t *stream = opj_stream_create_default_file_stream(path, OPJ_TRUE);
    bool ok = codec && stream && opj_setup_decoder(codec, &parameters) &&
              opj_read_header(stream, codec, image) && opj_decode(codec, stream, *image);
    opj_stream_destroy(stream);
    opj_destroy_codec(codec);
    return ok;
}

/* Codes a frame in about `bytes`, decodes it into an image of its shape, and adds to `cost`. */
static bool code_frame(const test_clip *clip, const baseline_frame *frame, double bytes, int levels,
                       io_image *decoded, coding_cost *cost) {
    int file = memfd_create("codestream", 0);
    if (file < 0)
        return cli_fail("cannot make a file in memory: %s", strerror(errno));
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", file);
    opj_image_t *image = make_image(frame), *result = NULL;
    double start = processor_seconds();
    bool ok = image && write_codestream(image, bytes, levels, path);
    double middle = processor_seconds();
    ok = ok && read_codestream(path, &result);
    cost->bytes += (double)lseek(file, 0, SEEK_END) - EMPTY_COMMENT_BYTES;
    cost->encode_seconds += middle - start;
    cost->decode_seconds += processor_seconds() - middle;
    for (size_t i = 0; ok && i < image_pixels(decoded); i++)
        restore_sample(frame->info, frame->depth, frame->scale, i, result->comps[0].data[i],
                       decoded);
    opj_image_destroy(image);
    opj_image_destroy(result);
    close(file);
    return ok || cli_fail("%s: OpenJPEG could not code it in %.0f bytes", clip->name, bytes);
}

/* Every picture of the clip gets the same share of the bytes. */
static bool code_views(trial *run, const baseline_frame *frames, int levels, coding_cost *cost) {
    const test_clip *clip = run->clip;
    double bytes = run->plan->bytes / clip->count / clip->view_count;
    for (int view = 0; view < clip->view_count; view++)
        if (!code_frame(clip, &frames[view], bytes, levels, &run->decoded[view], cost))
            return false;
    return true;
}

/* Picks the number of wavelet levels on the first frame. The trials' sizes differ a little, so they
 * are ranked by error times bytes, which assumes 3 dB for each doubling. */
static bool choose_levels(trial *run, const baseline_frame *frames, int *best) {
    double best_cost = INFINITY;
    for (int levels = MIN_LEVELS; levels <= MAX_LEVELS; levels++) {
        coding_cost cost = {0};
        error_sums errors = {0};
        if (!code_views(run, frames, levels, &cost) ||
            !score_frame(&run->scoring, 0, run->decoded, &errors))
            return false;
        double error = run->plan->rule->target_count ? errors.view_error : errors.depth_error;
        if (error * cost.bytes < best_cost) {
            best_cost = error * cost.bytes;
            *best = levels;
        }
    }
    return true;
}

trial_result trial_jpeg2000(trial *run) {
    const test_clip *clip = run->clip;
    baseline_frame frames[TERRACE_MAX_VIEWS] = {0};
    int levels = MIN_LEVELS;
    bool ok = true;
    for (int i = 0; ok && i < clip->count; i++) {
        for (int view = 0; ok && view < clip->view_count; view++)
            ok = prepare_frame(&clip->infos[view], &clip->views[view].frames[i].depth,
                               &frames[view]);
        ok = ok && (i > 0 || choose_levels(run, frames, &levels)) &&
             code_views(run, frames, levels, &run->cost) && trial_add_frame(run, i, run->decoded);
    }
    for (int view = 0; view < clip->view_count; view++)
        image_free(&frames[view].filled);
    return ok ? TRIAL_POINT : TRIAL_FAILED;
}
