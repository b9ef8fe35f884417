/* From the 64-bit samples of a file to a type that the library takes. */
#include "tools/io/types_narrow.h"

#include "tools/io/holes.h"
#include "tools/runtime/message.h"

static void drop_markers_outside(terrace_stream_info *info, terrace_sample_type type) {
    int count = info->nodata_count;
    info->nodata_count = 0;
    for (int i = 0; i < count; i++)
        if (sample_fits(type, info->nodata[i]))
            add_marker(info, info->nodata[i]);
}

bool narrow_integers(source_frame *frame, terrace_sample_type type, const char *advice) {
    image_swap(&frame->depth, &frame->stored);
    drop_markers_outside(&frame->info, type);
    return image_convert(frame->path, &frame->stored, type, advice, &frame->depth);
}

terrace_sample_type type_for_int64(const io_image *depth) {
    const int64_t *samples = depth->data;
    for (size_t i = 0; i < image_pixels(depth); i++)
        if (samples[i] > INT32_MAX)
            return TERRACE_U32;
    return TERRACE_I32;
}

/* ---- Doubles ---- */

/* `declared` has the markers as doubles, and `rounded` as floats. A marker beyond the range of
 * floats becomes an infinity, which is a hole too. */
static bool round_samples(source_frame *frame, const terrace_stream_info *declared,
                          const terrace_stream_info *rounded, bool *exact) {
    double *from = frame->stored.data;
    float *to = frame->depth.data;
    *exact = true;
    for (size_t i = 0, pixels = image_pixels(&frame->depth); i < pixels; i++) {
        double value = from[i];
        to[i] = (float)value;
        if (to[i] == value || isnan(value))
            continue;
        *exact = false;
        if (is_marker(declared, value))
            from[i] = to[i];
        else if (isinf(to[i]))
            return cli_fail("%s: the sample %.17g is beyond the range of 32-bit floats; if it "
                            "marks holes, give --nodata %.17g",
                            frame->path, value, value);
        else
            for (float away = value > to[i] ? INFINITY : -INFINITY;
                 to[i] == 0 || is_marker(rounded, to[i]);)
                to[i] = nextafterf(to[i], away);
    }
    return true;
}

/* The mean leaves out the exact samples, so it is no less than a mean over the valid ones. */
static rounding_error measure_rounding(source_frame *frame, const terrace_stream_info *markers) {
    double *from = frame->stored.data, squares = 0, count = 0;
    const float *to = frame->depth.data;
    rounding_error rounding = {.inexact = true};
    for (size_t i = 0, pixels = image_pixels(&frame->depth); i < pixels; i++) {
        if (is_marker(markers, to[i]))
            from[i] = to[i];
        double error = fabs(to[i] - from[i]);
        if (!(error > 0))
            continue;
        rounding.max = error > rounding.max ? error : rounding.max;
        if (error > rounding.relative * fabs(from[i]))
            rounding.relative = error / fabs(from[i]);
        squares += error * error;
        count++;
    }
    rounding.rms = count > 0 ? sqrt(squares / count) : 0;
    return rounding;
}

bool round_doubles(source_frame *frame, const nodata_options *named) {
    io_image *depth = &frame->depth;
    terrace_stream_info *info = &frame->info, declared = *info;
    image_swap(depth, &frame->stored);
    if (!image_allocate(depth, frame->stored.width, frame->stored.height, 1, TERRACE_F32))
        return false;
    for (int i = 0; i < named->count; i++)
        add_marker(&declared, named->values[i]);
    info->nodata_count = 0;
    for (int i = 0; i < declared.nodata_count; i++)
        if (!is_hole(info, (float)declared.nodata[i]))
            add_marker(info, (float)declared.nodata[i]);
    bool exact;
    if (!round_samples(frame, &declared, info, &exact))
        return false;
    if (exact)
        return true;
    terrace_stream_info markers = *info;
    markers.format =
        (terrace_format){depth->width, depth->height, TERRACE_F32, 0, info->format.holes};
    if (!named->only_named && terrace_find_nodata(&markers, depth->data, image_stride(depth)))
        return cli_out_of_memory();
    frame->rounding = measure_rounding(frame, &markers);
    return true;
}
