/* A label map of planar faces, and the passes that the plane segmenter runs over it. */
#ifndef TRC_SEGMENT_FACES_H
#define TRC_SEGMENT_FACES_H

#include "encoder/segment/components.h"
#include "encoder/segment/fit.h"
#include "encoder/segment/range_image.h"

enum { TRC_FACE_NEIGHBOURS = 8, TRC_LABEL_LANES = 8 };

/* A planar region. Its pixels weigh the inverse of their noise squared, and distances from its
 * plane are multiples of a pixel's noise. */
typedef struct {
    trc_moments moments; /* of the pixels within its tolerance */
    trc_fit plane;
    float expected_sigma;   /* the deviation that its slant predicts */
    float sigma, log_sigma; /* the deviation that it has */
    float tolerance;        /* how far off the plane a pixel may lie */
    bool borrowed;          /* the plane is that of a much larger face */

    /* From trc_faces_measure. */
    uint16_t parent; /* union-find: the face that it merges into, or 0 to drop it */
    uint16_t neighbours[TRC_FACE_NEIGHBOURS]; /* the largest; 0 in unused places */
    int32_t area, perimeter;
    int32_t left, right, top, bottom;
    float likelihood_gain; /* starts at 0 */
} trc_face;

typedef struct {
    trc_range_image range;
    terrace_segment_settings settings; /* with no zeros left in window, seed_quality, zeta, kappa */
    uint64_t random;
    uint16_t *labels;   /* index into faces; 0 is no face */
    uint16_t *snapshot; /* the labels before a round of relabelling, and TRC_LABEL_LANES more */
    trc_face *faces;
    trc_label_state *states;
    int count, capacity; /* faces 1 to count are in use */
} trc_faces;

/* faces.c: what a face is. */

/* Fits the plane, sigma and tolerance to the face's moments. */
void trc_face_update(const trc_faces *map, trc_face *face);
/* Refits every face to those of its pixels that lie on it. */
void trc_faces_refit(trc_faces *map);
/* Measures each face, finds its neighbours, and makes it its own parent. */
void trc_faces_measure(trc_faces *map);
/* Enters a face in a list of the TRC_FACE_NEIGHBOURS largest, if it is one of them. */
void trc_faces_shortlist(const trc_faces *map, uint16_t *list, uint16_t label);
/* The face that a label has been merged into. */
uint16_t trc_face_root(trc_face *faces, uint16_t label);
/* Gives each face's pixels to its root, which may be 0, and closes the gaps in the numbers. */
void trc_faces_apply_merges(trc_faces *map);
/* The cosine of the angle in space between two planes, each seen from the camera's side. */
double trc_planes_cosine(const trc_cloud *cloud, const trc_fit *first, const trc_fit *second);

static inline double trc_cosine(double degrees) {
    return cos(degrees * (M_PI / 180));
}

static inline void trc_face_add(trc_moments *moments, const trc_range_image *range, int x, int y) {
    size_t pixel = (size_t)y * range->width + x;
    float noise = range->noise[pixel];
    trc_moments_add(moments, x, y, range->inverse_depth[pixel], 1 / (noise * noise));
}

/* How far a pixel is from a face's plane, as a multiple of its noise. NaN at a hole. */
static inline float trc_face_distance(const trc_face *face, const trc_range_image *range, int x,
                                      int y) {
    size_t pixel = (size_t)y * range->width + x;
    return fabsf(range->inverse_depth[pixel] - (float)trc_fit_at(&face->plane, x, y)) /
           range->noise[pixel];
}

/* Minus the log likelihood of a pixel at that distance: Gaussian near the plane, with the heavy
 * tails of Student's t. */
static inline float trc_face_energy(const trc_face *face, float distance) {
    const float freedom = 6;
    float deviations = distance / face->sigma;
    return (freedom + 1) / 2 * logf(1 + deviations * deviations / freedom) + face->log_sigma;
}

/* grow.c: the first stage. */

/* Grows new faces over the unlabelled pixels, from seeds of `window` pixels a side. Thin faces have
 * no room for tangent planes, and go by distance alone. */
void trc_grow_faces(trc_faces *map, int window, bool thin);

/* relabel.c: the Bayesian stage. */

typedef enum {
    TRC_RELABEL_UNLABELLED, /* the pixels that have no face */
    TRC_RELABEL_BORDERS,    /* also those on the borders between faces */
    TRC_RELABEL_OUTLIERS    /* also those beyond the tolerance, if a face surrounds them */
} trc_relabelling;

/* In each round a face advances by half a window at most. */
void trc_relabel(trc_faces *map, trc_relabelling scope, int rounds);

/* merge.c: faces that share a plane. */

void trc_merge_coplanar(trc_faces *map);
/* Gives a small face the better known plane of a large one that it lies on, such as a floor seen
 * through a gap. */
void trc_borrow_planes(trc_faces *map);

/* select.c: which faces to have. */

/* Gives up the faces that are too small, or that explain too little for their outline. */
void trc_drop_weak_faces(trc_faces *map);
/* Makes a face of each broad patch that is left between the others, however rough. */
void trc_add_rough_faces(trc_faces *map);

#endif
