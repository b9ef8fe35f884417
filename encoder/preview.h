/* A look at all frames before any is coded, so that a ceiling in bits per pixel goes to the frames
 * that can use it. */
#ifndef TRC_PREVIEW_H
#define TRC_PREVIEW_H

#include "encoder/rate_control.h"

/* All zeros has seen no frame. */
typedef struct {
    terrace_encoder *lossless;
    trc_buffer frames;
    uint32_t checksum; /* of the last frame's samples */
} trc_preview;

void trc_preview_free(trc_preview *preview);

terrace_status trc_preview_frame(trc_preview *preview, const terrace_stream_info *infos, int views,
                                 const terrace_settings *settings, const terrace_frame *frames,
                                 terrace_error *error);

/* Gives rate control its plan if the preview has seen every frame, and frees the preview. */
terrace_status trc_finish_preview(trc_preview *preview, trc_rate_control *rate);

#endif
