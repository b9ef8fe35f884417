/* A whole frame inside the codec, and its way from and to the caller's rows. */
#ifndef TRC_PICTURE_H
#define TRC_PICTURE_H

#include "common/float_map.h"
#include "common/markers.h"
#include "common/terrace.h"

/* Owns its arrays. All zeros is a picture that has none yet. */
typedef struct {
    trc_plane plane;
    uint8_t *cracks;
    bool has_cracks; /* if not, the array's content means nothing */

    trc_float_map map; /* if the type is mapped */

    /* A hole's fill is the rank of the value that it returns as. Holes
     * are zeros, markers, non-finite floats, and values that the map does not reach. */
    bool mixed_fills; /* if not, as in most frames, the array is untouched and takes no memory */
    int32_t fill;     /* of every hole, unless they are mixed */
    int32_t *fills;   /* or else of each hole, and 0 elsewhere */
} trc_picture;

/* Allocates the arrays unless the picture has them. On failure it has none. */
bool trc_picture_prepare(trc_picture *picture, const terrace_format *format);
void trc_picture_free(trc_picture *picture);

/* Sets the plane's range, from the format or else from the map. Fails if the map does not suit the
 * type. */
bool trc_picture_set_map(trc_picture *picture, const terrace_format *format,
                         const trc_float_map *map);

/* Reads rows without loss. `markers` may be NULL. Fails on a sample above the format's maximum. */
terrace_status trc_picture_import(trc_picture *picture, const terrace_format *format,
                                  const trc_markers *markers, const terrace_image *image,
                                  int threads, terrace_error *error);
void trc_picture_export(const trc_picture *picture, const terrace_format *format, void *depth,
                        size_t stride, int threads);

/* Takes the fills from the rows that were imported, again after the holes have grown. */
void trc_picture_take_fills(trc_picture *picture, const terrace_format *format,
                            const terrace_image *image);

/* For two pictures with the same holes, whose fills were taken. */
bool trc_picture_fills_match(const trc_picture *a, const trc_picture *b);

/* The fills as a plane of their own, whose holes are the picture's valid pixels. It writes those to
 * `mask`. */
trc_plane trc_picture_fill_plane(const trc_picture *picture, const terrace_format *format,
                                 uint8_t *mask);

/* NULL for no picture. */
static inline const trc_plane *trc_picture_plane(const trc_picture *picture) {
    return picture ? &picture->plane : NULL;
}

/* The region map, or NULL if there is none or no picture. */
static inline const uint8_t *trc_picture_cracks(const trc_picture *picture) {
    return picture && picture->has_cracks ? picture->cracks : NULL;
}

static inline void trc_picture_swap(trc_picture *a, trc_picture *b) {
    trc_picture kept = *a;
    *a = *b;
    *b = kept;
}

/* Integer depth always does; floats may not. */
static inline bool trc_suits_surfaces(const trc_plane *plane) {
    return plane->lowest >= 0 && plane->highest >> TRC_SURFACE_BITS == 0;
}

/* The surface tools see any other plane counted from its lowest value, less this many low bits. */
int trc_surface_shift(const trc_plane *plane);

/* The plane as the surface tools see it, over the same arrays, which are not converted. */
trc_plane trc_surface_view(const trc_plane *plane);

/* Converts the samples from the surface tools' view to the plane's own range. */
void trc_widen_surface(trc_plane *plane);

#endif
