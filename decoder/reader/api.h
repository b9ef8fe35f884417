/* The reader's part of the public interface. */
#ifndef TERRACE_READER_API_H
#define TERRACE_READER_API_H

#include "common/terrace.h"

/* ---- Reading streams ---- */

/* A reader finds a stream's packets, numbers its frames through joins, and decodes those that are
 * asked for. docs/reading.md gives the rules for damage, loss and repeats. Unlike other objects, a
 * reader keeps the pointers in its source, which must stay valid until it is destroyed. */
typedef struct terrace_reader terrace_reader;

/* Copies up to `size` bytes from `offset` on, and returns how many: 0 at the end, or a negative
 * number for TERRACE_ERROR_READ. It should wait for one byte only. The arguments are pread's. */
typedef ptrdiff_t (*terrace_read_function)(void *context, void *data, size_t size, int64_t offset);

/* A stream's bytes: `data`, which is read in place, or else what `read` gives. */
typedef struct {
    const uint8_t *data;
    terrace_read_function read;
    void *context;
    int64_t size;    /* not used if sequential */
    bool sequential; /* as a pipe: each read starts where the last one ended */
    uint64_t reserved[4];
} terrace_source;

/* All zeros is the default. */
typedef struct {
    terrace_limits limits;
    int threads;       /* as terrace_decoder_set_threads */
    bool packets_only; /* nothing will be decoded, so no packet is kept for later frames */
    uint64_t reserved[8];
} terrace_reader_options;

/* Reads nothing yet. options may be NULL. On failure *reader is NULL. */
TERRACE_API terrace_status terrace_reader_create(const terrace_source *source,
                                                 const terrace_reader_options *options,
                                                 terrace_reader **reader, terrace_error *error);
TERRACE_API void terrace_reader_destroy(terrace_reader *reader); /* takes NULL */

typedef enum {
    TERRACE_ITEM_END,    /* `number` is the count of frames, and `offset` that of bytes */
    TERRACE_ITEM_FRAME,  /* a frame's packet, whose checksum is right */
    TERRACE_ITEM_GAP,    /* `count` frames without a packet, `size` damaged bytes, or both */
    TERRACE_ITEM_IGNORED /* a packet of the earlier frame `number`, which came twice or late */
} terrace_item_kind;

typedef struct {
    terrace_item_kind kind;
    int64_t number, count; /* the frames that it accounts for, numbered through joins */
    int64_t offset, size;  /* its bytes in the source */

    /* Why a gap is there, or TERRACE_ERROR_MISSING_REFERENCE for a frame that follows a gap in its
     * key-frame group and so will not decode. Otherwise TERRACE_OK. */
    terrace_status status;
    terrace_error cause;

    /* Frames only. info.stream is that of the latest key frame, if status is TERRACE_OK, and
     * number - info.frame_number grows at each join. The bytes are valid until the reader moves. */
    const uint8_t *data;
    terrace_packet_info info;
    uint64_t reserved[4];
} terrace_item;

/* Moves to the next item, and decodes nothing of it. Each frame number comes up once, in order, as
 * a frame or in a gap. Memory does not grow with the stream, and an intact packet is given without
 * waiting for any byte after it.
 *
 * Damage is an item and no failure, unless the source ends without one whole packet: the status is
 * then the first damage's, or TERRACE_ERROR_NOT_A_STREAM, and item->size is the source's. After
 * TERRACE_ERROR_READ the call may be repeated. */
TERRACE_API terrace_status terrace_reader_next(terrace_reader *reader, terrace_item *item,
                                               terrace_error *error);

/* Makes the items go on from this frame, or from the end if there are fewer. A sequential source
 * cannot go back before its latest packet (TERRACE_ERROR_ARGUMENT). Any other is indexed as far as
 * the frame, from the packets' headers, and read from the key frame before it. */
TERRACE_API terrace_status terrace_reader_seek(terrace_reader *reader, int64_t number,
                                               terrace_error *error);

/* Decodes the latest item, which must be a frame, after any earlier frames that it needs. *info is
 * as from terrace_decode. After a failure the reader goes on to other frames. */
TERRACE_API terrace_status terrace_reader_decode(terrace_reader *reader, terrace_packet_info *info,
                                                 terrace_error *error);

/* Seeks to a frame, moves to it and decodes it. A frame in a gap fails with the gap's status, and
 * one past the end with TERRACE_ERROR_ARGUMENT. */
TERRACE_API terrace_status terrace_reader_read(terrace_reader *reader, int64_t number,
                                               terrace_packet_info *info, terrace_error *error);

/* As terrace_decoder_frame, but there is a frame only if the latest item has been decoded. */
TERRACE_API terrace_status terrace_reader_frame(const terrace_reader *reader, void *depth,
                                                size_t depth_stride);

/* The calls below use the index, so they refuse a sequential source (TERRACE_ERROR_ARGUMENT). They
 * do not move the reader. The index takes 32 bytes for a frame, and 16 more for a timestamp. */

/* Indexes the whole source and counts its frames, lost ones included. Fails as terrace_reader_next
 * does if there is no packet. */
TERRACE_API terrace_status terrace_reader_count(terrace_reader *reader, int64_t *count,
                                                terrace_error *error);

/* Makes another reader, at frame 0, that shares the source and the whole index. Each may serve its
 * own thread, if the read function allows that, and they may be destroyed in any order. Once a
 * reader has been counted, several threads may clone it at once. On failure *clone is NULL. */
TERRACE_API terrace_status terrace_reader_clone(terrace_reader *reader, terrace_reader **clone,
                                                terrace_error *error);

/* As terrace_probe of a frame's packet, but with no metadata. Unless `checked`, it reads only the
 * header, which is much quicker and may give damaged values. A frame without a packet fails with
 * TERRACE_ERROR_MISSING_REFERENCE, and one past the end with TERRACE_ERROR_ARGUMENT. */
TERRACE_API terrace_status terrace_reader_describe(terrace_reader *reader, int64_t number,
                                                   bool checked, terrace_packet_info *info,
                                                   terrace_error *error);

/* The number of the last key frame up to this frame, or 0 if there is none. */
TERRACE_API terrace_status terrace_reader_find_key(terrace_reader *reader, int64_t number,
                                                   int64_t *key, terrace_error *error);

/* The number of the intact packet whose timestamp is nearest, the earlier of two as near.
 * Timestamps may be in any order. Fails with TERRACE_ERROR_ARGUMENT if no such packet has one. */
TERRACE_API terrace_status terrace_reader_find_time(terrace_reader *reader, int64_t timestamp,
                                                    int64_t *number, terrace_error *error);

#endif
