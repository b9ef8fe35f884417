/* The colour frames that go with a source's depth, paired by timestamp, by frame rate or by count.
 */
#include "tools/io/color_track.h"

#include "tools/io/container/container.h"
#include "tools/io/names.h"
#include "tools/runtime/interrupt.h"
#include "tools/runtime/message.h"
#include "tools/runtime/progress.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Three frames at 30 a second: enough for a dropped colour frame. */
static const double DEFAULT_MAX_TIME_GAP = 0.1;

/* ---- By timestamp ---- */

static double max_time_gap(const color_track *color) {
    return color->options->max_time_gap > 0 ? color->options->max_time_gap : DEFAULT_MAX_TIME_GAP;
}

/* A file's time is no use for pairing if the file holds several frames. */
static bool each_frame_is_timed(const file_list *files, int64_t frame_count) {
    for (size_t i = 0; i < files->count; i++)
        if (!files->entries[i].has_timestamp)
            return false;
    return frame_count <= (int64_t)files->count;
}

static int compare_times(const void *a, const void *b) {
    const file_entry *x = a, *y = b;
    return x->timestamp != y->timestamp ? (x->timestamp > y->timestamp ? 1 : -1)
                                        : strcmp(x->path, y->path);
}

static void sort_by_time(file_list *files) {
    qsort(files->entries, files->count, sizeof *files->entries, compare_times);
}

static double seconds_apart(int64_t a, int64_t b) {
    return 1e-9 * (double)(a > b ? (uint64_t)a - (uint64_t)b : (uint64_t)b - (uint64_t)a);
}

/* The colour file nearest in time, if it is near enough. */
static bool find_color(const color_track *color, int64_t time, size_t *file) {
    const file_entry *entries = color->frames.files.entries;
    size_t low = 0, high = color->frames.files.count - 1;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(entries[middle].timestamp <= time ? &low : &high) = middle;
    }
    double before = seconds_apart(entries[low].timestamp, time);
    double after = seconds_apart(entries[high].timestamp, time);
    *file = before <= after ? low : high;
    return fmin(before, after) <= max_time_gap(color);
}

static bool check_times(color_track *color, const file_list *depth) {
    sort_by_time(&color->frames.files);
    size_t file, unpaired = 0;
    for (size_t i = 0; i < depth->count; i++)
        unpaired += !find_color(color, depth->entries[i].timestamp, &file);
    if (unpaired == depth->count)
        return cli_fail("%s: no colour frame is within %g s of a depth frame; check that they are "
                        "of one recording, or raise --max-time-gap",
                        color->name, max_time_gap(color));
    if (unpaired)
        cli_note("%s: %zu of %zu depth frames have no colour within %g s, and go without",
                 color->name, unpaired, depth->count, max_time_gap(color));
    return true;
}

/* A terrace stream shows its times only frame by frame. If they are of another clock than the
 * colour's, equal counts still pair the two. */
static bool frame_pairs_by_time(const color_track *color, const source_frame *frame) {
    const file_list *files = &color->frames.files;
    if (!frame->tags.has_timestamp || color->count < 0 || !each_frame_is_timed(files, color->count))
        return false;
    for (size_t i = 0; i < files->count; i++)
        if (seconds_apart(files->entries[i].timestamp, frame->tags.timestamp) <=
            max_time_gap(color))
            return true;
    return false;
}

static bool go_without(color_track *color) {
    if (!color->warned_of_gap)
        cli_note("%s: some depth frames have no colour within %g s, and go without", color->name,
                 max_time_gap(color));
    return color->warned_of_gap = true;
}

static bool read_by_time(color_track *color, source_frame *frame) {
    size_t file;
    if (!frame->tags.has_timestamp || !find_color(color, frame->tags.timestamp, &file))
        return go_without(color);
    sequence_seek(&color->frames, file);
    frame->has_color = !color->options->skip_color;
    return sequence_read(&color->frames, &frame->color, !frame->has_color) == READ_FRAME;
}

/* ---- By a container's clock ---- */

static read_result aim(color_track *color, int64_t time) {
    int64_t max_gap = llround(fmin(color->options->max_time_gap * 1e9, 0x1p62));
    return sequence_open_reader(&color->frames)
               ? video_file_aim(&color->frames.reader, time, max_gap)
               : READ_FAILED;
}

static int64_t clock_time(const source_frame *frame) {
    return frame->position.depth.path ? frame->position.depth.time : frame->tags.timestamp;
}

