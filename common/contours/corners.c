/* The memory of the grid of corners, and the search for source cracks in it. */
#include "common/contours/corners.h"

#include <stdlib.h>
#include <string.h>

enum { MARGIN = TRC_CORNER_MARGIN };

bool trc_corners_allocate(trc_corners *corners, int width, int height) {
    ptrdiff_t stride = (ptrdiff_t)width + 1 + MARGIN; /* neighbouring rows share a margin */
    size_t bytes = (size_t)stride * ((size_t)height + 2 + 2 * MARGIN) * sizeof(uint16_t);
    bool fits_scratch = bytes <= (size_t)width * (size_t)height * sizeof(int32_t);
    *corners = (trc_corners){.width = width,
                             .height = height,
                             .simd = trc_simd_best(),
                             .stride = stride,
                             .steps = {1, stride, -1, -stride},
                             .own_memory = fits_scratch ? NULL : malloc(bytes),
                             .rows = malloc(2 * ((size_t)width + 2))};
    return (fits_scratch || corners->own_memory) && corners->rows;
}

void trc_corners_attach(trc_corners *corners, int32_t *scratch) {
    corners->memory = corners->own_memory ? corners->own_memory : (uint16_t *)scratch;
    corners->origin = corners->memory + MARGIN * corners->stride + MARGIN;
}

void trc_corners_detach(trc_corners *corners) {
    corners->memory = corners->origin = NULL;
}

void trc_corners_free(trc_corners *corners) {
    free(corners->own_memory);
    free(corners->rows);
}

uint16_t *trc_next_source_corner(const trc_corners *corners, uint16_t *corner) {
    enum { AT_ONCE = 32 }; /* the margin below the frame holds more, so reads stay in the grid */
    const uint16_t *end = corners->origin + (corners->height + 1) * corners->stride;
    for (; corner < end; corner += AT_ONCE) {
        uint64_t any = 0, four;
        for (int i = 0; i < AT_ONCE; i += 4) {
            memcpy(&four, corner + i, sizeof four);
            any |= four;
        }
        for (int i = 0; any & TRC_FOUR_CORNERS * TRC_CORNER_SOURCE; i++)
            if (corner[i] & TRC_CORNER_SOURCE)
                return corner + i;
    }
    return NULL;
}
