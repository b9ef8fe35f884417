/* Codes a set of cracks as contours. A scan finds where each connected piece starts (starts.c);
 * the piece is then followed corner by corner (walk.c). Networks give the odds of both. A quick
 * region map shares only the corners, and is coded by counted.c. */
#ifndef TRC_TRACER_H
#define TRC_TRACER_H

#include "common/contours/cells.h"
#include "common/entropy/coder.h"
#include "common/network/network.h"
#include "common/tables/model.h"

enum { TRC_WALK_INPUTS = 256, TRC_START_INPUTS = 240 };

/* A walk network has an output for each question at a corner: is there a crack on (0), again (1 and
 * 2, by the first answer), and the other way (3 to 6, by both)? A start network has one for each
 * corner of a cell: the base-2 logarithm of its odds against there being no start in the cell. */
enum { TRC_WALK_QUESTIONS = 7 };

typedef struct {
    const trc_network *walk, *start;
} trc_contour_model;

extern const trc_network trc_region_walk, trc_region_start, trc_outline_walk, trc_outline_start;

/* Shows a trainer each use of a network, with the outputs that mattered and those that came true as
 * sets of bits. */
typedef struct {
    void (*see)(void *self, const trc_network *network, const int16_t *inputs, unsigned asked,
                unsigned answers);
    void *self;
} trc_contour_observer;

typedef struct trc_walker trc_walker;

typedef struct {
    const trc_model *tables;
    trc_corners corners;
    trc_cells cells;
    trc_walker *walker;
    uint8_t *inside;               /* the row of pixels above the scan: 1 within an outline */
    trc_contour_observer observer; /* all zeros, but in training */

    /* Of the present call: */
    trc_coder *coder;
    trc_contour_model model;
    bool outline, predicted;
} trc_tracer;

/* Free it whether or not this succeeds. */
bool trc_tracer_allocate(trc_tracer *tracer, const trc_model *model, int width, int height);
void trc_tracer_free(trc_tracer *tracer);

/* These write or read as trc_code_region_map and trc_code_hole_mask do. */
void trc_trace_regions(trc_tracer *tracer, trc_coder *coder, uint8_t *cracks, const uint8_t *holes,
                       const uint8_t *predicted, bool counted);
void trc_trace_outline(trc_tracer *tracer, trc_coder *coder, uint8_t *holes,
                       const uint8_t *predicted);

/* Between the tracer's own files: */

void trc_code_starts(trc_tracer *tracer);

trc_walker *trc_walker_create(const trc_corners *corners);
void trc_walker_reset(trc_tracer *tracer);

/* Codes all that is connected to a corner whose west and north are settled. `inside` is whether the
 * pixel between those two is within an outline. */
void trc_walk(trc_tracer *tracer, int x, int y, bool inside);

#endif
