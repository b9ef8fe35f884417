/* Finds what each pixel covers and uncovers, by warping whole pixels to either side. */
#include "encoder/synthesis/silhouettes.h"

#include <math.h>
#include <stdlib.h>

/* Of the squared contrast: on an edge in depth, and inside an object, where a renderer may let the
 * background through a crack. */
#define EDGE_WEIGHT 1.0F
#define INNER_WEIGHT 0.1F
/* The share of both that holds where another view is blended in, and sees into the gaps. */
#define BLENDED_SHARE 0.05F

typedef struct {
    int width;
    const float *disparity;
    const uint8_t *color;
    float *weights;
} row;

static float contrast(const row *r, ptrdiff_t a, ptrdiff_t b) {
    int sum = 0;
    for (int i = 0; i < 3; i++) {
        int difference = r->color[3 * a + i] - r->color[3 * b + i];
        sum += difference * difference;
    }
    return (float)sum / 3;
}

static bool stands_out(const row *r, int x, int neighbour) {
    return neighbour >= 0 && neighbour < r->width &&
           (r->disparity[neighbour] < 0 || r->disparity[x] - r->disparity[neighbour] >= 1);
}

/* `way` is -1 for motion to the left. Taken against it, later pixels cover earlier ones. */
static void weigh_row(const row *r, int way, float gain, float scale) {
    enum { COLUMNS = 1024 }; /* the widest overlap that is noticed */
    struct {
        int32_t column, source;
    } landed[COLUMNS], *spot;
    memset(landed, -1, sizeof landed);
    for (int x = way < 0 ? 0 : r->width - 1, last = -1; x >= 0 && x < r->width; x -= way) {
        if (r->disparity[x] < 0)
            continue;
        int32_t column = x + way * (int32_t)(gain * r->disparity[x] + 0.5F);
        spot = &landed[(uint32_t)column % COLUMNS];
        bool edge = stands_out(r, x, x - 1) || stands_out(r, x, x + 1);
        if (spot->source >= 0 && spot->column == column && abs(spot->source - x) > 1)
            r->weights[x] +=
                scale * (edge ? EDGE_WEIGHT : INNER_WEIGHT) * contrast(r, x, spot->source);
        /* The gap that opens behind an object is filled with this pixel's colour. */
        if (last >= 0 && (stands_out(r, last, x) || abs(x - last) > 1))
            r->weights[last] += scale * EDGE_WEIGHT * contrast(r, last, x);
        spot->column = column;
        spot->source = last = x;
    }
}

void trc_weigh_silhouettes(const trc_viewer *v, const terrace_image *image, float *weights) {
    size_t width = (size_t)v->width;
    memset(weights, 0, width * (size_t)v->height * sizeof *weights);
    for (int i = 0; i < v->rig.viewpoint_count; i++) {
        const trc_viewpoint *viewpoint = &v->rig.viewpoints[i];
        float gain = fabsf(viewpoint->own.gain);
        float scale = viewpoint->weight * gain * gain *
                      (viewpoint->partner == TRC_NO_PARTNER ? 1 : BLENDED_SHARE);
        for (size_t y = 0; y < (size_t)v->height; y++)
            weigh_row(&(row){v->width, v->own.disparity + y * width,
                             image->color + y * image->color_stride, weights + y * width},
                      viewpoint->own.gain < 0 ? -1 : 1, gain, scale);
    }
}
