/* Chooses the boundaries of a lossy frame: those that save more than they cost. */
#ifndef TRC_BOUNDARIES_H
#define TRC_BOUNDARIES_H

#include "common/plane.h"

/* Working memory for frames of one size. */
typedef struct trc_boundaries trc_boundaries;

trc_boundaries *trc_boundaries_create(int width, int height);
void trc_boundaries_destroy(trc_boundaries *boundaries);

/* Measures a frame's steps. Its arrays must last until its last trial. */
void trc_boundaries_analyse(trc_boundaries *boundaries, const trc_plane *source);

/* Says, after the analysis, how much each pixel's squared error matters; the mean is 1. */
void trc_boundaries_weigh(trc_boundaries *boundaries, const float *weights);

/* Pointers may be NULL. */
typedef struct {
    double step;              /* q of an orthonormal transform; a bit is worth 0.13 q^2 */
    double threshold;         /* about the smallest step in depth that pays for a crack, over q */
    const uint8_t *offered;   /* a segmenter's region map, whose cracks are favoured */
    const uint8_t *predicted; /* the inter prediction's map, as trc_code_region_map will get it */
    int beam;                 /* the search's beam width, up to 16; 0 skips straightening */
} trc_boundary_trial;

/* Writes a legal region map, which depends on the frame and the trial alone. Returns how many
 * cracks it has; the threshold is raised to keep a large frame to about one in eight pixels. */
size_t trc_boundaries_choose(trc_boundaries *boundaries, const trc_boundary_trial *trial,
                             uint8_t *cracks);

#endif