/* Another video's clock may have nothing to do with the depth's, so equal counts pair in order. */
static bool frame_pairs_by_clock(color_track *color, const source_frame *frame) {
    static const int64_t DAY = INT64_C(86400000000000); /* a later time is a date */
    frame_sequence *frames = &color->frames;
    return (frame->position.depth.path || frame->tags.has_timestamp) && clock_time(frame) < DAY &&
           frames->files.count == 1 && color->count > 0 && color->depth_count > 0 &&
           color->count != color->depth_count && sequence_open_reader(frames) &&
           frames->reader.format == &video_format;
}

static bool read_by_clock(color_track *color, source_frame *frame) {
    read_result result = aim(color, clock_time(frame));
    frame->has_color = result == READ_FRAME && !color->options->skip_color;
    if (result == READ_FAILED ||
        (result == READ_FRAME &&
         sequence_read(&color->frames, &frame->color, !frame->has_color) != READ_FRAME))
        return false;
    frame->position.color = color->frames.reader.position;
    frame->position.color.time = clock_time(frame);
    return result == READ_FRAME || color->options->skip_color || go_without(color);
}

/* ---- In order ---- */

static double rate_of(uint32_t numerator, uint32_t denominator) {
    return numerator ? (double)numerator / denominator : 0;
}

static bool rates_differ(const color_track *color) {
    return color->fps > 0 && color->depth_fps > 0 && color->fps != color->depth_fps;
}

/* The colour frame for a depth frame. The last one also serves for its own duration after the end.
 */
static int64_t index_for(const color_track *color, int64_t number) {
    if (!rates_differ(color))
        return number;
    int64_t index = llround(fmin((double)number * color->fps / color->depth_fps, 0x1p62));
    return index == color->count ? index - 1 : index;
}

static bool fail_counts(const color_track *color, const char *colors, const char *depths) {
    return cli_fail("%s: %s colour frames for %s depth frames; give one for each, or lists with "
                    "timestamps to pair them by time",
                    color->name, colors, depths);
}

static short_text count_text(const char *prefix, int64_t count) {
    short_text result;
    snprintf(result.text, sizeof result.text, "%s%" PRId64, prefix, count);
    return result;
}

static bool fail_early_end(const color_track *color, int64_t number) {
    if (interrupted())
        return false;
    if (rates_differ(color))
        return cli_fail("%s: ends before depth frame %" PRId64 ", at %g frames a second to the "
                        "depth's %g; if they go frame by frame, give --fps %g",
                        color->name, number, color->fps, color->depth_fps, color->fps);
    return fail_counts(color, count_text("", color->position).text, "more");
}

/* The first frame tells the colour's rate. It is kept if the depth has a rate, since it may then
 * serve later depth frames too. So is every frame of a pipe, any of which may be the last. */
static read_result step(color_track *color, bool wanted) {
    bool first = !color->position;
    bool keep =
        wanted || (first && color->depth_fps > 0) || (color->count < 0 && rates_differ(color));
    read_result result =
        keep ? sequence_read(&color->frames, &color->latest, color->options->skip_color)
             : sequence_skip(&color->frames, &color->latest);
    if (result != READ_FRAME)
        return result;
    const terrace_stream_info *info = &color->frames.reader.info;
    if (first) {
        color->fps = rate_of(info->fps_numerator, info->fps_denominator);
        color->first_time = color->frames.reader.position.time;
    }
    color->has_latest = keep;
    color->position++;
    return READ_FRAME;
}

static bool check_counts(const color_track *color) {
    return rates_differ(color) || color->count < 0 || color->depth_count < 0 ||
           color->count == color->depth_count ||
           fail_counts(color, count_text("", color->count).text,
                       count_text("", color->depth_count).text);
}

/* Where the depth frame stands on the clock of a video that is its colour. */
static track_position position_in_order(const color_track *color, int64_t number) {
    track_position position = color->frames.reader.position;
    if (rates_differ(color))
        position.time =
            color->first_time + llround(fmin(1e9 * (double)number / color->depth_fps, 0x1p60));
    return color->frames.files.count == 1 ? position : (track_position){0};
}

static bool read_in_order(color_track *color, source_frame *frame) {
    for (int64_t index; color->position <= (index = index_for(color, frame->number));) {
        read_result result = step(color, color->position == index);
        if (result == READ_END && rates_differ(color) && color->position == index)
            break;
        if (result != READ_FRAME)
            return result == READ_END && check_counts(color) &&
                   fail_early_end(color, frame->number);
    }
    if (!check_counts(color))
        return false;
    frame->position.color = position_in_order(color, frame->number);
    frame->has_color = color->has_latest && !color->options->skip_color;
    if (frame->has_color && rates_differ(color))
        return image_copy(&frame->color, &color->latest);
    if (frame->has_color) {
        image_swap(&frame->color, &color->latest);
        color->has_latest = false;
    }
    return true;
}

