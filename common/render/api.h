/* The renderer's part of the public interface. */
#ifndef TERRACE_RENDER_API_H
#define TERRACE_RENDER_API_H

#include "common/terrace.h"

/* ---- Rendering ---- */

typedef enum {
    TERRACE_LAYOUT_RGB,    /* one plane, R G B interleaved */
    TERRACE_LAYOUT_YUV400, /* one plane */
    TERRACE_LAYOUT_YUV420, /* three planes; chroma has half the width and height, rounded up */
    TERRACE_LAYOUT_YUV422, /* chroma has half the width, rounded up */
    TERRACE_LAYOUT_YUV444
} terrace_layout;

/* Colour in the caller's memory. The renderer never converts between colour spaces or ranges. */
typedef struct {
    int width, height;
    terrace_layout layout;
    int bits;        /* 8 to 16, 0 being 8; samples of over 8 bits are the low bits of a uint16_t */
    void *planes[3]; /* a source view's are only read */
    size_t strides[3];
    uint64_t reserved[4];
} terrace_picture;

/* A source view: depth and colour with the same field of view. Their sizes may differ; depth is
 * then brought to the colour's size, with its edges kept sharp. */
typedef struct {
    /* The depth's format, no-data markers and camera. The intrinsics are in the depth's pixels, and
     * the pose is this frame's; a camera without one stands at the origin. */
    terrace_stream_info info;
    const void *depth;
    size_t depth_stride;
    terrace_picture color;
    /* Without a target camera, the value v moves a point v * shift + offset pixels of the colour to
     * the left. */
    double shift, offset;
    uint64_t reserved[4];
} terrace_view;

/* Holds working memory, which later calls reuse. No picture depends on an earlier call. */
typedef struct terrace_renderer terrace_renderer;

/* limits may be NULL. On failure *renderer is NULL. */
TERRACE_API terrace_status terrace_renderer_create(const terrace_limits *limits,
                                                   terrace_renderer **renderer,
                                                   terrace_error *error);
TERRACE_API void terrace_renderer_destroy(terrace_renderer *renderer); /* takes NULL */

/* Draws what the target sees of one or more views into the planes of `picture`, whose layout and
 * bits must be those of every view's colour. What no view saw is filled from the background.
 *
 * Of the target, only the intrinsics or projection, the pose, and the format's width and height are
 * read. The last two give the size that the intrinsics are for, 0 being the picture's. Every camera
 * needs intrinsics or an equirectangular projection, and every view's depth a known meaning.
 *
 * With a NULL target the views are rectified, hold disparity, and have colour of the picture's
 * size. */
TERRACE_API terrace_status terrace_render(terrace_renderer *renderer, const terrace_view *views,
                                          int view_count, const terrace_stream_info *target,
                                          const terrace_picture *picture, terrace_error *error);

/* Writes the world's x, y and z for each pixel of the view's depth: width * height * 3 packed
 * floats. Holes, and points at infinity or behind the camera, get NaN. Colour is not read. */
TERRACE_API terrace_status terrace_view_points(const terrace_view *view, float *points,
                                               terrace_error *error);

#endif
