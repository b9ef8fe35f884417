/* Rate control: where key frames fall, and how much error or how many bytes each frame may have.
 * Without a ceiling nothing passes from one key-frame group to the next, so groups coded apart come
 * out as they would in one run. */
#ifndef TRC_RATE_CONTROL_H
#define TRC_RATE_CONTROL_H

#include "common/bitstream/packet.h"

/* What a preview has shown of a frame. */
typedef struct {
    double
        exact_bytes; /* of a frame that needs less than its share to be exact; 0 for the others */
    int64_t sharing; /* how many frames from this one to the last take a share */
} trc_planned_frame;

typedef struct {
    uint64_t frame_number; /* of the next frame */
    int64_t first_frame, frame_count;
    int keyint, since_key;

    double share;            /* bytes a frame under the ceiling */
    double spent;            /* the bytes of all frames so far */
    double stream_credit;    /* the shares of all frames so far, less their bytes */
    double group_credit;     /* the same for this group, starting from any debt */
    trc_planned_frame *plan; /* or NULL: one for each frame, and one for the end */

    /* Under a bitrate only. */
    double fps;
    double *recent; /* a ring of the last frames' bytes */
    int window;     /* frames in two seconds */
} trc_rate_control;

typedef struct {
    size_t target; /* what the packet should weigh */
    size_t max;    /* beyond which it breaks the ceiling */
    bool carries;  /* what it leaves of the target goes to later frames */
    bool exact;    /* the frame is known to fit the target without loss */
    bool in_debt;  /* the frames so far have taken more than their shares */
} trc_byte_budget;

/* Fails only for lack of memory. */
bool trc_rate_init(trc_rate_control *rate, const terrace_settings *settings,
                   const terrace_stream_info *info, int views);
void trc_rate_free(trc_rate_control *rate);
void trc_rate_set_bitrate(trc_rate_control *rate, double bitrate);

bool trc_rate_key_is_due(const trc_rate_control *rate);

/* How much of its group's spare squared error the next frame may use, if it is not a key frame. */
double trc_rate_spread(const trc_rate_control *rate, double spare_error);

/* How many times finer a key frame's quantiser step should be than its error budget needs. */
double trc_rate_key_fineness(const trc_rate_control *rate);

/* The quantiser step for the next frame, which is not a key frame and may have this squared error,
 * from the last frame's step and error. 0 if the frame should rather use up its budget. */
double trc_rate_steady_step(const trc_rate_control *rate, double budget, double last_step,
                            double last_error);

/* A packet's size as rate control counts it. */
size_t trc_rate_charge(const trc_rate_control *rate, const trc_packet *packet);

/* What a frame with this header's tags weighs in all its views when it is dropped. */
size_t trc_rate_dropped_charge(const trc_rate_control *rate, const trc_packet *header);

/* `floor` is what the next packet weighs without any samples. Under a bitrate, the budget of a
 * frame that is not dropped leaves room to drop all later ones. */
trc_byte_budget trc_rate_byte_budget(const trc_rate_control *rate, const trc_packet *header,
                                     size_t floor);

/* With a target of at least `min_target`, as far as its maximum allows, or with no maximum. */
trc_byte_budget trc_rate_raise(trc_byte_budget budget, size_t min_target, bool past_ceiling);

/* Counts a frame into the stream. `key` says that it starts a group. */
void trc_rate_record(trc_rate_control *rate, bool key, size_t bytes);

#endif
