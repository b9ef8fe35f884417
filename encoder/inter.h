/* Decides whether a frame leans on the one before, and with what motion. */
#ifndef TRC_INTER_H
#define TRC_INTER_H

#include "common/bitstream/packet.h"
#include "encoder/motion/predict.h"

/* What a frame leaves to the next. All zeros starts a key-frame group. */
typedef struct {
    trc_camera_motion motion;
    bool has_pose;
    terrace_pose pose;
    int age;        /* frames coded since the key frame */
    bool intra_won; /* the last time that both ways were tried */
} trc_inter_state;

typedef struct {
    const terrace_stream_info *info;
    const terrace_settings *settings;
    trc_predictor *predictor;
    trc_buffer section;
} trc_inter_encoder;

void trc_inter_encoder_free(trc_inter_encoder *encoder);

/* Whether the next frame is coded both with and without a prediction, to keep the cheaper. */
bool trc_inter_tries_both(const trc_inter_encoder *encoder, const trc_inter_state *state);

/* Sets *prediction and the packet's fields for it, unless the frames are too unlike. Only the
 * job's reference, source, tolerance and canvas are read; without a canvas nothing moves. */
terrace_status trc_inter_predict(trc_inter_encoder *encoder, trc_predict_job job,
                                 trc_inter_state *state, trc_packet *packet,
                                 const trc_picture **prediction);

/* Moves the state past a packet that is not a repeat. */
void trc_inter_advance(trc_inter_state *state, const trc_packet *packet);

#endif
