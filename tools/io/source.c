/* Depth frames in order, each paired with its colour by count or by time. */
#include "tools/io/source.h"

#include "tools/io/names.h"
#include "tools/io/samples.h"
#include "tools/io/sequence.h"
#include "tools/runtime/interrupt.h"
#include "tools/runtime/message.h"
#include "tools/runtime/workers.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Three frames at 30 a second: enough for a dropped colour frame. */
static const double DEFAULT_MAX_TIME_GAP = 0.1;

/* A smaller frame is read sooner than another thread is woken. */
enum { LEAST_PIXELS_AHEAD = 1 << 15 };

struct frame_source {
    source_options options;
    frame_sequence depth, color;
    bool pair_by_time;
    bool rereadable; /* no input is a pipe */
    int64_t count, next_number;
    terrace_stream_info info;
    double peak;
    source_frame frame, handed_out; /* the second is used only when reading ahead */
    bool frame_waiting;             /* read, or being read, and not yet handed out */
    read_result result;             /* of that read */
    int64_t run_left;               /* frames to hand out before the next skip */
    worker_pool *ahead;
};

/* ---- Colour ---- */

static bool all_timed(const file_list *files) {
    for (size_t i = 0; i < files->count; i++)
        if (!files->entries[i].has_timestamp)
            return false;
    return true;
}

static int compare_times(const void *a, const void *b) {
    const file_entry *x = a, *y = b;
    return x->timestamp != y->timestamp ? (x->timestamp > y->timestamp ? 1 : -1)
                                        : strcmp(x->path, y->path);
}

static double seconds_apart(int64_t a, int64_t b) {
    return 1e-9 * (double)(a > b ? (uint64_t)a - (uint64_t)b : (uint64_t)b - (uint64_t)a);
}

/* The colour file nearest in time, if it is near enough. */
static bool find_color(const frame_source *source, int64_t time, size_t *file) {
    const file_entry *entries = source->color.files.entries;
    size_t low = 0, high = source->color.files.count - 1;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(entries[middle].timestamp <= time ? &low : &high) = middle;
    }
    double before = seconds_apart(entries[low].timestamp, time);
    double after = seconds_apart(entries[high].timestamp, time);
    *file = before <= after ? low : high;
    return fmin(before, after) <= source->options.max_time_gap;
}

static bool check_times(frame_source *source) {
    file_list *depth = &source->depth.files, *color = &source->color.files;
    qsort(color->entries, color->count, sizeof *color->entries, compare_times);
    size_t file, unpaired = 0;
    for (size_t i = 0; i < depth->count; i++)
        unpaired += !find_color(source, depth->entries[i].timestamp, &file);
    const char *name = source->options.color.items[0];
    if (unpaired == depth->count)
        return cli_fail(
            "%s: no colour frame is within %g s of a depth frame; check that they are of "
            "one recording, or raise --max-time-gap",
            name, source->options.max_time_gap);
    if (unpaired)
        cli_note("%s: %zu of %zu depth frames have no colour within %g s, and go without", name,
                 unpaired, depth->count, source->options.max_time_gap);
    return true;
}

static bool fail_counts(const frame_source *source, const char *color, const char *depth) {
    return cli_fail("%s: %s colour frames for %s depth frames; give one for each, or lists with "
                    "timestamps to pair them by time",
                    input_name(source->options.color.items[0]), color, depth);
}

static short_text count_text(const char *prefix, int64_t count) {
    short_text result;
    snprintf(result.text, sizeof result.text, "%s%" PRId64, prefix, count);
    return result;
}

static bool open_color(frame_source *source, int64_t depth_count) {
    const source_options *options = &source->options;
    source->color.options =
        (read_options){ROLE_COLOR, options->color_raw, options->raw, .limits = options->limits};
    if (!strcmp(options->color.items[0], "-") && !strcmp(options->depth.items[0], "-"))
        return cli_usage(
            "depth and colour cannot both be standard input; give one as a named pipe");
    if (!sequence_open(&source->color, options->color))
        return false;
    source->pair_by_time = all_timed(&source->depth.files) && all_timed(&source->color.files);
    if (source->pair_by_time)
        return check_times(source);
    int64_t count = sequence_count(&source->color);
    source->rereadable &= count >= 0;
    return count < 0 || depth_count < 0 || count == depth_count ||
           fail_counts(source, count_text("", count).text, count_text("", depth_count).text);
}

static bool expect_color(const frame_source *source, read_result result) {
    if (result == READ_END && !interrupted())
        fail_counts(source, count_text("", source->next_number).text, "more");
    return result == READ_FRAME;
}

