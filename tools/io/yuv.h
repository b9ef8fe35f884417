/* Colour to and from YUV planes. */
#ifndef IO_YUV_H
#define IO_YUV_H

#include "tools/io/image.h"
#include "tools/io/yuv_layout.h"

/* The studio range, at 8 bits. */
enum { STUDIO_BLACK = 16, STUDIO_LUMA_SPAN = 219, STUDIO_CHROMA_SPAN = 224, NEUTRAL_CHROMA = 128 };

/* `planes` has the picture's width and height, and holds Y, U and V one after another. */
void yuv_to_rgb(yuv_layout layout, const io_image *planes, io_image *picture);
void rgb_to_luma(yuv_layout layout, const io_image *picture, io_image *planes);
void rgb_to_chroma(yuv_layout layout, const io_image *picture, io_image *planes);

/* ---- Pictures in either form: 8-bit RGB, or planes as their `yuv` says ---- */

bool color_allocate(io_image *picture, int width, int height, yuv_layout layout);
bool same_layout(yuv_layout a, yuv_layout b);

/* The index of a plane's first sample. */
size_t yuv_plane_start(const io_image *planes, int plane);
size_t color_samples(const io_image *picture);

/* Returns the picture itself if it has that layout, else `converted`, or NULL on failure. From YUV
 * to YUV nothing passes through RGB, so no value is clipped to its range. */
const io_image *color_in_layout(const io_image *picture, yuv_layout layout, io_image *converted);

#endif
