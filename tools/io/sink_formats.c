/* The format in which a sink writes each frame, and whether that can hold it. */
#include "tools/io/pixel_format.h"
#include "tools/io/sink_files.h"
#include "tools/runtime/message.h"

#include <string.h>

static const char WRITABLE[] = "png, pgm, pfm, npy, tiff, exr, dpt, colmap, y4m, mkv, yuv or raw";

bool sink_choose_format(frame_sink *sink) {
    const sink_options *options = &sink->options;
    if (options->format) {
        sink->format = format_named(options->format);
        if (!sink->format || !sink->format->write)
            return cli_usage("--format takes %s, not '%s'", WRITABLE, options->format);
        return sink->kind == IN_FOLDER || format_check_name(sink->format, options->path);
    }
    if (sink->kind == IN_FOLDER)
        return true;
    if (!strcmp(options->path, "-") || !strncmp(options->path, "/dev/", 5)) {
        sink->format = format_of_path(options->path);
        if (!sink->format && options->pix_fmt)
            return cli_usage("%s: add --format raw or --format y4m", options->path);
        if (!sink->format || sink->format->write)
            return true;
    }
    sink->format = format_of_path(options->path);
    return (sink->format && sink->format->write) ||
           cli_usage(
               "%s: the extension must be %s; or give --format, or end a folder's name with /",
               options->path, WRITABLE);
}

const char *sink_stored_name(const frame_sink *sink, const sink_frame *frame) {
    return sink->kind == IN_FOLDER && frame->tags ? frame->tags->name : "";
}

static depth_packing recorded_packing(const sink_frame *frame) {
    int code = metadata_find_byte(frame->metadata, METADATA_PACKING);
    return code <= PACKING_SUNRGBD ? (depth_packing)code : PACKING_NONE;
}

static depth_packing wanted_packing(const frame_sink *sink, const sink_frame *frame) {
    return sink->options.packing_given ? sink->options.packing : recorded_packing(frame);
}

/* That of the options, or else of the frame's name, or else one that suits its type. */
const file_format *sink_frame_format(const frame_sink *sink, const sink_frame *frame) {
    const file_format *named =
        sink->format ? sink->format : format_of_path(sink_stored_name(sink, frame));
    if (named && named->write)
        return named;
    bool floats = frame->image->type == TERRACE_F32;
    bool wide = sample_is_wide(frame->image->type);
    if (sink->kind == ONE_FILE)
        return floats || wide ? &npy_format : &y4m_format;
    if (wide && !wanted_packing(sink, frame))
        return &tiff_format;
    return floats && !wanted_packing(sink, frame) ? &pfm_format : &png_format;
}

bool sink_color_layout(const frame_sink *sink, const io_image *picture, yuv_layout *layout) {
    const file_format *format = sink_frame_format(sink, &(sink_frame){.image = picture});
    const sink_options *options = &sink->options;
    pixel_format pixels = {.layout = PACKED_RGB};
    bool done = format == &raw_format ? raw_output_format(options, options->path, picture, &pixels)
                : format == &y4m_format
                    ? y4m_output_format(options, options->path, picture, &pixels)
                    : true;
    *layout = format == &matroska_format ? picture->yuv : pixel_format_yuv(&pixels);
    return done;
}

bool sink_check_holds(const frame_sink *sink, const io_image *image) {
    const file_format *format = sink->open_format;
    const io_output *output = &sink->writer.output;
    const io_image *first = &sink->open_shape;
    if (image->channels == 3 && !(format->holds & HOLDS_COLOR))
        return cli_usage("%s: %s cannot hold colour; choose png or y4m", output->name,
                         format->name);
    if (image->type == TERRACE_F32 && !(format->holds & HOLDS_FLOATS))
        return cli_fail("%s: %s cannot hold float depth; choose pfm, npy, tiff, exr or raw",
                        output->name, format->name);
    if (image->type != TERRACE_F32 && !(format->holds & HOLDS_INTEGERS))
        return cli_fail("%s: %s holds only floats, and this is %s depth; choose %s or npy",
                        output->name, format->name, sample_type_name(image->type),
                        sample_is_wide(image->type) ? "tiff" : "png, pgm");
    if (sink->options.pix_fmt && format != &raw_format && format != &y4m_format)
        return cli_usage(
            "%s: --pix-fmt is for raw and Y4M output; %s keeps the %s samples as they are",
            output->name, format->name, sample_type_name(image->type));
    if (output->whole_frames &&
        (image->width != first->width || image->height != first->height ||
         image->type != first->type || image_max_value(image) != image_max_value(first)))
        return cli_fail("%s: the frames change in size, type or range, from %dx%d %s to %dx%d %s; "
                        "write a file for each with a %%d pattern, or choose some with --frames",
                        output->name, first->width, first->height, sample_type_name(first->type),
                        image->width, image->height, sample_type_name(image->type));
    return true;
}

bool sink_is_restoring(const frame_sink *sink, const sink_frame *frame, const file_format *format) {
    return format == format_of_path(sink_stored_name(sink, frame));
}

/* Where a format lacks a wide type, the samples are written in one that it has, if they fit. */
static bool fit_wide_samples(frame_sink *sink, const file_format *format, sink_frame *frame) {
    const io_image *depth = frame->image;
    const sink_options *options = &sink->options;
    if (!sample_is_wide(depth->type) || format->holds & HOLDS_WIDE ||
        !(format->holds & HOLDS_INTEGERS))
        return true;
    terrace_sample_type type = format == &exr_format ? TERRACE_U32 : TERRACE_U16;
    if (format == &raw_format) {
        pixel_format pixels;
        const char *name = sink_stored_name(sink, frame);
        if (!raw_output_format(options, *name ? name : options->path, depth, &pixels))
            return false;
        type = pixel_format_type(&pixels);
    }
    if (type == depth->type)
        return true;
    frame->image = &sink->repacked;
    return image_convert(options->path, depth, type,
                         format == &raw_format
                             ? "write npy or tiff, or --pix-fmt gray32le if none is negative"
                             : "write npy or tiff, which keep the type",
                         &sink->repacked);
}

/* Unless the options say otherwise, depth is packed again in PNG and in the file that it came from.
 */
bool sink_repack(frame_sink *sink, const file_format *format, sink_frame *frame) {
    depth_packing packing = wanted_packing(sink, frame), recorded = recorded_packing(frame);
    if (!packing || !(sink->options.packing_given || format == &png_format ||
                      sink_is_restoring(sink, frame, format)))
        return fit_wide_samples(sink, format, frame);
    const io_image *depth = frame->image;
    frame->image = &sink->repacked;
    return depth_pack(sink->options.path, packing, recorded != PACKING_NONE, depth,
                      &sink->repacked);
}
