/* Colour to and from YUV planes, by BT.601. */
#ifndef IO_YUV_H
#define IO_YUV_H

#include "tools/io/image.h"
#include "tools/io/yuv_layout.h"

/* `planes` has the picture's width and height, and holds Y, U and V one after another. */
void yuv_to_rgb(yuv_layout layout, const io_image *planes, io_image *picture);
void rgb_to_luma(yuv_layout layout, const io_image *picture, io_image *planes);
void rgb_to_chroma(yuv_layout layout, const io_image *picture, io_image *planes);

#endif