/* ---- The track ---- */

bool color_track_open(color_track *color, const source_options *options,
                      const frame_sequence *depth, int64_t depth_count) {
    if (!options->color.count)
        return true;
    bool is_beside_depth = depth->reader.in_container && options->color.count == 1 &&
                           same_file(options->color.items[0], depth->reader.input.path);
    if (!is_beside_depth && !strcmp(options->color.items[0], "-") &&
        !strcmp(options->depth.items[0], "-"))
        return cli_usage(
            "depth and colour cannot both be standard input; give one as a named pipe");
    color->options = options;
    color->name = input_name(options->color.items[0]);
    color->depth_count = depth_count;
    color->frames.options = (read_options){.role = ROLE_COLOR,
                                           .raw = options->color_raw,
                                           .raw_fallback = options->raw,
                                           .limits = options->limits,
                                           .threads = options->threads,
                                           .view = options->view,
                                           .keep_yuv = options->native_color};
    if (!sequence_open(&color->frames, options->color))
        return false;
    if (is_beside_depth) {
        color->pairing = PAIRING_BY_CLOCK;
        color->count = depth_count < 0 ? -1 : 0;
        return sequence_open_reader(&color->frames);
    }
    color->count = sequence_count(&color->frames);
    file_list_take_times_from_names(&color->frames.files, color->count);
    if (!each_frame_is_timed(&depth->files, depth_count) ||
        !each_frame_is_timed(&color->frames.files, color->count))
        return true;
    color->pairing = PAIRING_BY_TIME;
    color->warned_of_gap = true;
    return check_times(color, &depth->files);
}

void color_track_close(color_track *color) {
    sequence_close(&color->frames);
    image_free(&color->latest);
}

/* The two rates are settled with the colour's first frame. */
static void follow_depth(color_track *color, const terrace_stream_info *info,
                         const io_image *depth) {
    const uint32_t *given = color->options->fps;
    if (!color->position && depth->width)
        color->depth_fps = given[0] ? rate_of(given[0], given[1])
                                    : rate_of(info->fps_numerator, info->fps_denominator);
    if (!color->options->native_color) {
        color->frames.options.depth_size[0] = depth->width;
        color->frames.options.depth_size[1] = depth->height;
    }
}

bool color_track_read(color_track *color, source_frame *frame) {
    frame->has_color = false;
    if (!color->options)
        return true;
    if (color->pairing == PAIRING_UNDECIDED) {
        color->pairing = frame_pairs_by_time(color, frame)    ? PAIRING_BY_TIME
                         : frame_pairs_by_clock(color, frame) ? PAIRING_BY_CLOCK
                                                              : PAIRING_IN_ORDER;
        if (color->pairing == PAIRING_BY_TIME)
            sort_by_time(&color->frames.files);
    }
    follow_depth(color, &frame->info, &frame->depth);
    return color->pairing == PAIRING_BY_TIME    ? read_by_time(color, frame)
           : color->pairing == PAIRING_BY_CLOCK ? read_by_clock(color, frame)
                                                : read_in_order(color, frame);
}

/* Files catch up when a frame is next read. A pipe cannot wait, since one program may be writing
 * both the depth and the colour. */
bool color_track_skip(color_track *color, int64_t number, const frame_reader *reader,
                      const io_image *depth) {
    if (color->count >= 0 || color->pairing == PAIRING_BY_TIME)
        return true;
    if (color->pairing == PAIRING_BY_CLOCK)
        return aim(color, reader->position.time) != READ_FAILED;
    follow_depth(color, &reader->info, depth);
    read_result result = READ_FRAME;
    while (result == READ_FRAME && color->position < index_for(color, number + 1))
        result = step(color, false);
    return result != READ_FAILED;
}

bool color_track_finish(color_track *color, int64_t depth_count) {
    if (color->pairing != PAIRING_IN_ORDER || rates_differ(color) || interrupted())
        return true;
    read_result result = READ_FRAME;
    while (result == READ_FRAME && color->position <= depth_count)
        result = step(color, false);
    if (result == READ_FRAME)
        fail_counts(color, count_text("over ", depth_count).text, count_text("", depth_count).text);
    return result == READ_END;
}
