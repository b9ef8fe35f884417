/* A frame as the coding modes see it at one quality: integer samples, and what they must meet. */
#ifndef TRC_SOURCE_H
#define TRC_SOURCE_H

#include "encoder/bounds.h"
#include "encoder/tools.h"

/* Its planes come from the pool. */
typedef struct {
    const terrace_image *image;
    trc_markers markers;
    trc_picture picture;
    trc_markers avoided; /* the samples that would stand for a hole */
    double unit;         /* stored units in one of the plane's */
    trc_bounds bounds;
    double squared_error; /* the most allowed, in the plane's units, or INFINITY */

    /* Made by trc_analyse_source: */
    trc_plane narrow;         /* the plane as the surface tools see it */
    uint8_t *segment_cracks;  /* a segmenter's boundaries, or NULL */
    trc_synthesis *synthesis; /* the tools', when tuning for synthesis; else NULL */
} trc_source;

/* Brings a source whose picture is as imported to integers, and the quality to their units.
 * `usual_error` is the RMS error that the stream allows, or 0. */
terrace_status trc_map_source(trc_tools *tools, trc_source *source, trc_quality quality,
                              double usual_error);

/* Makes the source ready for the surface tools, unless it is. */
terrace_status trc_analyse_source(trc_tools *tools, trc_source *source, terrace_error *error);

/* Gives the source its model of rendered views, if the settings ask for one. */
terrace_status trc_model_source(trc_tools *tools, trc_source *source);

/* Measures in stored units. */
trc_errors trc_source_errors(const trc_tools *tools, const trc_source *source,
                             const int32_t *decoded);

/* Gives back its planes, but for those of its picture. */
void trc_release_source(trc_tools *tools, trc_source *source);

#endif