static bool read_color(frame_source *source) {
    source_frame *frame = &source->frame;
    size_t file;
    frame->has_color = false;
    if (!source->color.files.count)
        return true;
    if (source->pair_by_time) {
        if (!find_color(source, frame->tags.timestamp, &file))
            return true;
        sequence_seek(&source->color, file);
    }
    source->color.options.depth_size[0] = frame->depth.width;
    source->color.options.depth_size[1] = frame->depth.height;
    frame->has_color = !source->options.skip_color;
    return expect_color(source, sequence_read(&source->color, &frame->color, !frame->has_color));
}

static bool paired_by_count(const frame_source *source) {
    return source->color.files.count && !source->pair_by_time;
}

static read_result check_color_ends(frame_source *source) {
    read_result result = paired_by_count(source) && !interrupted()
                             ? sequence_pass(&source->color, &source->frame.color)
                             : READ_END;
    if (result == READ_FRAME)
        fail_counts(source, count_text("over ", source->next_number).text,
                    count_text("", source->next_number).text);
    return result == READ_END ? READ_END : READ_FAILED;
}

/* ---- Depth ---- */

static bool apply_bits(const frame_source *source, io_image *depth) {
    int bits = source->options.bits;
    if (bits && (depth->type == TERRACE_F32 || bits > 8 * (int)sample_size(depth->type)))
        return cli_usage("%s: --bits %d does not suit %s samples", source->frame.path, bits,
                         sample_type_name(depth->type));
    if (bits)
        depth->max_value = (1u << bits) - 1;
    if (depth->max_value == (depth->type == TERRACE_U8 ? 255u : 65535u))
        depth->max_value = 0;
    return !bits || samples_within(source->frame.path, depth, image_max_value(depth),
                                   "--bits; raise it or leave it out");
}

static bool check_format(frame_source *source, const io_image *depth) {
    terrace_format *format = &source->info.format;
    if (!format->width) {
        source->info = source->depth.reader.info;
        source->peak = source->depth.reader.peak;
        *format = (terrace_format){depth->width, depth->height, depth->type, depth->max_value,
                                   source->options.holes_given || source->options.holes
                                       ? source->options.holes
                                       : format->holes};
    }
    if (depth->width != format->width || depth->height != format->height ||
        depth->type != format->type)
        return cli_fail(
            "%s: is %dx%d %s, but the frames before it are %dx%d %s; all frames of one run "
            "must be alike, so name only those that are",
            source->frame.path, depth->width, depth->height, sample_type_name(depth->type),
            format->width, format->height, sample_type_name(format->type));
    return !format->max_value || depth->max_value == format->max_value ||
           samples_within(source->frame.path, depth, format->max_value,
                          "the first frame's range; give --bits for all frames");
}

static void tag_frame(frame_source *source) {
    const frame_reader *reader = &source->depth.reader;
    const file_entry *file = &source->depth.files.entries[source->depth.next_file - 1];
    source_frame *frame = &source->frame;
    frame->path = reader->input.name;
    frame->number = source->next_number;
    frame->tags = reader->tags;
    if (file->has_timestamp) {
        frame->tags.has_timestamp = true;
        frame->tags.timestamp = file->timestamp;
    }
    if (!frame->tags.name[0] && strcmp(file->path, "-") != 0)
        snprintf(frame->tags.name, sizeof frame->tags.name, "%s", path_name(file->path));
}

static read_result read_frame(frame_source *source) {
    io_image *depth = &source->frame.depth;
    if (interrupted() ||
        (source->options.frames.end && source->next_number >= source->options.frames.end))
        return READ_END;
    read_result result = sequence_read(&source->depth, depth, false);
    if (result != READ_FRAME)
        return result == READ_END ? check_color_ends(source) : result;
    tag_frame(source);
    if (!apply_bits(source, depth) || !check_format(source, depth) || !read_color(source))
        return READ_FAILED;
    source->next_number++;
    return READ_FRAME;
}

static read_result pass_frames(frame_source *source, int64_t count) {
    for (; count > 0; count--, source->next_number++) {
        read_result result =
            interrupted() ? READ_END : sequence_pass(&source->depth, &source->frame.depth);
        if (result != READ_FRAME)
            return result;
        if (paired_by_count(source) &&
            !expect_color(source, sequence_pass(&source->color, &source->frame.color)))
            return READ_FAILED;
    }
    return READ_FRAME;
}

static read_result read_first_frame(frame_source *source) {
    read_result result = pass_frames(source, source->options.frames.first);
    return result == READ_FRAME ? read_frame(source) : result;
}

