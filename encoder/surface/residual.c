/* Encodes the residual part through OpenJPEG, in memory. Its own rate and quality targets miss, so
 * each attempt is decoded and measured, and a short search steers them. */
#include "encoder/surface/residual.h"

#include <openjpeg.h>

#include "common/jpeg2000.h"
#include "common/steps.h"
#include "encoder/distortion.h"

enum {
    SOD = 0xFF93,
    STREAM_CHUNK = 1 << 16,
    UNIT_STEP = 1 << TRC_RESIDUAL_STEP_BITS,
    EXACT_LEVELS = 2,
    MAX_BYTE_ATTEMPTS = 16,
    HEADER_BYTES = 110 /* about what OpenJPEG's rate counts and we do not store */
};

/* The 5/3 wavelet rounds, so a truncated image is coded this much finer than its error. */
#define STEPS_IN_RMS 8.0
#define FIRST_STRIDE 0.08
#define NEAR_ERROR 0.85   /* until it comes this near its target, a search runs longer */
#define CLOSE_ERROR 0.985 /* a search ends this near its target */

/* One run of OpenJPEG. With neither a distortion nor bytes, nothing is truncated. */
typedef struct {
    int step, levels;
    double distortion; /* summed squared error, in the plane's units */
    double bytes;
} attempt;

static OPJ_SIZE_T write_memory(void *data, OPJ_SIZE_T count, void *user) {
    trc_buffer *out = user;
    trc_buffer_append(out, data, count);
    return out->failed ? (OPJ_SIZE_T)-1 : count;
}

/* Returns the precision that the image needs, with a bit to spare for OpenJPEG's size estimate. */
static int quantize(const trc_residual_job *job, int step, int32_t *image) {
    const trc_plane *source = job->source;
    double scale = (double)UNIT_STEP / step;
    int32_t largest = 0;
    for (size_t i = 0, pixels = trc_plane_pixels(source); i < pixels; i++) {
        int32_t difference = source->samples[i] - job->surface[i];
        int32_t size = (int32_t)((difference < 0 ? -difference : difference) * scale + 0.5);
        image[i] = difference < 0 ? -size : size;
        largest = size > largest ? size : largest;
    }
    return (int)trc_clamp(trc_bit_length((uint64_t)largest) + 2, TRC_RESIDUAL_MIN_PRECISION,
                          TRC_RESIDUAL_MAX_PRECISION);
}

static void set_parameters(opj_cparameters_t *parameters, const attempt *run,
                           const trc_residual_layout *layout, double pixels) {
    opj_set_default_encoder_parameters(parameters);
    parameters->numresolution = layout->levels + 1;
    parameters->cblockw_init = parameters->cblockh_init = 1 << TRC_RESIDUAL_BLOCK_BITS;
    parameters->tcp_numlayers = 1;
    if (run->distortion > 0) {
        double peak = (ldexp(1, layout->precision) - 1) * layout->step / UNIT_STEP;
        parameters->cp_fixed_quality = 1;
        parameters->tcp_distoratio[0] =
            (float)fmax(1, 10 * log10(peak * peak * pixels / run->distortion));
        return;
    }
    parameters->cp_disto_alloc = 1;
    if (run->bytes > 0)
        parameters->tcp_rates[0] =
            (float)(pixels * layout->precision / 8 / (run->bytes + HEADER_BYTES));
}

static bool compress(opj_image_t *image, opj_cparameters_t *parameters, trc_buffer *out) {
    opj_codec_t *codec = opj_create_compress(OPJ_CODEC_J2K);
    opj_stream_t *stream = opj_stream_create(STREAM_CHUNK, OPJ_FALSE);
    bool done = codec && stream;
    if (done) {
        opj_stream_set_user_data(stream, out, NULL);
        opj_stream_set_write_function(stream, write_memory);
        done = opj_setup_encoder(codec, parameters, image) && trc_jpeg2000_use_one_thread(codec) &&
               opj_start_compress(codec, image, stream) && opj_encode(codec, stream) &&
               opj_end_compress(codec, stream);
    }
    opj_stream_destroy(stream);
    opj_destroy_codec(codec);
    return done && !out->failed;
}

