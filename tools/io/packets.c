/* The library's reader over an input, with its failures and warnings as messages. */
#include "tools/io/packets.h"

#include "tools/runtime/interrupt.h"
#include "tools/runtime/message.h"

#include <inttypes.h>
#include <stdio.h>

/* Reading on through this many frames of a container is as quick as seeking in it. */
enum { MIN_JUMP = 256 };

static bool is_pipe(const io_input *input) {
    return input->size <= 0;
}

static ptrdiff_t read_pipe(void *context, void *data, size_t size, int64_t offset) {
    (void)offset;
    io_input *input = context;
    size_t count = input_some(input, data, size);
    return input->failed ? -1 : (ptrdiff_t)count;
}

/* The stream starts at the input's position, which stays where it is. */
static ptrdiff_t read_file(void *context, void *data, size_t size, int64_t offset) {
    io_input *input = context;
    size_t count = input_at(input, data, size, offset);
    return input->failed ? -1 : (ptrdiff_t)count;
}

bool packets_fatal(const packet_reader *packets, terrace_status status,
                   const terrace_error *error) {
    if (status == TERRACE_ERROR_READ) /* which the read function has reported */
        return true;
    if (status != TERRACE_ERROR_LIMIT && status != TERRACE_ERROR_MEMORY &&
        status != TERRACE_ERROR_ARGUMENT)
        return false;
    cli_fail("%s: %s%s", packets->input->name, error->message,
             status == TERRACE_ERROR_LIMIT ? "; --max-side and --max-pixels raise the limits" : "");
    return true;
}

static bool create_reader(packet_reader *packets) {
    io_input *input = packets->input;
    terrace_source source = {.read = is_pipe(input) ? read_pipe : read_file,
                             .context = input,
                             .size = input->size - input->position,
                             .sequential = is_pipe(input)};
    if (packets->tracks)
        source = (terrace_source){
            .read = track_stream_read, .context = packets->tracks, .sequential = true};
    terrace_reader_options options = {.limits = packets->limits,
                                      .threads = packets->threads,
                                      .packets_only = packets->packets_only,
                                      .view = packets->view.number,
                                      .later_views = packets->view.later};
    terrace_error error;
    return !packets_fatal(
        packets, terrace_reader_create(&source, &options, &packets->reader, &error), &error);
}

static bool start(packet_reader *packets) {
    if (packets->reader)
        return true;
    io_input *input = packets->input;
    if (input_is_matroska(input) &&
        !(packets->tracks = track_stream_open(input, packets->view.track)))
        return false;
    if (!packets->shares_pipe)
        input_forget_start(input);
    return create_reader(packets);
}

/* A container that is cut between two packets leaves no trace in the stream, so it gets a gap of no
 * frames and no bytes. */
static void follow_container(packet_reader *packets, stream_packet *item) {
    const char *fault = track_stream_fault(packets->tracks);
    if (item->kind == TERRACE_ITEM_FRAME) {
        packets->position = track_stream_position(packets->tracks, item->offset);
        packets->position.view = packets->view.number;
    } else if (item->kind == TERRACE_ITEM_END && fault && !packets->cut_reported) {
        *item = (stream_packet){TERRACE_ITEM_GAP, item->number, .offset = item->offset,
                                .status = TERRACE_ERROR_TRUNCATED};
        snprintf(item->cause.message, sizeof item->cause.message, "%s", fault);
        packets->cut_reported = true;
    }
}

static bool fail_without_packets(io_input *input, terrace_status status, int64_t size,
                                 const terrace_error *cause) {
    if (!size)
        return input_fail(input, "is empty, not a terrace stream");
    if (status == TERRACE_ERROR_NOT_A_STREAM)
        return input_fail(input, "is not a terrace stream, or is damaged throughout; 'terrace "
                                 "encode' makes one from depth images");
    return input_fail(input, "has no whole frame: %s", cause->message);
}

