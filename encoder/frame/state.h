/* The frame coder's state, shared by the files that take its steps. */
#ifndef TRC_FRAME_STATE_H
#define TRC_FRAME_STATE_H

#include "common/steps.h"
#include "encoder/frame.h"
#include "encoder/holes.h"
#include "encoder/inter.h"

/* What a frame leaves to the next one in its group, besides its picture. */
typedef struct {
    double step, squared_error;
    size_t bytes; /* of the values */
    trc_inter_state inter;
} trc_history;

struct trc_frame_coder {
    const terrace_format *format;
    const terrace_settings *settings;
    trc_values *values;
    trc_sliced_encoder sliced;
    trc_inter_encoder inter;
    trc_hole_encoder holes;
    trc_buffer raw, out;
    int32_t *least, *most;

    trc_picture source;
    bool source_is_fresh; /* as imported */
    trc_picture reference;
    trc_history past;

    /* The frame in hand, and the best packet so far, which is in `out`. */
    const trc_frame_job *job;
    trc_byte_budget budget;
    size_t floor;
    double byte_price; /* in squared error, while a steady frame is tried the second way; else 0 */
    bool leaned, fitted; /* whether the last pass had a prediction, and met the byte target */
    struct {
        bool ready, repeats;
        size_t charge;
        trc_errors errors;
        trc_history past;
        trc_picture picture;
    } kept;
};

static inline bool trc_frame_has_floats(const trc_frame_coder *coder) {
    return coder->format->type == TERRACE_F32;
}

terrace_status trc_frame_refresh_source(trc_frame_coder *coder);

size_t trc_frame_charge(const trc_frame_coder *coder, trc_packet packet);

/* Keeps the packet if it meets the request and is the best so far; *taken says whether. */
terrace_status trc_frame_offer(trc_frame_coder *coder, const trc_packet *packet, trc_errors errors,
                               bool *taken);

/* Turns the source into its own reconstruction, and moves that out of later passes' way. */
void trc_frame_keep_picture(trc_frame_coder *coder, trc_candidate *candidate,
                            const trc_inter_state *inter);

/* Makes the kept packet's picture the reference. */
void trc_frame_commit(trc_frame_coder *coder);

/* A frame's trip. */
terrace_status trc_frame_try_pass(trc_frame_coder *coder, trc_quality quality, bool leans,
                                  terrace_error *error);

/* What no tool can shrink is stored. */
terrace_status trc_frame_try_raw(trc_frame_coder *coder);

#endif