/* Puts the layout in place of everything up to the packet data, and drops the end marker. */
static void strip_headers(trc_buffer *codestream, trc_residual_layout layout) {
    uint8_t *data = codestream->data;
    size_t at = 2;
    while ((data[at] << 8 | data[at + 1]) != SOD)
        at += 2 + (size_t)(data[at + 2] << 8 | data[at + 3]);
    at += 2;
    memset(data, 0, TRC_RESIDUAL_MAX_LAYOUT_BYTES);
    trc_bits bits = {.out = data, .size = TRC_RESIDUAL_MAX_LAYOUT_BYTES};
    trc_code_residual_layout(&bits, &layout);
    size_t size = codestream->size - 2 - at;
    memmove(data + trc_bits_bytes(&bits), data + at, size);
    codestream->size = trc_bits_bytes(&bits) + size;
}

static terrace_status encode_attempt(const trc_residual_job *job, const attempt *run,
                                     trc_buffer *out) {
    const trc_plane *source = job->source;
    trc_residual_layout layout = {.levels = run->levels, .step = run->step};
    while (layout.levels > 0 &&
           (!(source->width >> layout.levels) || !(source->height >> layout.levels)))
        layout.levels--;
    opj_image_cmptparm_t component = {
        .dx = 1, .dy = 1, .w = (uint32_t)source->width, .h = (uint32_t)source->height, .sgnd = 1};
    opj_image_t *image = opj_image_create(1, &component, OPJ_CLRSPC_GRAY);
    if (!image)
        return TERRACE_ERROR_MEMORY;
    image->x1 = component.w;
    image->y1 = component.h;
    layout.precision = quantize(job, run->step, image->comps[0].data);
    image->comps[0].prec = (uint32_t)layout.precision;
    opj_cparameters_t parameters;
    set_parameters(&parameters, run, &layout, (double)trc_plane_pixels(source));
    trc_buffer_clear(out);
    bool done = compress(image, &parameters, out);
    opj_image_destroy(image);
    if (!done)
        return TERRACE_ERROR_MEMORY;
    strip_headers(out, layout);
    return TERRACE_OK;
}

/* OpenJPEG does not say why it fails; on its own output, that can only be for lack of memory. */
static terrace_status decode_part(const trc_residual_job *job, const trc_buffer *part,
                                  int32_t *decoded) {
    trc_plane plane = *job->source;
    plane.samples = memcpy(decoded, job->surface, trc_plane_pixels(&plane) * sizeof *decoded);
    if (part->size && trc_add_residual(&plane, part->data, part->size))
        return TERRACE_ERROR_MEMORY;
    return TERRACE_OK;
}

/* A step for an error of this size, coarse enough to keep the image within its precision. */
static int step_for(const trc_residual_job *job, double squared_error) {
    double rms = sqrt(squared_error / (double)trc_plane_pixels(job->source));
    int finest =
        1 + (job->source->highest >> (TRC_RESIDUAL_MAX_PRECISION - 2 - TRC_RESIDUAL_STEP_BITS));
    return (int)fmin(fmax(UNIT_STEP * rms / STEPS_IN_RMS, finest), TRC_RESIDUAL_MAX_STEP);
}

/* A fine grid leaves little but errors along edges, which more levels of the wavelet only spread.
 */
static int levels_for(const trc_residual_job *job) {
    return job->spacing <= 8 ? 1 : trc_bit_length((uint64_t)job->spacing) - 2;
}

/* Steps are odd multiples of a unit, so that no sample is more than half of one off. The wavelet
 * helps a dense residual and harms a sparse one. */
static terrace_status encode_bounded(const trc_residual_job *job, double max_error, trc_buffer *out,
                                     trc_buffer *trial) {
    int reach = (int)fmin(max_error, 1 << TRC_SURFACE_BITS);
    attempt run = {.step = UNIT_STEP * (2 * reach + 1)};
    TRC_TRY(encode_attempt(job, &run, out));
    run.levels = EXACT_LEVELS;
    TRC_TRY(encode_attempt(job, &run, trial));
    if (trial->size < out->size)
        trc_buffer_swap(out, trial);
    return TERRACE_OK;
}

