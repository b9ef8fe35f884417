/* What a file says besides its samples, such as a PFM's scale or a GeoTIFF's position. The record
 * travels as a frame's metadata, so that the same format can be written again with it.
 *
 * An ordinary file has an empty record. Any other is the bytes "TF", a version of 1, and entries.
 * An entry is a 16-bit key, a 32-bit size and that many bytes; numbers are little-endian. Unknown
 * keys are skipped. A record from a stream is untrusted, so whoever uses a value checks it. */
#ifndef IO_FILE_METADATA_H
#define IO_FILE_METADATA_H

#include "common/buffer.h"

typedef enum {
    METADATA_PFM_SCALE = 1, /* text: the header's word */
    METADATA_RAW_FORMAT,    /* text: the pixel format's name */
    METADATA_PACKING,       /* one byte: a depth_packing */
    METADATA_NPY_AXES,      /* one byte: a bit for each axis of (N, 1, H, W, 1) that is there */
    METADATA_Y4M_TAGS,      /* text: the header's words for interlacing and aspect ratio */
    METADATA_EXR_CHANNEL,   /* one byte, 1 for half floats, then the channel's name */
    METADATA_EXR_WINDOWS,   /* six 32-bit numbers: the data's origin and the display window */
    METADATA_PNG_CHUNKS,    /* ancillary chunks, each a 32-bit size, its name and its data */
    METADATA_FIRST_TIFF_TAG = 254 /* from here on a TIFF tag: its 16-bit type, then its values */
} metadata_key;

/* Bytes that belong to someone else. All zeros is none. */
typedef struct {
    const uint8_t *data;
    size_t size;
} byte_span;

static inline byte_span metadata_of(const trc_buffer *record) {
    return (byte_span){record->data, record->size};
}

/* These two leave a lack of memory in record->failed. */
void metadata_add(trc_buffer *record, unsigned key, const void *value, size_t size);
void metadata_copy(trc_buffer *record, byte_span from);

/* The key's first value. Its data is NULL if there is none, or if the bytes are no record. */
byte_span metadata_find(byte_span record, unsigned key);

/* Whether the key has a value of printable ASCII that fits, with a closing NUL, in `size` bytes. */
bool metadata_find_text(byte_span record, unsigned key, char *text, size_t size);

/* The key's value if that is one byte, else 0. */
int metadata_find_byte(byte_span record, unsigned key);

#endif
