/* Codes one contour by following it from corner to corner, with a network's probabilities. */
#ifndef TRC_CONTOURS_WALK_H
#define TRC_CONTOURS_WALK_H

#include "common/contours/cells.h"
#include "common/entropy/coder.h"
#include "common/network/network.h"

/* A walk network gives the log-odds of each bin at a corner: is there a crack straight on (output
 * 0), in the same turn (1 and 2, by the first bin), and in the other turn (3 to 6, by both)? */
enum { TRC_WALK_INPUTS = 256, TRC_WALK_BINS = 7 };
/* A contour that is predicted from another view runs a pixel or so off its prediction. So that
 * network has further inputs, from a wider window. */
enum { TRC_WARPED_WALK_INPUTS = 352 };

/* The hook for training: `see` is called on each run of a walk or start network. `used` is the set
 * of outputs that took part in coding, and `ones` the set of those whose event happened. */
typedef struct {
    void (*see)(void *self, const trc_network *network, const int16_t *inputs, unsigned used,
                unsigned ones);
    void *self;
} trc_contour_observer;

/* What all the contours of one message share. */
typedef struct {
    trc_coder *coder;
    const trc_corners *corners;
    trc_cells *cells;
    const trc_network *walk_network, *start_network;
    trc_contour_observer observer;
    bool outline;          /* of a hole mask, rather than a region map */
    bool predicted;        /* the message has a prediction */
    const uint8_t *warped; /* that prediction if it is a region map from another view, else NULL */
} trc_trace_job;

typedef struct trc_walker trc_walker;

/* For grids with this stride. Free it with free. */
trc_walker *trc_walker_create(const trc_corners *corners);

/* Forgets what was learned from the last message. */
void trc_walker_reset(trc_walker *walker);

/* Codes all that is connected to corner (x, y), whose neighbours to the west and north are settled.
 * `inside` is whether the pixel between those two is inside an outline. */
void trc_walk(trc_walker *w, const trc_trace_job *job, int x, int y, bool inside);

#endif