/* A search for where a rising function meets a target, with the last points on either side. */
typedef struct {
    double below, below_value, above, above_value;
} bracket;

/* Takes a point and returns the next to try: along the chord, or else in proportion. */
static double narrow(bracket *known, double at, double value, double target) {
    if (value <= target) {
        known->below = at;
        known->below_value = value;
    } else {
        known->above = at;
        known->above_value = value;
    }
    double aim = target * (1 + CLOSE_ERROR) / 2;
    if (known->below == 0 || known->above == 0)
        return at * fmin(fmax(aim / fmax(value, 1), 0.25), 4);
    double fraction = (aim - known->below_value) / (known->above_value - known->below_value);
    return known->below + (known->above - known->below) * fmin(fmax(fraction, 0.1), 0.9);
}

/* A small image can be cut in few places. Another step moves them all. */
static void vary_step(attempt *run) {
    run->step += run->step < TRC_RESIDUAL_MAX_STEP / 2 ? 1 + run->step / 16 : 0;
}

static terrace_status search_error(const trc_residual_job *job, trc_buffer *out, trc_buffer *trial,
                                   int32_t *decoded) {
    attempt run = {step_for(job, job->target), levels_for(job), job->target, 0};
    bracket known = {0};
    bool near = false;
    for (int i = 0; job->target >= 1 && i < job->passes * (near ? 1 : 2); i++) {
        TRC_TRY(encode_attempt(job, &run, trial));
        TRC_TRY(decode_part(job, trial, decoded));
        double error = trc_measure_plane(job->source, decoded).squared;
        if (error <= job->target && (!out->size || trial->size < out->size))
            trc_buffer_swap(out, trial);
        near |= error <= job->target && error >= NEAR_ERROR * job->target;
        if (error <= job->target && error >= CLOSE_ERROR * job->target)
            break;
        if (out->size && (error == known.below_value || error == known.above_value))
            vary_step(&run);
        /* OpenJPEG may think a target met that is not, so misses call for ever longer strides. */
        double stride = out->size ? INFINITY : run.distortion / (1 + FIRST_STRIDE * exp2(i));
        run.distortion = fmin(narrow(&known, run.distortion, error, job->target), stride);
    }
    return out->size ? TERRACE_OK : encode_bounded(job, 0, out, trial);
}

static terrace_status search_bytes(const trc_residual_job *job, trc_buffer *out,
                                   trc_buffer *trial) {
    /* Each bit a pixel takes at most 12 dB off a sparse residual. */
    double rate = 8 * job->target / (double)trc_plane_pixels(job->source);
    double error = trc_measure_plane(job->source, job->surface).squared * exp2(-4 * rate - 2);
    attempt run = {step_for(job, error), levels_for(job), 0, job->target};
    bracket known = {0};
    for (int i = 0; job->target >= 1 && i < MAX_BYTE_ATTEMPTS; i++) {
        TRC_TRY(encode_attempt(job, &run, trial));
        double size = (double)trial->size;
        if (size <= job->target && trial->size > out->size)
            trc_buffer_swap(out, trial);
        if (out->size && (double)out->size >= job->target - job->slack)
            break;
        if (size < job->target && size == known.below_value && run.bytes > 2 * job->target)
            break; /* nothing is cut */
        run.bytes = narrow(&known, run.bytes, size, job->target);
        if (known.below > 0 && known.above > 0) {
            vary_step(&run);
            run.bytes = known.above;
            known = (bracket){0};
        }
    }
    return TERRACE_OK;
}

terrace_status trc_encode_residual(const trc_residual_job *job, trc_buffer *out, int32_t *decoded) {
    trc_buffer_clear(out);
    terrace_status status;
    if (job->goal == TRC_RESIDUAL_MAX_ERROR)
        status = encode_bounded(job, job->target, out, job->scratch);
    else if (job->goal == TRC_RESIDUAL_SQUARED_ERROR)
        status = search_error(job, out, job->scratch, decoded);
    else
        status = search_bytes(job, out, job->scratch);
    return status ? status : decode_part(job, out, decoded);
}
