/* Packets into images: one at a time, or a file's key-frame groups side by side, ahead of their
 * use. */
#ifndef IO_UNPACK_H
#define IO_UNPACK_H

#include "tools/io/packets.h"

/* A frame's views after the chosen one. Each has its outcome in its item's status, and an image
 * that changes only on success. All zeros is none. */
typedef struct {
    int count;
    struct later_view {
        stream_packet item;
        io_image image;
    } * views;
} later_views;

void later_views_free(later_views *later);

/* Decodes the frame that was just read. The item gets the outcome as its status and cause, and the
 * image changes only on success. Returns false for a failure that every later frame would share,
 * which has been reported. */
bool unpack(const packet_reader *packets, stream_packet *item, io_image *image, later_views *later);

typedef struct unpacker unpacker;

/* Reads the same file by itself, from this key frame to the end of the range. Returns NULL,
 * silently, for lack of threads. */
unpacker *unpacker_start(const packet_reader *packets, const stream_packet *key, frame_range range);
void unpacker_stop(unpacker *ahead); /* takes NULL */

/* As packets_read and then, for a frame, unpack. The image gets other memory. */
read_result unpacker_read(unpacker *ahead, stream_packet *item, track_position *position,
                          io_image *image, later_views *later);

#endif
