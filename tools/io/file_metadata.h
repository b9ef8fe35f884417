/* What a file says besides its samples, such as a PFM's scale or a GeoTIFF's position. The record
 * travels as a frame's metadata, so that the same format can be written again with it.
 *
 * An ordinary file has an empty record. Any other is the bytes "TF", a version of 1, and entries.
 * An entry is a 16-bit key, a 32-bit size and that many bytes; numbers are little-endian. Unknown
 * keys are skipped. A record from a stream is untrusted, so whoever uses a value checks it. */
#ifndef IO_FILE_METADATA_H
#define IO_FILE_METADATA_H

#include "common/buffer.h"

/* The values are stored in streams. */
typedef enum {
    METADATA_PFM_SCALE = 1, /* text: the header's word, where its size is not 1 */
    METADATA_PACKING,       /* one byte: a depth_packing */
    METADATA_Y4M_TAGS,      /* text: the header's words for interlacing and aspect ratio */
    METADATA_PNG_CHUNKS,    /* ancillary chunks as the file has them, without their checksums */
    METADATA_EXR_CHANNELS,  /* one byte, 1 for half floats; then names, each ending with a NUL */
    METADATA_EXR_WINDOWS,   /* six 32-bit numbers: the data's origin and the display window */

    /* How the file is stored. These are kept only with its name, and used only to restore it. */
    METADATA_PIXEL_FORMAT = 32, /* text: ffmpeg's name */
    METADATA_CHROMA,            /* two 16-bit numbers: the constant U and V */
    METADATA_SAMPLE_TYPE,       /* text: byte order, kind and size, as in ">i4" */
    METADATA_NPY_AXES,          /* one byte: a bit for each axis of (N, 1, H, W, 1) that is there */
    METADATA_PFM_UNIT_SCALE,    /* text: the header's word, where its size is 1 */
    METADATA_BIGTIFF,           /* one byte: 1 if the file needs 64-bit offsets */

    METADATA_FIRST_TIFF_TAG = 254 /* from here on a TIFF tag, with its values */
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

/* Whether two records agree on how their files are stored. */
bool metadata_same_storage(byte_span a, byte_span b);

/* An entry without which the samples would mean something else. */
typedef struct {
    unsigned key;
    const char *format; /* the name of the one that holds it */
    const char *what;   /* for messages */
} metadata_meaning;

/* The first such entry that differs between two records, or NULL. Those of the format named
 * `except` are passed over. */
const metadata_meaning *metadata_difference(byte_span a, byte_span b, const char *except);

#endif
