/* A packet's framing and header, written and read. docs/format.md describes the bytes. */
#ifndef TRC_PACKET_H
#define TRC_PACKET_H

#include "common/buffer.h"
#include "common/float_map.h"
#include "common/markers.h"

/* How a packet gives its samples. Later versions add tools here. */
typedef enum {
    TRC_CODING_SURFACE, /* regions, a sample grid, then perhaps a residual and corrections */
    TRC_CODING_EXACT,
    TRC_CODING_REPEAT, /* the previous frame again */
    TRC_CODING_RAW,    /* the samples as they are, little-endian */
    TRC_CODING_JOINT,  /* version 2: an exact section that holds the holes too; never predicted */
    TRC_CODING_LABELS, /* version 2: constant regions, in the exact section */
    TRC_CODING_COUNT
} trc_coding;

/* In the order in which they follow the header. */
typedef enum {
    TRC_SECTION_MOTION,
    TRC_SECTION_HOLES,
    TRC_SECTION_FILLS,
    TRC_SECTION_REGIONS,
    TRC_SECTION_SAMPLES,
    TRC_SECTION_RESIDUAL,
    TRC_SECTION_EXACT,
    TRC_SECTION_COUNT
} trc_section;

typedef struct {
    const uint8_t *data;
    size_t size;
} trc_bytes;

static inline trc_bytes trc_bytes_of(const trc_buffer *buffer) {
    return (trc_bytes){buffer->data, buffer->size};
}

typedef struct {
    int model; /* the number of the trained model; a writer takes 0 for 1 */
    bool key;
    uint64_t frame_number;
    int view, later_views; /* the second counts the stream's views after its first */
    trc_coding coding;
    terrace_frame_tags tags;
    bool dropped;
    trc_bytes metadata;
    int annex_padding; /* zero bytes that a writer adds to the annex, as a later release might */

    /* Of key frames. Another frame states just the peak and the no-data markers, when they are new.
     */
    terrace_stream_info stream;
    double peak;
    uint32_t shared; /* of a later view: a bit for each of the camera's numbers, and the peak, that
                        is the first view's */

    /* All packets but the first view's key frames. */
    uint32_t reference; /* trc_packet_mark of the view before, or of the first view's last packet */
    bool predicted;     /* whether the tools see a prediction */
    int base; /* how many views before this one it is made from; 0 is its own last frame */

    /* Mapped sample types only. */
    bool floats;
    trc_float_map map;

    trc_markers markers; /* samples that valid pixels avoid; they need version 2 */
    int32_t fill;        /* of every hole, if the fills section is absent */

    int slice_bits; /* a sliced section has 2^this slices; 0 if none is */
    bool sliced_holes, sliced_surface, sliced_exact;
    bool mixed_fills, corrected; /* the fills section, and a surface's exact section, are there */
    bool sparse_residual;        /* that exact section holds a sparse residual */
    trc_bytes sections[TRC_SECTION_COUNT];
} trc_packet;

static inline int trc_packet_slices(const trc_packet *packet, bool sliced) {
    return sliced ? 1 << packet->slice_bits : 1;
}

/* For a later view's key packet. A writer notes what it shares with the first view; a reader takes
 * that, the format and the frame rate, and learns whether the result is possible. */
void trc_packet_share_stream(trc_packet *packet, const terrace_stream_info *first,
                             double first_peak);
bool trc_packet_inherit_stream(trc_packet *packet, const terrace_stream_info *first,
                               double first_peak);

/* The bytes that trc_packet_write would append. It reads only the sections' sizes. */
size_t trc_packet_size(const trc_packet *packet);
void trc_packet_write(const trc_packet *packet, trc_buffer *out);

/* As terrace_probe; the sections point into data. */
terrace_status trc_packet_read(const uint8_t *data, size_t size, trc_packet *packet,
                               terrace_packet_info *info, terrace_error *error);

/* As terrace_probe, from a packet's first `size` bytes and without its checksum, so what it gives
 * may be wrong. On TERRACE_ERROR_TRUNCATED the bytes end inside the length. A header that runs past
 * them counts as damaged. info->metadata is NULL. */
terrace_status trc_packet_peek(const uint8_t *data, size_t size, terrace_packet_info *info);

/* What the next packet quotes to name this whole one as its reference. */
uint32_t trc_packet_mark(const uint8_t *data, size_t size);

/* Rewrites the checksum of the packet that starts at data, if all of it is there, and returns its
 * size or else 0. Fuzzers use it to reach past the checksum. */
size_t trc_packet_seal(uint8_t *data, size_t size);

#endif
