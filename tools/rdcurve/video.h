/* A sequence of pictures through HEVC or AV1 and back, by libavcodec. */
#ifndef RDCURVE_VIDEO_H
#define RDCURVE_VIDEO_H

#include "tools/io/image.h"
#include "tools/rdcurve/curve.h"

typedef enum { VIDEO_HEVC, VIDEO_AV1 } video_codec;

static inline int video_max_quantizer(video_codec codec) {
    return codec == VIDEO_HEVC ? 51 : 63;
}

typedef struct {
    video_codec codec;
    int quantizer;
    int keyint; /* as in terrace_settings */
    int width, height, count;
    yuv_layout layout; /* luma alone, for depth, or 4:2:0; of 8, 10 or 12 bits */

    /* `get` returns a picture of that shape, or NULL on failure. `put` takes its decoded copy. */
    const io_image *(*get)(void *context, int index);
    bool (*put)(void *context, int index, const io_image *planes);
    void *context;
} video_job;

/* What this build or this machine lacks for the codec, or NULL. */
const char *video_missing(video_codec codec);

/* Adds to `cost`. HEVC's encoding time is NaN, since x265 works on a thread of its own. */
bool video_code(const video_job *job, coding_cost *cost);

#endif