read_result packets_read(packet_reader *packets, stream_packet *item) {
    if (!start(packets))
        return READ_FAILED;
    for (;;) {
        terrace_error error;
        terrace_status status = terrace_reader_next(packets->reader, item, &error);
        if (packets_fatal(packets, status, &error))
            return READ_FAILED;
        /* After Ctrl-C, the rest of a packet was still on its way. */
        if (interrupted() && (status || item->kind == TERRACE_ITEM_GAP))
            return READ_END;
        if (status && packets->tracks && !item->size)
            return frame_if(input_fail(packets->input, "has no whole frame"));
        if (status)
            return frame_if(fail_without_packets(packets->input, status, item->size, &error));
        if (item->kind != TERRACE_ITEM_IGNORED)
            break;
        if (!packets->ignored_bytes)
            cli_warn("%s: ignoring packets that come twice or late, such as frame %" PRId64,
                     packets->input->name, item->number);
        packets->ignored_bytes += item->size;
    }
    if (packets->tracks)
        follow_container(packets, item);
    packets->next_number = item->number + item->count;
    return item->kind == TERRACE_ITEM_END ? READ_END : READ_FRAME;
}

stream_packet packets_view(const packet_reader *packets, int view) {
    stream_packet item = {TERRACE_ITEM_GAP, .status = TERRACE_ERROR_MISSING_REFERENCE};
    terrace_reader_view(packets->reader, view, &item, &item.cause);
    return item;
}

int packets_later_views(const packet_reader *packets, const stream_packet *frame) {
    int count = frame->info.view_count - 1 - packets->view.number;
    return count < packets->view.later ? count : packets->view.later;
}

/* Opens the container's tracks again, at the last key frame up to this one that its index has. */
static int64_t find_key(const packet_reader *packets, int64_t number, track_stream **tracks) {
    *tracks = track_stream_open(packets->input, packets->view.track);
    return *tracks ? track_stream_seek(*tracks, number) : 0;
}

/* A new reader takes the stream for one that starts at the key frame. */
static bool jump(packet_reader *packets, int64_t number) {
    if (!packets->tracks || is_pipe(packets->input) || number - packets->next_number < MIN_JUMP)
        return true;
    track_stream *tracks;
    int64_t key = find_key(packets, number, &tracks);
    if (key <= packets->next_number) {
        track_stream_close(tracks);
        return tracks;
    }
    packets_free(packets);
    packets->tracks = tracks;
    packets->next_number = key;
    return create_reader(packets);
}

/* Whether a container's index shows that it has this frame. */
static bool is_indexed(packet_reader *packets, int64_t number) {
    if (is_pipe(packets->input) || number < MIN_JUMP)
        return false;
    if (!packets->has_last_key) {
        track_stream *tracks;
        packets->last_key = find_key(packets, INT64_MAX, &tracks);
        packets->has_last_key = true;
        track_stream_close(tracks);
    }
    return number < packets->last_key;
}

bool packets_seek(packet_reader *packets, int64_t number) {
    terrace_error error;
    return start(packets) && jump(packets, number) &&
           !packets_fatal(packets, terrace_reader_seek(packets->reader, number, &error), &error);
}

read_result packets_pass(packet_reader *packets, int64_t number, terrace_packet_info *info) {
    if (!start(packets))
        return READ_FAILED;
    if (packets->tracks && is_indexed(packets, number))
        return READ_FRAME;
    stream_packet item;
    if (!packets->tracks && !is_pipe(packets->input)) {
        terrace_error error;
        terrace_status status =
            terrace_reader_describe(packets->reader, number, false, &item.info, &error);
        if (!status)
            *info = item.info;
        /* Past the end, the reading below tells an ending from input that is no stream. */
        if (status != TERRACE_ERROR_ARGUMENT)
            return frame_if(!packets_fatal(packets, status, &error));
    }
    read_result result = packets_seek(packets, number) ? packets_read(packets, &item) : READ_FAILED;
    if (result == READ_FRAME && packets->cut_reported)
        return frame_if(input_fail(packets->input, "%s", item.cause.message));
    if (result == READ_FRAME && item.kind == TERRACE_ITEM_FRAME)
        *info = item.info;
    return result;
}

void packets_free(packet_reader *packets) {
    terrace_reader_destroy(packets->reader);
    packets->reader = NULL;
    track_stream_close(packets->tracks);
    packets->tracks = NULL;
}

packet_reader packets_again(const packet_reader *packets) {
    packet_reader again = *packets;
    again.reader = NULL;
    again.tracks = NULL;
    again.next_number = 0;
    return again;
}

void packets_report(const packet_reader *packets, const stream_packet *gap) {
    if (!gap->size)
        cli_fail("%s: %s", packets->input->name, gap->cause.message);
    else
        cli_fail("%s: skipped %" PRId64 " damaged bytes at offset %" PRId64 ": %s",
                 packets->input->name, gap->size, gap->offset, gap->cause.message);
}
