/* Decodes the sections of one packet to a picture. */
#ifndef TRC_DECODER_FRAME_H
#define TRC_DECODER_FRAME_H

#include "common/bitstream/packet.h"
#include "common/motion/motion.h"
#include "common/motion/views.h"
#include "common/pool.h"
#include "decoder/layers.h"
#include "decoder/slices.h"

/* Everything that is sized to the frame. Each tool is made when a packet first needs it. */
typedef struct {
    trc_pool pool;
    trc_sliced_decoder sliced;
    trc_buffer label_memory;
    trc_layers layers;
    int threads;
} trc_workspace;

/* What one view keeps from packet to packet. */
typedef struct {
    terrace_stream_info stream;
    double peak;

    trc_camera_motion motion; /* as last coded in this group */
    trc_picture frame;        /* its planes are the pool's */
    bool has_frame;           /* that is good, and came from the packet with this number and mark */
    uint64_t frame_number;
    uint32_t mark;
} trc_decoded_view;

/* Replaces view->frame. `view` is in an array of all views, whose earlier ones are decoded. */
terrace_status trc_decode_frame(trc_workspace *work, trc_decoded_view *view,
                                const trc_packet *packet);

#endif
