/* The library's reader over an input, with its failures and warnings as messages. */
#ifndef IO_PACKETS_H
#define IO_PACKETS_H

#include "common/terrace.h"
#include "tools/io/container/container.h"

typedef terrace_item stream_packet;

/* All zeros, with the input filled in, is ready. */
typedef struct {
    io_input *input;
    terrace_limits limits;
    view_choice view;
    int threads;
    bool packets_only;
    bool shares_pipe; /* a container's other tracks may be read too */

    terrace_reader *reader; /* made by the first call */
    int64_t next_number;    /* after the latest item; at the end, the count of frames */
    int64_t ignored_bytes;  /* of packets that came twice or late */

    /* For Matroska, whose packets the reader takes in turn as from a pipe. */
    track_stream *tracks;
    track_position position; /* of the latest frame */
    int64_t last_key;        /* as far as the file's index leads; 0 until that is looked up */
    bool has_last_key, cut_reported;
} packet_reader;

/* Gives READ_FRAME for a frame or a gap, and waits for no byte beyond an intact packet. Input
 * without a single packet fails. */
read_result packets_read(packet_reader *packets, stream_packet *item);

/* The item for another view of the frame that was just read. */
stream_packet packets_view(const packet_reader *packets, int view);

/* How many of that frame's views after the chosen one are read too. */
int packets_later_views(const packet_reader *packets, const stream_packet *frame);

/* The next read starts at this frame. A pipe cannot go back before its latest packet. */
bool packets_seek(packet_reader *packets, int64_t number);

/* Passes over a frame, lost or not, without a word. Only one whose header can be read changes
 * *info. A file's frame is looked up in the index, and is not read. */
read_result packets_pass(packet_reader *packets, int64_t number, terrace_packet_info *info);

void packets_free(packet_reader *packets);

/* Another reader of the same regular file, with nothing open yet. */
packet_reader packets_again(const packet_reader *packets);

/* Reports a gap that has damaged bytes, or that has no frames. */
void packets_report(const packet_reader *packets, const stream_packet *gap);

/* If every later frame would share this status, reports it and returns true. */
bool packets_fatal(const packet_reader *packets, terrace_status status, const terrace_error *error);

#endif
