/* Codes all views of a frame, and shares a ceiling's bytes among them by what they gain. */
#ifndef TRC_VIEW_SHARES_H
#define TRC_VIEW_SHARES_H

#include "encoder/view.h"

/* Summed over the views. */
typedef struct {
    bool found; /* every view has a packet */
    size_t charge, floor;
    trc_byte_budget budget;
} trc_frame_outcome;

terrace_status trc_code_views(trc_stream *stream, const trc_frame_plan *plan,
                              trc_frame_outcome *outcome, terrace_error *error);

/* The next frame's budget under a ceiling, given what it weighs without any samples. */
trc_byte_budget trc_frame_budget(const trc_stream *stream, const trc_frame_plan *plan,
                                 size_t floor);

#endif
