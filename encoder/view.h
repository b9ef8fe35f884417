/* The views of a stream, and the coding of one view's frame: analysis, request, mode decision. */
#ifndef TRC_VIEW_H
#define TRC_VIEW_H

#include "encoder/approximate_holes.h"
#include "encoder/mode_decision.h"

typedef struct {
    terrace_stream_info given;   /* with the markers that the caller named */
    terrace_stream_info current; /* with those of the frame in hand */
    trc_frame_coder coder;
    double peak;        /* as a decoder has it; 0 until a frame shows it */
    double spare_error; /* what the group's frames so far were allowed and did not use */
    uint32_t mark;      /* of its last packet */

    /* Of the frame in hand. */
    trc_frame_job job;
    double frame_peak;
    trc_approximation approximation;
    trc_errors errors; /* of the best packet, where a pixel is valid in the caller's frame too */

    /* Under a ceiling, for the bytes to be shared by. */
    double weights[2]; /* in other frames and in key frames; 0 until measured */
} trc_view;

/* All that an encoder keeps from frame to frame. */
typedef struct {
    terrace_settings settings;
    trc_tools tools;
    trc_rate_control rate;
    trc_scene scene;
    trc_hole_search *hole_search; /* made when a frame first needs it */
    trc_view *views;
    terrace_stream_info *sent; /* each view's, as a decoder has it after the last packet */
} trc_stream;

/* What holds for all views of a frame. */
typedef struct {
    bool key, dropped;
    /* Under a ceiling: */
    size_t min_target; /* raises the target that rate control gives */
    bool past_ceiling; /* lifts its maximum, to find out what the frame needs */
} trc_frame_plan;

/* Codes one view of the scene, after all before it, into its coder's best packet. It may be called
 * again for the same frame. `budget` is the view's part of a ceiling, or NULL to ask rate control.
 */
terrace_status trc_code_view(trc_stream *stream, int index, const trc_frame_plan *plan,
                             const trc_byte_budget *budget, terrace_error *error);

/* Makes the view's best packet part of the stream. */
void trc_commit_view(trc_stream *stream, int index, bool key_was_due, terrace_packet *packet);

#endif
