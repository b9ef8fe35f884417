/* Depth frames in order: selects the range, joins each frame to its description and its colour, and
 * reads ahead. */
#include "tools/io/source.h"

#include "tools/io/color_track.h"
#include "tools/io/container/container.h"
#include "tools/io/description.h"
#include "tools/io/names.h"
#include "tools/io/stream_views.h"
#include "tools/runtime/interrupt.h"
#include "tools/runtime/message.h"
#include "tools/runtime/progress.h"
#include "tools/runtime/workers.h"

#include <inttypes.h>
#include <stdlib.h>

/* A smaller frame is read sooner than another thread is woken. */
enum { MIN_PIXELS_AHEAD = 1 << 15 };

struct frame_source {
    source_options options;
    frame_source *leader; /* or NULL. It decodes this view, and `depth` is never opened. */
    frame_sequence depth;
    color_track color, coded_color;
    source_options coded_options; /* with the coded colour in the colour's place */
    frame_describer describer;
    bool rereadable; /* no input is a pipe */
    int64_t total;   /* of the whole input, or -1 */
    int64_t count, next_number;
    terrace_stream_info first_info;
    double first_peak;
    int view_count;
    source_frame frame, handed_out; /* the second is used only when reading ahead */
    bool frame_waiting;             /* read, or being read, and not yet handed out */
    read_result result;             /* of that read */
    int64_t run_left;               /* frames to hand out before the next skip */
    worker_pool *ahead;
};

/* ---- One frame ---- */

static bool read_colors(frame_source *source, source_frame *frame) {
    if (source->options.coded_color.count) {
        image_swap(&frame->color, &frame->coded_color);
        bool done = color_track_read(&source->coded_color, frame);
        image_swap(&frame->color, &frame->coded_color);
        frame->has_coded_color = frame->has_color;
        if (!done)
            return false;
    }
    track_position coded = frame->position.color; /* which is the one to send, if it is a video */
    bool done = color_track_read(&source->color, frame);
    if (coded.path)
        frame->position.color = coded;
    return done;
}

static bool skip_colors(frame_source *source) {
    const frame_reader *reader = &source->depth.reader;
    const io_image *depth = &source->frame.depth;
    return color_track_skip(&source->color, source->next_number, reader, depth) &&
           color_track_skip(&source->coded_color, source->next_number, reader, depth);
}

static bool finish_colors(frame_source *source) {
    return color_track_finish(&source->color, source->next_number) &&
           color_track_finish(&source->coded_color, source->next_number);
}

static read_result follow_leader(frame_source *source) {
    const frame_source *leader = source->leader;
    source_frame *frame = &source->frame;
    if (leader->result != READ_FRAME)
        return leader->result;
    if (!stream_read_view(&leader->depth.reader, source->options.view.number, &source->depth.reader,
                          &frame->depth, &frame->absent))
        return READ_FAILED;
    source->depth.next_file = leader->depth.next_file;
    return READ_FRAME;
}

static read_result read_frame(frame_source *source) {
    source_frame *frame = &source->frame;
    if (interrupted() ||
        (source->options.frames.end && source->next_number >= source->options.frames.end))
        return READ_END;
    read_result result = source->leader ? follow_leader(source)
                                        : sequence_read(&source->depth, &frame->depth, false);
    if (result == READ_END && !finish_colors(source))
        return READ_FAILED;
    if (result != READ_FRAME)
        return result;
    frame->number = source->next_number++;
    frame->position = (view_position){0};
    if (source->depth.files.count == 1) /* several files have no one clock */
        frame->position.depth = source->depth.reader.position;
    return frame_if(describe_frame(&source->describer, &source->depth, frame) &&
                    read_colors(source, frame));
}

static read_result skip_frames(frame_source *source, int64_t count) {
    for (; count > 0; count--, source->next_number++) {
        read_result result = interrupted()    ? READ_END
                             : source->leader ? READ_FRAME
                                              : sequence_skip(&source->depth, &source->frame.depth);
        if (result != READ_FRAME)
            return result;
        if (!skip_colors(source))
            return READ_FAILED;
    }
    return READ_FRAME;
}

/* ---- Opening and closing ---- */

/* Opens the depth's one file early if the colour may be in it too. */
static bool look_for_inner_color(source_options *options, frame_sequence *depth) {
    cli_words *color = &options->color;
    char **path = &depth->files.entries->path;
    if (depth->files.count == 1 &&
        (color->count ? same_file(color->items[0], *path) : options->inner_color) &&
        !sequence_open_reader(depth))
        return false;
    if (color->count || !options->inner_color)
        return true;
    bool needed = options->inner_color == INNER_COLOR_NEEDED;
    if (depth->reader.in_container && container_has_color(*path, &options->view, !needed))
        *color = (cli_words){.items = path, .count = 1};
    return color->count || !needed ||
           cli_usage("%s: has no colour, and each view needs its colour; give --color after its "
                     "depth, with %%v in the name for a stream's views",
                     input_name(*path));
}

static bool open_colors(frame_source *source, frame_sequence *depth) {
    if (!look_for_inner_color(&source->options, depth))
        return false;
    source->coded_options = source->options;
    source->coded_options.color = source->options.coded_color;
    return color_track_open(&source->color, &source->options, depth, source->total) &&
           color_track_open(&source->coded_color, &source->coded_options, depth, source->total);
}

