/* What a depth frame is, apart from its samples. */
#include "tools/io/description.h"

#include "tools/io/holes.h"
#include "tools/io/names.h"
#include "tools/io/samples.h"
#include "tools/io/types_narrow.h"
#include "tools/runtime/message.h"

#include <inttypes.h>
#include <string.h>

/* ---- Comparing ---- */

static bool same_numbers(const double *a, const double *b, int count) {
    for (int i = 0; i < count; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

bool same_meaning(const terrace_stream_info *a, const terrace_stream_info *b) {
    const terrace_camera *x = &a->camera, *y = &b->camera;
    return a->format.holes == b->format.holes && x->meaning == y->meaning && x->unit == y->unit &&
           x->znear == y->znear && x->zfar == y->zfar && x->baseline == y->baseline &&
           x->disparity_offset == y->disparity_offset && x->world_z == y->world_z &&
           (x->meaning != TERRACE_MEANING_INVERSE || a->format.max_value == b->format.max_value);
}

static bool same_view(const terrace_stream_info *info, const terrace_stream_info *other) {
    const terrace_camera *a = &info->camera, *b = &other->camera;
    return info->projection == other->projection &&
           same_numbers(info->longitude_range, other->longitude_range, 2) &&
           same_numbers(info->latitude_range, other->latitude_range, 2) &&
           a->has_intrinsics == b->has_intrinsics && a->fx == b->fx && a->fy == b->fy &&
           a->cx == b->cx && a->cy == b->cy && a->skew == b->skew && a->has_pose == b->has_pose &&
           (!a->has_pose || (same_numbers(a->pose.rotation, b->pose.rotation, 9) &&
                             same_numbers(a->pose.position, b->pose.position, 3)));
}

bool same_description(const terrace_stream_info *a, const terrace_stream_info *b) {
    return same_meaning(a, b) && same_view(a, b) && a->format.max_value == b->format.max_value &&
           a->fps_numerator == b->fps_numerator && a->fps_denominator == b->fps_denominator &&
           a->nodata_count == b->nodata_count &&
           same_numbers(a->nodata, b->nodata, a->nodata_count);
}

/* ---- The format ---- */

/* The first frame settles the type of 64-bit integers. */
static bool narrow_type(const frame_describer *describer, source_frame *frame) {
    const terrace_format *first = &describer->first.format;
    terrace_sample_type type = frame->depth.type;
    int bits = describer->options->bits;
    frame->rounding = (rounding_error){0};
    if (type == SAMPLE_F64)
        return round_doubles(frame, &describer->options->nodata);
    if (sample_is_wide(type) && bits && bits <= 16)
        return narrow_integers(frame, TERRACE_U16, "leave out --bits");
    if (type != SAMPLE_I64)
        return true;
    bool settled = first->width && sample_is_wide(first->type);
    return narrow_integers(frame, settled ? first->type : type_for_int64(&frame->depth),
                           INT64_ADVICE);
}

static bool apply_bits(int bits, source_frame *frame) {
    io_image *depth = &frame->depth;
    if (bits == 32 && depth->type == TERRACE_U32)
        return true;
    if (bits > 16)
        return cli_usage("%s: --bits takes 1 to 16, or 32 for uint32 samples", frame->path);
    if (bits && (depth->type == TERRACE_F32 || bits > 8 * (int)sample_size(depth->type)))
        return cli_usage("%s: --bits %d does not suit %s samples", frame->path, bits,
                         sample_type_name(depth->type));
    if (bits)
        depth->max_value = (1u << bits) - 1;
    if (depth->max_value == traits_of(depth->type)->max)
        depth->max_value = 0;
    return !bits || samples_within(frame->path, depth, image_max_value(depth),
                                   "--bits; raise it or leave it out");
}

static bool check_against_first(const frame_describer *describer, const source_frame *frame) {
    const terrace_stream_info *first = &describer->first;
    const terrace_format *format = &first->format;
    const io_image *depth = &frame->depth;
    if (depth->width != format->width || depth->height != format->height ||
        depth->type != format->type)
        return cli_fail("%s: is %dx%d %s, but the frames before it are %dx%d %s; all frames of one "
                        "run must be alike, so name only those that are",
                        frame->path, depth->width, depth->height, sample_type_name(depth->type),
                        format->width, format->height, sample_type_name(format->type));
    if (describer->options->allow_changes)
        return true;
    if (!same_meaning(first, &frame->info) || !same_view(first, &frame->info))
        return cli_fail("%s: the unit, camera or hole rule changes at frame %" PRId64
                        "; take each part by itself with --frames",
                        frame->path, frame->number);
    return !format->max_value || depth->max_value == format->max_value ||
           samples_within(frame->path, depth, format->max_value,
                          "the first frame's range; give --bits for all frames");
}

/* ---- No-data markers ---- */

static bool add_named_marker(source_frame *frame, double value) {
    const io_image *depth = &frame->depth;
    bool is_float = depth->type == TERRACE_F32;
    double marker = is_float ? (float)value : value;
    if (isinf(marker) && frame->stored.type == SAMPLE_F64) /* rounding made holes of these */
        return true;
    if (!sample_fits(depth->type, marker) || (!is_float && marker > image_max_value(depth)))
        return cli_usage(
            "%s: its %s samples cannot be %.10g; give --nodata a value as it is stored",
            frame->path, sample_type_name(depth->type), value);
    return is_hole(&frame->info, marker) || add_marker(&frame->info, marker) ||
           cli_usage("%s: with its own, there are over %d no-data markers; name fewer", frame->path,
                     TERRACE_MAX_NODATA);
}

/* A marker that one frame shows stays one, though later frames may have too few to show it. */
static bool find_markers(frame_describer *describer, source_frame *frame) {
    terrace_stream_info *info = &frame->info, *found = &describer->found;
    if (!same_meaning(found, info))
        found->nodata_count = 0;
    for (int i = 0; i < found->nodata_count; i++)
        add_marker(info, found->nodata[i]);
    terrace_status status =
        terrace_find_nodata(info, frame->depth.data, image_stride(&frame->depth));
    *found = *info;
    return !status || cli_fail("%s: %s", frame->path, terrace_status_text(status));
}

static bool add_markers(frame_describer *describer, source_frame *frame) {
    const source_options *options = describer->options;
    for (int i = 0; i < options->nodata.count; i++)
        if (!add_named_marker(frame, options->nodata.values[i]))
            return false;
    return !options->find_nodata || options->nodata.only_named || find_markers(describer, frame);
}

/* ---- The frame ---- */

/* A list's time for a file is that of its first frame. Later frames follow at the file's rate. */
static void set_time(const file_entry *file, const frame_reader *reader, terrace_frame_tags *tags) {
    bool is_first = reader->frames_read == 1;
    if (!file->has_timestamp || (tags->has_timestamp && (file->time_is_from_name || !is_first)))
        return;
    const terrace_stream_info *info = &reader->info;
    double offset = is_first              ? 0
                    : info->fps_numerator ? 1e9 * (double)(reader->frames_read - 1) *
                                                info->fps_denominator / info->fps_numerator
                                          : INFINITY;
    tags->has_timestamp =
        offset < (double)INT64_MAX &&
        !__builtin_add_overflow(file->timestamp, llround(offset), &tags->timestamp);
}

bool describe_frame(frame_describer *describer, const frame_sequence *sequence,
                    source_frame *frame) {
    const source_options *options = describer->options;
    const frame_reader *reader = &sequence->reader;
    const file_entry *file = &sequence->files.entries[sequence->next_file - 1];
    frame->path = reader->input.name;
    frame->peak = reader->peak;
    frame->concealed = reader->concealed;
    frame->dropped = reader->dropped;
    metadata_copy(&frame->metadata, metadata_of(&reader->metadata));
    if (frame->metadata.failed)
        return cli_out_of_memory();
    frame->tags = reader->tags;
    set_time(file, reader, &frame->tags);
    if (!frame->tags.name[0] && strcmp(file->path, "-") != 0)
        snprintf(frame->tags.name, sizeof frame->tags.name, "%s", path_name(file->path));
    frame->info = reader->info;
    if (options->holes_given || options->holes)
        frame->info.format.holes = options->holes;
    if (!narrow_type(describer, frame) || !apply_bits(options->bits, frame))
        return false;
    const io_image *depth = &frame->depth;
    frame->info.format = (terrace_format){depth->width, depth->height, depth->type,
                                          depth->max_value, frame->info.format.holes};
    if (!describer->first.format.width)
        describer->first = frame->info;
    return check_against_first(describer, frame) && add_markers(describer, frame);
}
