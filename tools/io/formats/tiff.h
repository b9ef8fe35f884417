/* What the parts of the TIFF format share. */
#ifndef IO_FORMATS_TIFF_H
#define IO_FORMATS_TIFF_H

#include "tools/io/samples.h"

#include <tiffio.h>

/* ---- tiff.c ---- */

/* Opens a copy of the descriptor. tiff_error is the first failure on this thread since then. */
TIFF *tiff_open(int descriptor, const char *mode);
const char *tiff_error(void);

/* ---- tiff_entries.c: a page's tags as they stand in the file. libtiff cuts a volume's list of
 * strips to one slice, and how it gives private tags depends on its version. ---- */

typedef struct {
    TIFFDataType type;
    uint64_t count;  /* 0 if the page has no such tag */
    uint64_t offset; /* of the values */
} tiff_entry;

/* `entries` is what tiff_entries_read gave for the current page. */
bool tiff_entries_read(TIFF *file, trc_buffer *entries);
tiff_entry tiff_entry_find(TIFF *file, const trc_buffer *entries, unsigned tag);

/* Reads `count` values from the index `first` on, and makes them little-endian. */
bool tiff_entry_values(TIFF *file, tiff_entry entry, uint64_t first, size_t count, void *values);
bool tiff_entry_integer(TIFF *file, tiff_entry entry, uint64_t index, uint64_t *value);

/* ---- tiff_tags.c ---- */

/* The number of frames that the page's description states, or 0. *follow says whether they are
 * stored one after another from this page's samples on, without pages of their own. */
int64_t tiff_described_frames(TIFF *file, const io_image *shape, bool *follow);

/* Takes the current page's metadata and no-data value. `alone` says that the page is all that the
 * file holds. */
void tiff_tags_read(frame_reader *reader, const io_image *shape, bool alone);
bool tiff_tags_write(TIFF *file, byte_span metadata);

/* ---- tiff_read.c ---- */

/* How a page stores its samples. A strip is a block as wide as the image. */
typedef struct {
    stored_type stored;
    terrace_sample_type type;
    uint32_t width, height, depth; /* the last is a volume's slices, else 1 */
    uint32_t block_width, block_height, block_depth;
    int channels;
    bool tiled, planar, compressed;
} tiff_layout;

typedef struct {
    TIFF *file;
    tiff_layout layout; /* of the current page, as is all down to the slab */
    trc_buffer entries, metadata;
    int64_t frames, next_frame;
    bool contiguous;  /* its frames are uncompressed samples that follow one another */
    double hole;      /* what the blocks that it leaves out hold */
    int64_t slab_end; /* the frame after those in `slab`, or 0 */
    io_image slab;    /* the slices that one layer of a volume's tiles holds, one below another */
    trc_buffer compressed;
    int64_t described_frames; /* by the first page */
    bool large;               /* too large for 32-bit offsets, once uncompressed */
} tiff_reader;

read_result tiff_read(frame_reader *reader, io_image *image, bool skip);
void tiff_close(frame_reader *reader);

/* ---- tiff_blocks.c ---- */

/* Reads the current page's next frame into an image of its shape. */
bool tiff_read_samples(frame_reader *reader, io_image *image);

/* Fails if that frame lies beyond the file, so that a false count is not counted through. */
bool tiff_frame_exists(frame_reader *reader);
bool tiff_fail(io_input *input);

#endif