static bool open_inputs(frame_source *source) {
    const source_options *options = &source->options;
    if (!options->depth.count)
        return cli_usage("no depth input; name files, a folder, a %%d pattern, a list or -%s",
                         options->color.count ? ", before --color" : "");
    source->depth.options = (read_options){.role = ROLE_DEPTH,
                                           .raw = options->raw,
                                           .limits = options->limits,
                                           .threads = options->threads,
                                           .channels = options->channels,
                                           .keep_names = options->keep_names,
                                           .conceal = options->conceal,
                                           .view = options->view};
    if (options->format && !(source->depth.options.format = format_named(options->format)))
        return cli_usage(
            "--format takes png, pgm, pfm, npy, tiff, exr, dpt, colmap, y4m or raw, not '%s'",
            options->format);
    if (!sequence_open(&source->depth, options->depth) ||
        (options->keep_names && !file_list_names_differ(&source->depth.files)))
        return false;
    int64_t end = source->total = sequence_count(&source->depth);
    file_list_take_times_from_names(&source->depth.files, source->total);
    if (!open_colors(source, &source->depth))
        return false;
    source->rereadable =
        source->total >= 0 && source->color.count >= 0 && source->coded_color.count >= 0;
    if (options->frames.end && options->frames.end < end)
        end = options->frames.end;
    source->count = end > options->frames.first ? end - options->frames.first : 0;
    return true;
}

static bool join_leader(frame_source *source) {
    const frame_source *leader = source->leader;
    source->depth.files = leader->depth.files;
    source->total = leader->total;
    source->count = leader->count;
    /* Skipping colour frames needs the depth's size and frame rate. */
    return open_colors(source, &source->leader->depth) && follow_leader(source) == READ_FRAME;
}

static bool read_first_frame(frame_source *source) {
    read_result result = skip_frames(source, source->options.frames.first);
    result = source->result = result == READ_FRAME ? read_frame(source) : result;
    if (result != READ_FRAME && interrupted())
        return cli_fail("interrupted before the first frame");
    if (result == READ_END)
        return cli_fail("%s: has %" PRId64 " frame%s, so --frames selects none; the first is 0",
                        input_name(source->options.depth.items[0]), source->next_number,
                        plural(source->next_number));
    if (result == READ_FRAME && source->options.view.number && !source->leader &&
        source->depth.reader.format != &stream_format)
        return cli_usage("%s: is no terrace stream, so it has no view %d; leave out --view",
                         source->frame.path, source->options.view.number);
    source->first_info = source->frame.info;
    source->view_count = stream_view_count(&source->depth.reader);
    source->first_peak = source->frame.peak;
    return source->frame_waiting = result == READ_FRAME;
}

frame_source *source_open_view(frame_source *leader, const source_options *options) {
    frame_source *source = calloc(1, sizeof *source);
    if (!source) {
        cli_out_of_memory();
        return NULL;
    }
    source->options = *options;
    source->leader = leader;
    source->run_left = INT64_MAX;
    source->describer.options = &source->options;
    if ((leader ? join_leader(source) : open_inputs(source)) && read_first_frame(source))
        return source;
    source_close(source);
    return NULL;
}

frame_source *source_open(const source_options *options) {
    return source_open_view(NULL, options);
}

static void free_frame(source_frame *frame) {
    image_free(&frame->depth);
    image_free(&frame->stored);
    image_free(&frame->color);
    image_free(&frame->coded_color);
    trc_buffer_free(&frame->metadata);
}

void source_close(frame_source *source) {
    if (!source)
        return;
    workers_stop(source->ahead);
    if (source->leader)
        trc_buffer_free(&source->depth.reader.metadata);
    else
        sequence_close(&source->depth);
    color_track_close(&source->color);
    color_track_close(&source->coded_color);
    free_frame(&source->frame);
    free_frame(&source->handed_out);
    free(source);
}

const terrace_stream_info *source_info(const frame_source *source) {
    return &source->first_info;
}

int source_view_count(const frame_source *source) {
    return source->view_count;
}

const terrace_stream_info *source_color_info(const frame_source *source) {
    return &source->color.frames.reader.info;
}

double source_peak(const frame_source *source) {
    return source->first_peak;
}

int64_t source_count(const frame_source *source) {
    return source->count;
}

int64_t source_total(const frame_source *source) {
    return source->total > 0 ? source->total : 0;
}

bool source_is_cut_short(const frame_source *source, int64_t frames_done) {
    return interrupted() && (!source->count || frames_done < source->count);
}

bool source_is_live(const frame_source *source) {
    return !source->count && sequence_is_at_pipe(&source->depth);
}

/* ---- Reading in turn, or a frame ahead on another thread ---- */

static void read_next(void *context, int worker, void *job) {
    (void)worker, (void)job;
    frame_source *source = context;
    source->result = read_frame(source);
}

static bool can_read_ahead(frame_source *source) {
    /* Later views are taken from the reader, which must stay at the frame that was handed out. */
    if (source->options.view.later && source->view_count > 1)
        return false;
    if (!source->options.read_ahead || !source->rereadable || source->count < 2 ||
        source->run_left < 1 || image_pixels(&source->frame.depth) < MIN_PIXELS_AHEAD)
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
    result = result == READ_FRAME ? skip_frames(source, count) : result;
    return result == READ_FAILED && interrupted() ? READ_END : result;
}

static frame_source *reopen(const frame_source *source, const source_options *options) {
    bool was_muted = cli_mute(true);
    frame_source *again = source_open(options);
    cli_mute(was_muted);
    if (again && again->count == source->count)
        return again;
    source_close(again); /* the files changed in between */
    return NULL;
}

frame_source *source_reopen(const frame_source *source) {
    return source->rereadable ? reopen(source, &source->options) : NULL;
}

frame_source *source_reopen_depth(const frame_source *source) {
    source_options options = source->options;
    options.color.count = options.coded_color.count = 0;
    options.inner_color = INNER_COLOR_UNUSED;
    return source->total >= 0 ? reopen(source, &options) : NULL;
}
