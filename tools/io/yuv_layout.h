/* How the Y, U and V planes of a picture are sampled. */
#ifndef IO_YUV_LAYOUT_H
#define IO_YUV_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>

/* The weights of R, G and B in luma. Only a video states any but the first. */
typedef enum { MATRIX_BT601, MATRIX_BT709, MATRIX_BT2020 } yuv_matrix;

typedef struct {
    int bits;         /* 8 to 16, or 0 for a picture that is not YUV */
    int across, down; /* 1 where chroma has half the samples, else 0 */
    bool full_range;
    bool luma_only; /* 4:0:0 */
    yuv_matrix matrix;
} yuv_layout;

static inline size_t chroma_extent(int extent, int shift) {
    return ((size_t)extent + (size_t)shift) >> shift;
}

#endif
