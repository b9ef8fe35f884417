/* Mode decision: codes a frame in each way that may suit it, and keeps the best packet. */
#ifndef TRC_MODE_DECISION_H
#define TRC_MODE_DECISION_H

#include "encoder/inter.h"
#include "encoder/rate_control.h"
#include "encoder/source.h"

/* What a frame leaves to the next one, besides its picture. */
typedef struct {
    double step, squared_error;
    size_t sample_bytes;
    trc_edges edges;
    trc_inter_state inter;
    double lambda; /* the rendered error that a bit was worth, when tuning for synthesis; else 0 */
} trc_history;

/* The best packet of the frame in hand. */
typedef struct {
    bool found;
    trc_packet packet; /* its sections are gone, but for their sizes */
    trc_buffer bytes;
    size_t charge; /* its size for rate control, which does not depend on its frame number */
    trc_score score;
    trc_picture picture; /* what a decoder makes of it, unless it is a repeat */
    trc_history history;
} trc_choice;

/* For one view. All zeros but for the tools, which all views share, is ready for use. */
typedef struct {
    trc_tools *tools;
    trc_picture reference; /* what a decoder makes of the last packet */
    trc_history history;
    trc_picture imported; /* the frame in hand, until a pass uses it up */
    trc_choice best;
} trc_frame_coder;

typedef struct {
    const terrace_image *image;
    trc_markers markers;
    trc_packet header; /* its fields up to the tags */
    const trc_packet
        *key_header; /* or NULL: the frame becomes this key frame unless prediction pays */
    size_t valid_pixels;
    trc_quality quality;
    double usual_error; /* the RMS error that the stream allows, or 0 */
    const trc_rate_control *rate;

    /* Under a ceiling: */
    const trc_byte_budget *given_budget; /* or NULL, to ask rate control */
    size_t min_target;                   /* raises the target that rate control gives */
    bool past_ceiling;                   /* lifts its maximum, to find out what the frame needs */
    trc_byte_budget budget;              /* set by trc_decide_mode, as is the next */
    size_t floor;                        /* the packet's size without its samples */
} trc_frame_job;

/* Starts a frame: reads the caller's rows into coder->imported, without loss. */
terrace_status trc_import_frame(trc_frame_coder *coder, const terrace_image *image,
                                const trc_markers *markers, terrace_error *error);

/* Fills coder->best, which is not found if nothing fits the ceiling. It may be called again for the
 * same frame. A job with a dropped header repeats the last frame, or codes the imported one if it
 * is a key frame. */
terrace_status trc_decide_mode(trc_frame_coder *coder, trc_frame_job *job, terrace_error *error);

/* What a decoder makes of the best packet, or NULL if there is none. */
const trc_picture *trc_best_picture(const trc_frame_coder *coder);

/* Makes that picture the reference. */
void trc_commit_frame(trc_frame_coder *coder, bool key_was_due);

#endif
