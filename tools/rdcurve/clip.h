/* The frames under test, held in memory: the depth and colour of one or more views. */
#ifndef RDCURVE_CLIP_H
#define RDCURVE_CLIP_H

#include "tools/rdcurve/options.h"

/* One picture as the encoder takes it, and as it is rendered. */
typedef struct {
    io_image rgb;
    io_image yuv; /* empty where RGB is rendered */
} clip_color;

typedef struct {
    io_image depth;
    clip_color color;
    clip_color *coded; /* as a receiver has it: one for each of the clip's colour codings */
    terrace_frame_tags tags;
} clip_frame;

typedef struct {
    clip_frame *frames;
    int count;
} clip_view;

typedef struct {
    terrace_stream_info infos[TERRACE_MAX_VIEWS];
    clip_view views[TERRACE_MAX_VIEWS];
    int view_count, count; /* of views, and of frames in each */
    char name[TERRACE_MAX_NAME + 1];
    double peak;
    yuv_layout layout; /* that colour is rendered in; all zeros is RGB */

    int color_codings;
    double color_bytes[MAX_SWEEP]; /* of each, over all views and frames */
} test_clip;

/* Reads every frame, and finds the peak. The no-data markers of any frame hold for all. */
bool clip_load(test_clip *clip, const rd_options *options);
void clip_free(test_clip *clip);

bool copy_in_layout(const io_image *picture, yuv_layout layout, io_image *to);

/* Fills both forms from a picture in any layout. */
bool clip_set_color(const test_clip *clip, const io_image *picture, clip_color *color);

/* Codes the colour with HEVC at each of the options' quantisers, if there are any. */
bool clip_code_color(test_clip *clip, const rd_options *options);

static inline const io_image *rendered_color(const clip_color *color) {
    return color->yuv.data ? &color->yuv : &color->rgb;
}

static inline double clip_pixels(const test_clip *clip) {
    const terrace_format *format = &clip->infos->format;
    return (double)format->width * format->height * clip->count * clip->view_count;
}

#endif
