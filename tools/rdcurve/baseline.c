/* One frame through OpenJPEG and back. */
#include "tools/rdcurve/baseline.h"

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
    FLOAT_BITS = 20          /* floats are spread over this many, far finer than any point needs */
};

static sample_scale find_scale(const test_clip *clip, const io_image *depth) {
    float lowest = INFINITY, highest = -INFINITY;
    for (size_t i = 0; i < image_pixels(depth); i++) {
        float sample = image_sample(depth, i);
        if (!is_hole(&clip->info, sample)) {
            lowest = sample < lowest ? sample : lowest;
            highest = sample > highest ? sample : highest;
        }
    }
    sample_scale scale = {lowest, highest, 1, 8};
    if (lowest > highest)
        scale.lowest = scale.highest = 0;
    double range = scale.highest - scale.lowest;
    if (depth->type == TERRACE_F32 && range > 0) {
        scale.bits = FLOAT_BITS;
        scale.step = range / ((1 << FLOAT_BITS) - 1);
    }
    while (depth->type != TERRACE_F32 && range >= 1 << scale.bits)
        scale.bits++;
    return scale;
}

bool baseline_prepare(const test_clip *clip, const io_image *depth, baseline_frame *frame) {
    if (!image_allocate(&frame->filled, depth->width, depth->height, 1, TERRACE_F32))
        return false;
    frame->depth = depth;
    sample_scale scale = frame->scale = find_scale(clip, depth);
    float *filled = frame->filled.data;
    for (size_t i = 0; i < image_pixels(depth); i++) {
        float sample = image_sample(depth, i);
        filled[i] =
            is_hole(&clip->info, sample) ? NAN : (float)((sample - scale.lowest) / scale.step);
    }
    return fill_smoothly(filled, depth->width, depth->height) || cli_out_of_memory();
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
        image->comps[0].data[i] = (OPJ_INT32)(image_sample(filled, i) + 0.5F);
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

static void restore(const test_clip *clip, const io_image *depth, const OPJ_INT32 *coded,
                    sample_scale scale, io_image *decoded) {
    for (size_t i = 0; i < image_pixels(depth); i++) {
        float sample = image_sample(depth, i);
        if (!is_hole(&clip->info, sample))
            sample = (float)fmin(scale.lowest + coded[i] * scale.step, scale.highest);
        image_set_floats(decoded, i, 1, &sample);
    }
}

bool baseline_code(const test_clip *clip, const baseline_frame *frame, double bytes, int levels,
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
    *cost = (coding_cost){(double)lseek(file, 0, SEEK_END) - EMPTY_COMMENT_BYTES, middle - start,
                          processor_seconds() - middle};
    if (ok)
        restore(clip, frame->depth, result->comps[0].data, frame->scale, decoded);
    opj_image_destroy(image);
    opj_image_destroy(result);
    close(file);
    return ok || cli_fail("%s: OpenJPEG could not code it in %.0f bytes", clip->name, bytes);
}
