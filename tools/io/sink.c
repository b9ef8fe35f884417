/* Frames out: to one file, or to a file each by a pattern or in a folder. */
#include "tools/io/sink.h"

#include "tools/io/sink_files.h"
#include "tools/runtime/message.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* ---- Writing ---- */

static void release_writer(frame_sink *sink) {
    if (sink->writer.state)
        sink->open_format->release(sink->writer.state);
    sink->writer.state = NULL;
}

/* An incomplete file leaves an older one in place, which ends the run only if it is the last. */
static bool close_file(frame_sink *sink, bool last) {
    io_output *output = &sink->writer.output;
    bool (*finish)(frame_writer *, bool) = sink->writer.state ? sink->open_format->finish : NULL;
    bool finished =
        !finish || finish(&sink->writer, !sink->open_incomplete && !sink->options.ends_early);
    release_writer(sink);
    if (!finished)
        return output_close(output, false);
    if (!sink->open_incomplete)
        return output_close(output, true);
    sink->open_incomplete = false;
    return output_close_incomplete(output) || (!last && !output->failed);
}

/* Leaves the output closed for a stand-in whose file exists: that may hold the frame itself. */
static bool open_next_file(frame_sink *sink, const sink_frame *frame, const file_format *format) {
    io_output *output = &sink->writer.output;
    const char *name = sink_stored_name(sink, frame);
    if (output->file && !strcmp(name, sink->open_name))
        return true;
    if (!close_file(sink, false))
        return false;
    snprintf(sink->open_name, sizeof sink->open_name, "%s", name);
    sink->open_format = format;
    if (!sink_choose_path(sink, frame->number))
        return false;
    if (frame->stand_in && path_exists(sink->path)) {
        if (!sink->files_spared++)
            cli_warn("%s: exists, so it is left as it is and frame %lld is not concealed; so for "
                     "any others",
                     sink->path, (long long)frame->number);
    } else if (!(frame->stand_in || sink_claim_path(sink, frame->number)) ||
               !output_open(output, sink->path, sink->options.force && !frame->stand_in)) {
        return false;
    }
    return !sink->list.file || sink_list_path(sink, frame->tags);
}

/* Frames that share a file are stored as its first one is. */
static bool check_storage(frame_sink *sink, const sink_frame *frame) {
    const io_output *output = &sink->writer.output;
    if (!output->whole_frames) {
        metadata_copy(&sink->open_metadata, frame->metadata);
        return !sink->open_metadata.failed || cli_out_of_memory();
    }
    return !sink->writer.restoring ||
           metadata_same_storage(frame->metadata, metadata_of(&sink->open_metadata)) ||
           cli_fail("%s: frame %lld comes from another file of this name; decode to a %%d pattern "
                    "instead",
                    output->name, (long long)frame->number);
}

static bool write_image(frame_sink *sink, const sink_frame *frame, const packed_image *packed) {
    const file_format *format = sink->open_format;
    const metadata_meaning *lost =
        metadata_difference(frame->metadata, (byte_span){0}, format->name);
    if (lost && !sink->warned)
        cli_warn("%s: %s cannot hold the source's %s; decode to %s to keep it",
                 sink->writer.output.name, format->name, lost->what, lost->format);
    sink->warned |= lost != NULL;
    sink->writer.frame = frame;
    sink->writer.packed = packed ? packed : &sink->packed;
    sink->writer.metadata = frame->metadata;
    sink->writer.restoring = sink_is_restoring(sink, frame, format);
    return check_storage(sink, frame) &&
           (packed || !format->pack || format->pack(frame->image, &sink->packed)) &&
           format->write(&sink->writer, frame->image);
}

/* `packed` is NULL unless the frame comes from the spool. */
static bool write_frame(frame_sink *sink, const sink_frame *frame, const file_format *format,
                        const packed_image *packed) {
    io_output *output = &sink->writer.output;
    if (sink->kind != ONE_FILE && !open_next_file(sink, frame, format))
        return false;
    if (!output->file)
        return true;
    if (!sink->open_format)
        sink->open_format = format;
    bool holds_more = sink->open_format->holds & HOLDS_SEQUENCE;
    if (output->whole_frames && output->part_path && !holds_more) {
        output->whole_frames = 0; /* nothing worth a .part file */
        return cli_usage(
            "%s: a %s file holds one frame, and there are more; write to a pattern such "
            "as out_%%04d.%s or to a folder, or choose one with --frames",
            output->name, sink->open_format->name, path_extension(output->name));
    }
    if (!sink_check_holds(sink, frame->image) || !write_image(sink, frame, packed) ||
        !output_end_frame(output))
        return false;
    sink->open_shape = *frame->image;
    /* Frames that came from one named file go back into one. */
    bool stays_open = sink->kind == ONE_FILE || (sink->open_name[0] && holds_more);
    sink->open_incomplete |= stays_open && sink->after_loss;
    sink->after_loss = false;
    return stays_open || close_file(sink, false);
}

