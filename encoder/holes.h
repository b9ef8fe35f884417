/* Codes what is exact at every quality: the hole mask, and what the holes return as. */
#ifndef TRC_HOLES_H
#define TRC_HOLES_H

#include "encoder/tools.h"

/* Sets the packet's two sections, which last until the next call, and its fields for them. A
 * lossless frame's mask may be coded beside its samples, and is then left to trc_finish_mask. */
terrace_status trc_encode_holes(trc_tools *tools, const trc_picture *source,
                                const trc_picture *prediction, trc_packet *packet);

/* Waits for a mask that was left, and sets its section. Call it before the pictures change. */
terrace_status trc_finish_mask(trc_tools *tools, trc_packet *packet);

#endif
