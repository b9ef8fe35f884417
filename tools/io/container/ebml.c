/* Walks the EBML elements at the start of a Matroska file (RFC 8794 and RFC 9559). */
#include "tools/io/container/ebml.h"

enum { SEGMENT = 0x18538067, TRACKS = 0x1654AE6B, TRACK_ENTRY = 0xAE, CODEC_ID = 0x86 };

typedef struct {
    byte_span content; /* as much of it as is there */
    uint64_t size;     /* as stated, or UINT64_MAX for unknown */
} element;

/* A number's first byte starts with a zero bit for each further byte, and then a marker bit. This
 * returns the marker's value, which *number includes, or 0 if no whole number is there. */
static uint64_t take_number(byte_span *rest, uint64_t *number) {
    size_t length = 1;
    if (!rest->size || !*rest->data)
        return 0;
    while (!(*rest->data & 0x100 >> length))
        length++;
    if (length > rest->size)
        return 0;
    *number = 0;
    for (size_t i = 0; i < length; i++)
        *number = *number << 8 | rest->data[i];
    *rest = (byte_span){rest->data + length, rest->size - length};
    return UINT64_C(1) << 7 * length;
}

/* Moves past the next element that has this ID. */
static bool find(byte_span *rest, uint64_t wanted, element *found) {
    for (uint64_t id, size, marker;
         take_number(rest, &id) && (marker = take_number(rest, &size));) {
        size -= marker;
        found->size = size == marker - 1 ? UINT64_MAX : size;
        size_t present = found->size < rest->size ? (size_t)found->size : rest->size;
        found->content = (byte_span){rest->data, present};
        *rest = (byte_span){rest->data + present, rest->size - present};
        if (id == wanted)
            return true;
    }
    return false;
}

matroska_header matroska_scan(byte_span start) {
    matroska_header header = {0};
    byte_span rest = start;
    element segment, tracks, entry, codec;
    if (!find(&rest, SEGMENT, &segment))
        return header;
    if (segment.size != UINT64_MAX)
        header.end = (segment.content.data - start.data) + (int64_t)segment.size;
    if (!find(&segment.content, TRACKS, &tracks))
        return header;
    while (header.track_count < MAX_TRACKS && find(&tracks.content, TRACK_ENTRY, &entry) &&
           find(&entry.content, CODEC_ID, &codec) && codec.content.size == codec.size)
        header.codec_ids[header.track_count++] = codec.content;
    return header;
}
