/* Depth that data sets pack into a picture's bits, where a bound on the stored values would mean
 * nothing. */
#include "tools/io/channels.h"

#include "tools/runtime/message.h"

#include <math.h>

enum { SUNRGBD_ROTATION = 3, MAX_PACKED = (1 << 24) - 1 };

static void rotate_left(const uint16_t *from, size_t count, int bits, uint16_t *to) {
    for (size_t i = 0; i < count; i++)
        to[i] = (uint16_t)(from[i] << bits | from[i] >> (16 - bits));
}

static size_t low_byte(depth_packing packing) {
    return packing == PACKING_CARLA ? 0 : 2;
}

bool packing_suits(depth_packing packing, const io_image *picture) {
    if (packing == PACKING_SUNRGBD)
        return picture->type == TERRACE_U16 && picture->channels == 1;
    return picture->type == TERRACE_U8 && (picture->channels == 3 || picture->channels == 4);
}

bool depth_unpack(depth_packing packing, io_image *image, io_image *scratch) {
    size_t pixels = image_pixels(image), low = low_byte(packing);
    if (packing == PACKING_SUNRGBD) {
        rotate_left(image->data, pixels, 16 - SUNRGBD_ROTATION, image->data);
        image->max_value = 0;
        return true;
    }
    if (!image_allocate(scratch, image->width, image->height, 1, TERRACE_F32))
        return false;
    const uint8_t *pixel = image->data;
    float *depth = scratch->data;
    for (size_t i = 0; i < pixels; i++, pixel += image->channels)
        depth[i] = (float)(pixel[low] | pixel[1] << 8 | pixel[2 - low] << 16);
    image_swap(image, scratch);
    return true;
}

bool depth_pack(const char *name, depth_packing packing, bool clamp, const io_image *depth,
                io_image *picture) {
    size_t pixels = image_pixels(depth), low = low_byte(packing);
    bool rotated = packing == PACKING_SUNRGBD;
    if (rotated && depth->type != TERRACE_U16)
        return cli_fail("%s: --packing sunrgbd is for 16-bit depth, and this is %s", name,
                        sample_type_name(depth->type));
    if (!image_allocate(picture, depth->width, depth->height, rotated ? 1 : 3,
                        rotated ? TERRACE_U16 : TERRACE_U8))
        return false;
    if (rotated) {
        rotate_left(depth->data, pixels, SUNRGBD_ROTATION, picture->data);
        return true;
    }
    uint8_t *pixel = picture->data;
    for (size_t i = 0; i < pixels; i++, pixel += 3) {
        double sample = image_sample(depth, i);
        /* A valid sample must not round to a hole. */
        double whole = sample == 0 ? 0 : sample < 1 ? 1 : sample < MAX_PACKED ? sample : MAX_PACKED;
        uint32_t value = (uint32_t)(whole + 0.5);
        if (clamp ? !isfinite(sample) : value != sample)
            return cli_fail("%s: the sample %.10g is not a whole number from 0 to %d, so it cannot "
                            "be packed; write npy or PFM",
                            name, sample, MAX_PACKED);
        pixel[low] = (uint8_t)value;
        pixel[1] = (uint8_t)(value >> 8);
        pixel[2 - low] = (uint8_t)(value >> 16);
    }
    return true;
}