static bool start(frame_source *source) {
    source_options *options = &source->options;
    if (!options->depth.count)
        return cli_usage("no depth input; name files, a folder, a %%d pattern, a list or -%s",
                         options->color.count ? ", before --color" : "");
    if (options->max_time_gap == 0)
        options->max_time_gap = DEFAULT_MAX_TIME_GAP;
    source->depth.options = (read_options){ROLE_DEPTH, options->raw, .limits = options->limits,
                                           .threads = options->threads};
    if (options->format && !(source->depth.options.format = format_named(options->format)))
        return cli_usage("--format takes png, pgm, pfm, npy, tiff, y4m or raw, not '%s'",
                         options->format);
    if (!sequence_open(&source->depth, options->depth))
        return false;
    int64_t count = sequence_count(&source->depth);
    source->rereadable = count >= 0;
    if (options->color.count && !open_color(source, count))
        return false;
    if (options->frames.end && options->frames.end < count)
        count = options->frames.end;
    source->count = count > options->frames.first ? count - options->frames.first : 0;

    read_result result = source->result = read_first_frame(source);
    if (result != READ_FRAME && interrupted())
        return cli_fail("interrupted before the first frame");
    if (result == READ_END)
        return cli_fail("%s: has %" PRId64 " frame%s, so --frames selects none; the first is 0",
                        input_name(options->depth.items[0]), source->next_number,
                        plural(source->next_number));
    return source->frame_waiting = result == READ_FRAME;
}

frame_source *source_open(const source_options *options) {
    frame_source *source = calloc(1, sizeof *source);
    if (!source) {
        cli_out_of_memory();
        return NULL;
    }
    source->options = *options;
    source->run_left = INT64_MAX;
    if (start(source))
        return source;
    source_close(source);
    return NULL;
}

void source_close(frame_source *source) {
    if (!source)
        return;
    workers_stop(source->ahead);
    sequence_close(&source->depth);
    sequence_close(&source->color);
    image_free(&source->frame.depth);
    image_free(&source->frame.color);
    image_free(&source->handed_out.depth);
    image_free(&source->handed_out.color);
    free(source);
}

const terrace_stream_info *source_info(const frame_source *source) {
    return &source->info;
}

double source_peak(const frame_source *source) {
    return source->peak;
}

int64_t source_count(const frame_source *source) {
    return source->count;
}

static void read_next(void *context, int worker, void *job) {
    (void)worker, (void)job;
    frame_source *source = context;
    source->result = read_frame(source);
}

static bool can_read_ahead(frame_source *source) {
    if (!source->options.read_ahead || !source->rereadable || source->count < 2 ||
        source->run_left < 1 || image_pixels(&source->frame.depth) < LEAST_PIXELS_AHEAD)
        return false;
    if (!source->ahead)
        source->ahead =
            workers_start((worker_plan){.count = 1, .work = read_next, .context = source});
    return source->ahead;
}

static void finish_reading(frame_source *source) {
    if (source->ahead && !workers_are_empty(source->ahead))
        workers_take(source->ahead);
}

read_result source_read(frame_source *source, const source_frame **frame) {
    if (!source->frame_waiting)
        source->result = read_frame(source);
    finish_reading(source);
    read_result result = source->result;
    *frame = &source->frame;
    source->run_left--;
    source->frame_waiting = result == READ_FRAME && can_read_ahead(source);
    if (source->frame_waiting) {
        if (!workers_new_job(source->ahead))
            return READ_FAILED;
        source_frame spare = source->handed_out;
        source->handed_out = source->frame;
        source->frame = spare;
        *frame = &source->handed_out;
        workers_add(source->ahead, false, 0);
    }
    return result == READ_FAILED && interrupted() ? READ_END : result;
}

const source_frame *source_first(const frame_source *source) {
    return &source->frame;
}

read_result source_skip(frame_source *source, int64_t count, int64_t run) {
    finish_reading(source);
    source->run_left = run;
    if (count && source->frame_waiting) {
        source->frame_waiting = false;
        count--;
    }
    read_result result = count || !source->frame_waiting ? source->result : READ_FRAME;
    result = result == READ_FRAME ? pass_frames(source, count) : result;
    return result == READ_FAILED && interrupted() ? READ_END : result;
}

frame_source *source_reopen(const frame_source *source) {
    source_options options = source->options;
    bool was_muted = cli_mute(true);
    frame_source *again = source->rereadable ? source_open(&options) : NULL;
    cli_mute(was_muted);
    if (again && again->count == source->count)
        return again;
    source_close(again); /* the files changed in between */
    return NULL;
}