/* After a failure, the frames that were to follow are dropped. */
static bool write_spooled(frame_sink *sink) {
    const spooled_frame *spooled = workers_take(sink->spool);
    if (spooled->good && write_frame(sink, &spooled->frame, spooled->format, &spooled->packed))
        return true;
    workers_stop(sink->spool);
    sink->spool = NULL;
    return false;
}

bool sink_flush(frame_sink *sink) {
    while (sink->spool && !workers_are_empty(sink->spool))
        if (!write_spooled(sink))
            return false;
    return true;
}

bool sink_put(frame_sink *sink, sink_frame frame) {
    const file_format *format = sink_frame_format(sink, &frame);
    if (!sink_repack(sink, format, &frame))
        return false;
    if (sink->kind != ONE_FILE)
        frame.position = (track_position){0};
    bool spools = sink->options.threads > 1 && sink->kind != ONE_FILE && format->pack &&
                  frame.image->type != TERRACE_F32;
    if (spools && !sink->spool)
        sink->spool = spool_start(sink->options.threads);
    if (!spools || !sink->spool)
        return sink_flush(sink) && write_frame(sink, &frame, format, NULL);
    return spool_add(sink->spool, format, &frame) &&
           (!workers_are_full(sink->spool) || write_spooled(sink));
}

bool sink_write(frame_sink *sink, const io_image *image, int64_t number,
                const terrace_frame_tags *tags) {
    return sink_put(sink, (sink_frame){.image = image, .number = number, .tags = tags});
}

bool sink_mark_loss(frame_sink *sink) {
    bool done = sink_flush(sink);
    sink->after_loss = sink->any_loss = true;
    sink->open_incomplete = sink->writer.output.file;
    return done;
}

/* ---- Opening and closing ---- */

static bool start(frame_sink *sink) {
    const sink_options *options = &sink->options;
    if (!options->path)
        return cli_usage("no output; give -o OUT");
    sink->writer.options = options;
    const char *path = options->path;
    bool folder = path_is_folder(path) || !*path_name(path);
    if (!folder && pattern_parse(&sink->pattern, path))
        sink->kind = BY_PATTERN;
    else if (folder || (options->keep_names && strcmp(path, "-") != 0 && !format_of_path(path)))
        sink->kind = IN_FOLDER;
    if (options->keep_names && sink->kind != IN_FOLDER)
        return cli_usage("%s: --keep-names writes into a folder; give -o FOLDER/", options->path);
    if (options->list && sink->kind == ONE_FILE)
        return cli_usage("%s: --list needs a file for each frame; write to a pattern or a folder",
                         options->path);
    if (!sink_choose_format(sink))
        return false;
    sink->open_format = sink->format;
    if (sink->kind == ONE_FILE)
        return output_open(&sink->writer.output, options->path, options->force);
    return !options->list || ((sink->kind != IN_FOLDER || output_make_folder(options->path)) &&
                              output_open(&sink->list, options->list, options->force));
}

frame_sink *sink_open(const sink_options *options) {
    frame_sink *sink = calloc(1, sizeof *sink);
    if (!sink) {
        cli_out_of_memory();
        return NULL;
    }
    sink->options = *options;
    if (start(sink))
        return sink;
    sink_close(sink, false);
    return NULL;
}

void sink_set_rate(frame_sink *sink, uint32_t numerator, uint32_t denominator) {
    sink->options.fps_numerator = numerator;
    sink->options.fps_denominator = denominator;
}

int64_t sink_files_spared(const frame_sink *sink) {
    return sink->files_spared;
}

const char *sink_layout(const frame_sink *sink) {
    return sink->writer.layout;
}

bool sink_close(frame_sink *sink, bool done) {
    if (!sink)
        return false;
    done = sink_flush(sink) && done;
    workers_stop(sink->spool);
    packed_image_free(&sink->packed);
    if (!done)
        release_writer(sink);
    done = done ? close_file(sink, true) : output_close(&sink->writer.output, false);
    done = done && sink->any_loss ? output_close_incomplete(&sink->list)
                                  : output_close(&sink->list, done);
    trc_buffer_free(&sink->open_metadata);
    image_free(&sink->repacked);
    image_free(&sink->writer.scratch);
    tdestroy(sink->names, free);
    free(sink);
    return done;
}

bool sink_close_incomplete(frame_sink *sink) {
    return sink && sink_close(sink, sink_mark_loss(sink));
}
