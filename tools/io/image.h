/* An image in memory, and reading or writing a file that holds one. */
#ifndef IO_IMAGE_H
#define IO_IMAGE_H

#include "tools/io/types.h"
#include "tools/io/yuv_layout.h"

/* Rows are packed, top first, in the machine's byte order. Depth has one channel; colour has three
 * of 8 bits, R G B. All zeros is an empty image. Functions that fill one reuse its memory. */
typedef struct {
    int width, height, channels;
    terrace_sample_type type;
    uint32_t max_value; /* the largest sample that the file allows; 0 means the type's own */
    void *data;
    size_t capacity;
    yuv_layout yuv; /* with bits set, data holds the Y, U and V planes, in room for 3 channels */
} io_image;

/* Gives the image this shape, with undefined samples and a max_value of 0. */
bool image_allocate(io_image *image, int width, int height, int channels, terrace_sample_type type);
bool image_copy(io_image *to, const io_image *from);
void image_free(io_image *image);

static inline void image_swap(io_image *a, io_image *b) {
    io_image kept = *a;
    *a = *b;
    *b = kept;
}

static inline size_t image_pixels(const io_image *image) {
    return (size_t)image->width * (size_t)image->height;
}

static inline size_t image_stride(const io_image *image) {
    return (size_t)image->width * (size_t)image->channels * sample_size(image->type);
}

static inline size_t image_bytes(const io_image *image) {
    return image_stride(image) * (size_t)image->height;
}

static inline double image_sample(const io_image *image, size_t index) {
    switch ((int)image->type) {
    case TERRACE_U8:
        return ((const uint8_t *)image->data)[index];
    case TERRACE_U16:
        return ((const uint16_t *)image->data)[index];
    case TERRACE_F32:
        return ((const float *)image->data)[index];
    case TERRACE_I16:
        return ((const int16_t *)image->data)[index];
    case TERRACE_I32:
        return ((const int32_t *)image->data)[index];
    case TERRACE_U32:
        return ((const uint32_t *)image->data)[index];
    case SAMPLE_F64:
        return ((const double *)image->data)[index];
    default:
        return (double)((const int64_t *)image->data)[index];
    }
}

/* Values for integers must be in range, and are rounded toward zero. */
void image_set_sample(io_image *image, size_t index, double value);

/* Runs of samples. Floats are for pictures: they do not hold every 32-bit integer. */
void image_get_floats(const io_image *image, size_t first, size_t count, float *values);
void image_set_floats(io_image *image, size_t first, size_t count, const float *values);
void image_row_as_doubles(const io_image *depth, int y, double *values);

/* Copies the image into another type. Fails on a sample that would change, with the advice. */
bool image_convert(const char *name, const io_image *from, terrace_sample_type type,
                   const char *advice, io_image *to);

/* NaN gives 0. */
static inline int nearest_byte(float value) {
    value = value > 0 ? value : 0;
    return (int)((value < UINT8_MAX ? value : UINT8_MAX) + 0.5f);
}

/* The largest legal integer sample. */
static inline uint32_t image_max_value(const io_image *image) {
    return image->max_value ? image->max_value
                            : (uint32_t)fmin(traits_of(image->type)->max, UINT32_MAX);
}

/* The first frame of a file in any format, under the default limits. Depth keeps the type
 * that the reader gives, which may have 64 bits. */
bool image_read_depth(const char *path, io_image *image);
bool image_read_color(const char *path, io_image *image);

/* Writes depth or colour in the format of the extension. force replaces an existing file. */
bool image_write(const char *path, const io_image *image, bool force);

#endif
