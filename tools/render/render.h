/* The library's renderer, for the tools' images. */
#ifndef RENDER_H
#define RENDER_H

#include "common/terrace.h"
#include "tools/io/image.h"
#include "tools/io/output.h"

typedef struct {
    const io_image *depth, *color; /* the colour is RGB or YUV planes, of any size */
    terrace_stream_info info;      /* the camera's pose is this frame's */
    /* Without a target camera, the value v moves a point v * shift + offset pixels to the left. */
    double shift, offset;
} render_view;

/* The view as the library takes it. Its colour may be NULL. */
terrace_view library_view(const render_view *view);

typedef struct renderer renderer;

/* For pictures of this size, from this many views. Returns NULL on failure. The size is not
 * limited: the readers have checked it. */
renderer *renderer_create(int width, int height, int view_count);
void renderer_destroy(renderer *self); /* takes NULL */

/* As terrace_render, in the layout of the views' colour. A target's format gives the picture's
 * size. The picture is the renderer's until its next call, and NULL on failure. */
const io_image *render_for(renderer *self, const render_view *views,
                           const terrace_stream_info *target);

/* The same for a perspective camera at the renderer's size, or NULL. */
const io_image *render(renderer *self, const render_view *views, const terrace_camera *target);

/* Fails unless a shift is a fair model of this camera's depth. */
bool render_can_shift(const char *path, const terrace_camera *camera);

/* Summed over all samples of two pictures of one size and layout. */
double picture_squared_error(const io_image *a, const io_image *b);

/* The same for the luma of two YUV pictures. */
double luma_squared_error(const io_image *a, const io_image *b);

/* Writes the valid depth pixels of the views as one binary PLY in the world's coordinates, coloured
 * if every view has colour, which must be RGB. */
bool write_point_cloud(io_output *output, const render_view *views, int count);

#endif
