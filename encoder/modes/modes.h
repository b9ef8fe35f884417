/* The coding modes: the ways to code a frame's valid samples. Mode decision lists those that may
 * suit a frame, has each make a candidate, and keeps one. */
#ifndef TRC_MODES_H
#define TRC_MODES_H

#include "encoder/source.h"

/* One pass over the modes: a source, with or without a prediction. */
typedef struct {
    trc_tools *tools;
    trc_source *source;
    const trc_picture *prediction; /* or NULL */
    terrace_error *error;

    double squared_error; /* the most allowed, in the plane's units, or INFINITY */
    size_t byte_target;   /* for the best quality in this many bytes; 0 for the fewest bytes */
    bool loose;           /* that target need not be filled closely */
    bool fits_exactly;    /* a preview has shown that lossless samples fit it */
    size_t byte_limit;    /* past which a candidate cannot win; never 0 */
    double step_hint;     /* where to start the search for a quantiser step, or 0 */
    size_t last_bytes;    /* of the last frame's samples, unless this is a key frame */
    bool keeps_choices;   /* the last frame's choices of edges and base layer may stand */
    trc_edges edges;      /* the last frame's, and then this one's, once it has a surface */
    double steady_step;   /* if not 0, a step to keep if it meets the squared error */
    double fineness; /* if above 1, the step should be so many times finer than that error needs */

    /* What the surface modes have found so far. */
    double surface_step;  /* of the full grid, or 0 */
    double surface_error; /* the squared error of that surface */
    bool broke_bounds;    /* that surface needed an exact residual */

    /* When tuning for synthesis, in rendered error: what a bit was worth to the last mode, and the
     * labels' error and bits together. Each is 0 until known. */
    double lambda, labels_cost;
} trc_pass;

typedef struct {
    trc_packet packet; /* comes with all but the samples' fields and sections */
    bool coded;        /* if not, the mode does not suit the frame or went past the byte limit */
    int32_t *decoded;  /* from the pool, or NULL if the source's samples return exactly */
    uint8_t *cracks;   /* from the pool, or NULL */
} trc_candidate;

/* The candidate's sections last until the next mode runs. It meets the pass's bounds and squared
 * error, and is over a byte target only if the mode can make nothing smaller. */
typedef terrace_status trc_mode(trc_pass *pass, trc_candidate *candidate);

trc_mode trc_mode_lossless; /* the exact coder */
trc_mode trc_mode_bounded;  /* the exact coder, under the bounds */
trc_mode trc_mode_merged;   /* region merging, then labels or the exact coder */
trc_mode trc_mode_labels;   /* constant regions, chosen by rendered error */
trc_mode trc_mode_surface;  /* regions and a grid of samples that is refined to the pixels */
trc_mode
    trc_mode_base_layer;  /* such a surface, as fine as the bounds deserve, and an exact residual */
trc_mode trc_mode_smooth; /* that or the exact coder, by size and by the error of slopes */
trc_mode trc_mode_jpeg2000; /* regions, a coarse grid and a JPEG2000 residual */

enum { TRC_MAX_MODES = 8 };

/* Lists the modes that may suit the pass, in the order to try them, and returns their number. */
int trc_list_modes(const trc_pass *pass, trc_mode *modes[TRC_MAX_MODES]);

static inline bool trc_has_only_bounds(const trc_pass *pass) {
    return !pass->byte_target && !isfinite(pass->squared_error);
}

/* ---- Steps that several modes share ---- */

/* Adds an exact residual to a surface whose samples break the bounds. */
terrace_status trc_enforce_bounds(trc_pass *pass, trc_candidate *candidate);

/* Analyses the source if need be, and makes a job that estimates a full grid with the pass's goal.
 */
terrace_status trc_start_surface(trc_pass *pass, trc_surface_job *job);

/* Gives the candidate its planes, and has the job write its result there. */
terrace_status trc_direct_surface(trc_pass *pass, trc_surface_job *job, trc_candidate *candidate);

/* Makes the surface the candidate's two sections. */
void trc_take_surface(const trc_surface *surface, trc_candidate *candidate);

/* Adds a JPEG2000 residual to the candidate's surface, whose grid has this spacing. */
terrace_status trc_add_jpeg2000(trc_pass *pass, const trc_surface *surface, int spacing,
                                trc_candidate *candidate);

/* Brings the candidate's samples back from the surface tools' range, and enforces the bounds. */
terrace_status trc_finish_surface(trc_pass *pass, trc_candidate *candidate);

#endif
