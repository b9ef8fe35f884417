/* From the channels that a file stores to depth or to colour of the depth's size. */
#ifndef IO_CHANNELS_H
#define IO_CHANNELS_H

#include "tools/io/image.h"

/* How depth lies in a picture's bits. The values are stored in streams. */
typedef enum {
    PACKING_NONE,
    PACKING_CARLA,  /* R + 256 G + 65536 B, held as floats */
    PACKING_RGB24,  /* 65536 R + 256 G + B, held as floats */
    PACKING_SUNRGBD /* 16 bits, rotated left by three */
} depth_packing;

#define PACKING_NAMES "none|carla|rgb24|sunrgbd"

/* Where a file's depth is. All zeros takes the only channel that says anything. */
typedef struct {
    const char *channel; /* a number from 0, or a name in OpenEXR; or NULL */
    depth_packing packing;
} channel_options;

/* Drops alpha and keeps one of equal channels. Else gives the first pixel where they differ, and
 * prints nothing. */
bool channels_to_depth(io_image *image, size_t *pixel);

/* These two may swap the image's memory with scratch's. Floats run from 0 to 1. */
bool channels_to_rgb(io_image *image, io_image *scratch);
bool resample_rgb(io_image *image, int width, int height, io_image *scratch);

bool same_aspect(int width, int height, int other_width, int other_height);

#endif
