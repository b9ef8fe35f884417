/* The library's reader over an input, with its failures and warnings as messages. */
#include "tools/io/packets.h"

#include "tools/runtime/interrupt.h"
#include "tools/runtime/message.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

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
    ssize_t count =
        interrupted() ? 0 : pread(input->descriptor, data, size, input->position + offset);
    if (count < 0)
        input_fail(input, "cannot read: %s", strerror(errno));
    return count;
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

static bool start(packet_reader *packets) {
    if (packets->reader)
        return true;
    io_input *input = packets->input;
    terrace_source source = {.read = is_pipe(input) ? read_pipe : read_file,
                             .context = input,
                             .size = input->size - input->position,
                             .sequential = is_pipe(input)};
    terrace_reader_options options = {.limits = packets->limits,
                                      .threads = packets->threads,
                                      .packets_only = packets->packets_only,
                                      .view = packets->view.number,
                                      .later_views = packets->view.later};
    terrace_error error;
    return !packets_fatal(
        packets, terrace_reader_create(&source, &options, &packets->reader, &error), &error);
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
        if (status)
            return frame_if(fail_without_packets(packets->input, status, item->size, &error));
        if (item->kind != TERRACE_ITEM_IGNORED)
            break;
        if (!packets->ignored_bytes)
            cli_warn("%s: ignoring packets that come twice or late, such as frame %" PRId64,
                     packets->input->name, item->number);
        packets->ignored_bytes += item->size;
    }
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

bool packets_seek(packet_reader *packets, int64_t number) {
    terrace_error error;
    return start(packets) &&
           !packets_fatal(packets, terrace_reader_seek(packets->reader, number, &error), &error);
}

read_result packets_pass(packet_reader *packets, int64_t number, terrace_packet_info *info) {
    if (!start(packets))
        return READ_FAILED;
    stream_packet item;
    if (!is_pipe(packets->input)) {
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
    if (result == READ_FRAME && item.kind == TERRACE_ITEM_FRAME)
        *info = item.info;
    return result;
}

void packets_free(packet_reader *packets) {
    terrace_reader_destroy(packets->reader);
    packets->reader = NULL;
}

void packets_report(const packet_reader *packets, const stream_packet *gap) {
    cli_fail("%s: skipped %" PRId64 " damaged bytes at offset %" PRId64 ": %s",
             packets->input->name, gap->size, gap->offset, gap->cause.message);
}
