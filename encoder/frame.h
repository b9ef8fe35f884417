/* Makes the packet of one frame, and keeps what the next frame is predicted from. */
#ifndef TRC_FRAME_H
#define TRC_FRAME_H

#include "encoder/quality.h"
#include "encoder/rate.h"
#include "encoder/values.h"

typedef struct trc_frame_coder trc_frame_coder;

typedef struct {
    const terrace_frame *frame;
    trc_packet header; /* key, number, tags, stream, peak and reference */
    int64_t valid_pixels;
    trc_quality quality;
    double usual_error; /* the RMS error that the stream's PSNR allows, or 0 */
    const trc_rate *rate;
    bool has_ceiling;
} trc_frame_job;

typedef struct {
    trc_bytes packet; /* the coder's, until its next call */
    size_t charge;    /* its size for rate control, which does not depend on its frame number */
    trc_errors errors;
} trc_frame_result;

/* Keeps both pointers. */
trc_frame_coder *trc_frame_coder_create(const terrace_stream_info *info,
                                        const terrace_settings *settings);
void trc_frame_coder_destroy(trc_frame_coder *coder);

/* Reads the caller's rows, and points *source at them as a plane, without loss. */
terrace_status trc_frame_import(trc_frame_coder *coder, const terrace_image *image,
                                const trc_plane **source, terrace_error *error);

/* Codes the frame just imported, which becomes the reference only on success. On
 * TERRACE_ERROR_RATE, result->charge is the least that it could weigh. */
terrace_status trc_frame_encode(trc_frame_coder *coder, const trc_frame_job *job,
                                trc_frame_result *result, terrace_error *error);

/* What a decoder makes of the last packet. */
const trc_picture *trc_frame_reference(const trc_frame_coder *coder);

#endif
