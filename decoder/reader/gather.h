/* A scan's packets gathered into frames, with the views that a reader wants of each. */
#ifndef TRC_READER_GATHER_H
#define TRC_READER_GATHER_H

#include "decoder/reader/scanner.h"

typedef struct {
    int64_t offset;
    const uint8_t *data; /* valid until the next frame is gathered */
    terrace_packet_info info;
} trc_view_packet;

typedef struct {
    terrace_item_kind kind; /* never a gap */
    int64_t number;         /* at the end, the count of frames */
    int64_t offset, size;   /* of its first packet */
    trc_damage damage;      /* before it and among its wanted views */

    /* Frames only. */
    bool key;
    int view_count, wanted; /* the views that it has, and how many of the first are read */
    uint32_t present;       /* bit v: view v is wanted, and its packet is intact */
    trc_view_packet *views; /* has `wanted` entries */
} trc_gathered;

/* All zeros, with the first two filled in, is ready. */
typedef struct {
    trc_scanner scanner;
    int wanted; /* views from the first on */

    trc_found found;
    bool found_waits; /* it ended the frame before, and has not been taken itself */
    trc_gathered frame;
    bool unfinished;  /* `frame` may get more of its wanted views */
    int last_view;    /* the latest of `frame` that came, wanted or not */
    trc_buffer views; /* of trc_view_packet */
    trc_buffer bytes; /* copies of the packets, where the window would not keep them all */
    size_t metadata_at[TERRACE_MAX_VIEWS]; /* in each of those packets */
} trc_gatherer;

/* Gives the next frame, an ignored packet or the end. A frame is given as soon as its last wanted
 * view has come. After a failure it can be called again. */
terrace_status trc_gather(trc_gatherer *gatherer, trc_window *window, trc_gathered *gathered,
                          terrace_error *error);

/* Goes on from where this scanner stands. */
void trc_gather_from(trc_gatherer *gatherer, const trc_scanner *scanner);
void trc_gatherer_free(trc_gatherer *gatherer);

#endif
