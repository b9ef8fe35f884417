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

/* The number that --channel gives, or -1 for a name. */
int channel_number(const char *text);

/* Unpacking needs a picture that suits the packing, and may swap its memory with scratch's. */
bool packing_suits(depth_packing packing, const io_image *picture);
bool depth_unpack(depth_packing packing, io_image *image, io_image *scratch);

/* With `clamp`, for depth that was unpacked and coded with loss, samples become the nearest that
 * can be packed. Without, any that would change is refused. `name` is for messages. */
bool depth_pack(const char *name, depth_packing packing, bool clamp, const io_image *depth,
                io_image *picture);

/* These two may swap the image's memory with scratch's. Floats run from 0 to 1. */
bool channels_to_rgb(io_image *image, io_image *scratch);
bool resample_rgb(io_image *image, int width, int height, io_image *scratch);

bool same_aspect(int width, int height, int other_width, int other_height);

#endif
