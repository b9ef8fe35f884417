/* Decides whether a frame is predicted from the one before or from another view, and with what
 * motion. */
#ifndef TRC_INTER_H
#define TRC_INTER_H

#include "encoder/tools.h"

typedef enum { TRC_FROM_LAST_FRAME, TRC_FROM_OTHER_VIEW, TRC_FROM_NOTHING } trc_reference;

/* What a frame leaves to the next. All zeros starts a key-frame group. */
typedef struct {
    trc_camera_motion motion;
    bool has_pose;
    terrace_pose pose;
    int age;              /* frames coded since the key frame that was due */
    trc_reference winner; /* the last time that all were tried */
    double cost;          /* trc_prediction_cost at that time, where key frames are optional */
} trc_inter_state;

/* Whether the next frame is coded from every reference and intra, to keep the cheapest. */
bool trc_tries_all(const trc_tools *tools, const trc_inter_state *state);

/* The same for a lossless frame that becomes a key frame unless prediction pays. */
bool trc_tries_optional_key(const trc_tools *tools, trc_inter_state *state,
                            const trc_plane *reference, const trc_plane *source);

/* Sets *prediction and the packet's fields for it, unless the frames are too unlike. The prediction
 * is the reference itself, or else job.canvas, which comes from the pool. The job needs only that,
 * its reference, its source and its tolerance. */
terrace_status trc_inter_predict(trc_tools *tools, trc_predict_job job, trc_inter_state *state,
                                 trc_packet *packet, const trc_picture **prediction);

/* The same from the nearest earlier view, for a source with this map. The job needs no reference.
 */
terrace_status trc_inter_view_predict(trc_tools *tools, trc_predict_job job,
                                      const trc_float_map *map, trc_packet *packet,
                                      const trc_picture **prediction);

/* Moves the state past a packet that is not a repeat. `due` says that it had to be a key frame. */
void trc_inter_advance(trc_inter_state *state, const trc_packet *packet, bool due);

#endif
