/* The packets in a source's bytes, found again after damage and numbered.
 *
 * A packet is "in step" if its header has the next view or number or starts a stream, and so does
 * the header at its end. Such a packet keeps its frame's place whatever its checksum. So a scan
 * that skips those checksums, as the index does, numbers every frame as one that checks them all.
 */
#ifndef TRC_READER_SCANNER_H
#define TRC_READER_SCANNER_H

#include "decoder/reader/numbering.h"
#include "decoder/reader/window.h"

/* What a scan needs of a header. */
typedef struct {
    int64_t offset;
    size_t size; /* of the packet; 0 if no header is there */
    trc_place place;
    bool key, has_timestamp;
    int64_t timestamp;
} trc_outline;

/* Bytes that were no intact packet. */
typedef struct {
    int64_t offset, size;
    terrace_status status; /* of the first of them */
    terrace_error cause;
    int64_t claimed;  /* the size that the first of them give for their packet, or 0 */
    int64_t unplaced; /* how many of the last of them belong to no packet in step */
    bool cut_packet;  /* those start as a packet does */
} trc_damage;

/* All zeros, with max_pixels filled in, is at the start of a source. */
typedef struct {
    int64_t max_pixels;
    int64_t offset;
    trc_numbering numbering;
    bool has_packets;
    uint64_t wasted;   /* bytes checked in vain */
    trc_damage damage; /* since the last packet */
    trc_outline ahead; /* the latest header that was read without its checksum */
} trc_scanner;

typedef struct {
    terrace_item_kind kind; /* never a gap */
    int64_t number;         /* at the end, the count of frames */
    trc_outline outline;    /* at the end, only its offset */
    uint32_t checksum;
    trc_damage damage; /* just before it */

    /* These are not set by skimming. The bytes are the window's. */
    const uint8_t *data;
    terrace_packet_info info;
} trc_found;

/* Finds the next packet, or the end. With `skim`, large packets in step go unchecked. It fails only
 * as the window does, and can then be called again. */
terrace_status trc_scan(trc_scanner *scanner, trc_window *window, bool skim, trc_found *found,
                        terrace_error *error);

/* The failure for a source that ended, after this damage, without a packet. */
terrace_status trc_fail_without_packets(const trc_damage *damage, terrace_error *error);

/* Describes the packet that a scan found at this offset, from its header alone unless `checked`.
 * `first_view` is as for terrace_probe_view, or NULL. */
terrace_status trc_describe_at(trc_window *window, int64_t offset, bool checked,
                               const terrace_stream_info *first_view, terrace_packet_info *info,
                               terrace_error *error);

#endif
