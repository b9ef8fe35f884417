/* Approximate holes: a copy of the caller's frame whose hole mask is cheaper to code. The copy is
 * then coded as any frame is, so the format and the decoder know nothing of it. */
#ifndef TRC_APPROXIMATE_HOLES_H
#define TRC_APPROXIMATE_HOLES_H

#include "encoder/distortion.h"
#include "encoder/hole_search.h"
#include "encoder/tools.h"

/* All zeros is ready for use. */
typedef struct {
    bool made;           /* of the frame in hand; its owner clears this between frames */
    terrace_image image; /* the changed depth, with the caller's colour */
    size_t new_holes;    /* pixels that were valid */
    uint8_t *rows, *original_holes;
} trc_approximation;

typedef struct {
    const terrace_format *format;
    const terrace_image *image;
    const trc_plane *plane;  /* that image as imported, with its markers as holes */
    const uint8_t *previous; /* the decoder's last mask, or NULL in a key frame */
    double share;            /* of the pixels, that may change */
    bool exact;              /* its samples will be coded without loss */
} trc_approximation_job;

void trc_approximation_free(trc_approximation *approximation);

terrace_status trc_approximate_holes(trc_approximation *approximation, trc_hole_search *search,
                                     trc_pool *pool, const trc_approximation_job *job);

/* Measures a coding of the copy, but for the pixels that were filled. */
terrace_status trc_measure_unfilled(const trc_approximation *approximation, trc_tools *tools,
                                    const trc_markers *markers, const trc_picture *decoded,
                                    trc_errors *errors);

#endif
