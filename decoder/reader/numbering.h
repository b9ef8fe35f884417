/* Frame numbers in a whole stream, from those that each of its encoders gave. */
#ifndef TRC_READER_NUMBERING_H
#define TRC_READER_NUMBERING_H

#include <stdbool.h>
#include <stdint.h>

/* How far back a packet may lie and be a repeat or a late one, not the start of another stream. */
enum { TRC_REMEMBERED_FRAMES = 8 };

/* Where a packet says that it belongs. */
typedef struct {
    uint64_t number; /* as its encoder counted */
    int view, view_count;
} trc_place;

/* All zeros is the start of a stream. */
typedef struct {
    int64_t next;    /* the number after the latest frame's */
    int64_t base;    /* the number of the current encoder's frame 0 */
    uint64_t recent; /* bit i: view 0 of the frame i before the latest has come */
    uint32_t checksums[TRC_REMEMBERED_FRAMES]; /* of those packets */
    int view, view_count;                      /* of the latest packet */
} trc_numbering;

/* Whether the latest frame has views to come. */
static inline bool trc_frame_is_open(const trc_numbering *numbering) {
    return numbering->view + 1 < numbering->view_count;
}

/* Whether the arithmetic below has room for a packet with this number of its own. */
bool trc_number_fits(const trc_numbering *numbering, uint64_t own);

/* Whether the packet is one that a link delivered twice, or after its successors. The first packet
 * of frame 0 starts another stream, which may well be a copy, unless it has only just come and its
 * later views have not. */
bool trc_is_stale(const trc_numbering *numbering, trc_place place, uint32_t checksum);

/* Takes the next packet that is not stale, and returns its frame's number. If it starts another
 * stream, `after_loss` says that the one before had a further frame. */
int64_t trc_number_packet(trc_numbering *numbering, trc_place place, uint32_t checksum,
                          bool after_loss);

/* These go on to a known number, which is at least `next`: to just before it, or past its frame. */
void trc_skip_to_frame(trc_numbering *numbering, int64_t number);
void trc_remember_frame(trc_numbering *numbering, int64_t number, uint32_t checksum);

#endif
