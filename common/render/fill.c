/* Fills what no source view saw. Such a gap opens behind an object, so it takes its colour from the
 * farthest of the surfaces around it. */
#include "common/render/layer.h"

#include <float.h>
#include <math.h>

typedef struct {
    size_t index;
    int distance;
} donor;

/* A filled pixel is marked by a negative inverse depth, so that it gives nothing to its neighbours.
 */
static void paint(const trc_canvas *canvas, size_t index, const donor *donors, int count,
                  float gap) {
    float *inverse_depth = canvas->inverse_depth;
    float farthest = FLT_MAX, sums[3] = {0}, total = 0;
    for (int i = 0; i < count; i++)
        farthest = trc_minf(farthest, inverse_depth[donors[i].index]);
    for (int i = 0; i < count; i++) {
        float ahead = (inverse_depth[donors[i].index] - farthest) / (4 * gap);
        float weight = 1 / ((float)donors[i].distance * (1 + trc_minf(ahead * ahead, 1e3F)));
        weight *= weight;
        for (int channel = 0; channel < 3; channel++)
            sums[channel] += weight * (float)canvas->channels[channel][donors[i].index];
        total += weight;
    }
    for (int channel = 0; channel < 3; channel++)
        canvas->channels[channel][index] =
            (uint16_t)trc_minf(sums[channel] / total + 0.5F, (float)canvas->max_value);
    inverse_depth[index] = -farthest;
}

/* Paints each pixel that has a donor in its row or column. Returns whether any had none. */
static bool fill_once(const trc_canvas *canvas, float gap, int *above, int *below) {
    const float *inverse_depth = canvas->inverse_depth;
    int width = canvas->width, height = canvas->height;
    bool left_out = false;
    memset(below, 0, width * sizeof *below);
    for (int y = 0; y < height; y++) {
        size_t row = (size_t)y * width;
        int left = -1, right = 0;
        for (int x = 0; x < width; x++) {
            if (inverse_depth[row + x] > 0)
                continue;
            if (right <= x)
                for (left = x - 1, right = x; right < width && !(inverse_depth[row + right] > 0);)
                    right++;
            if (below[x] <= y)
                for (above[x] = y - 1, below[x] = y;
                     below[x] < height && !(inverse_depth[(size_t)below[x] * width + x] > 0);)
                    below[x]++;
            donor donors[4];
            int count = 0;
            if (left >= 0)
                donors[count++] = (donor){row + left, x - left};
            if (right < width)
                donors[count++] = (donor){row + right, right - x};
            if (above[x] >= 0)
                donors[count++] = (donor){(size_t)above[x] * width + x, y - above[x]};
            if (below[x] < height)
                donors[count++] = (donor){(size_t)below[x] * width + x, below[x] - y};
            if (count)
                paint(canvas, row + x, donors, count, gap);
            left_out |= !count;
        }
    }
    return left_out;
}

bool trc_fill_disocclusions(const trc_canvas *canvas, float gap,
                            const trc_render_scratch *scratch) {
    /* One pixel completes its row and column in the first round, and the picture in the second. */
    bool left_out = true;
    float *inverse_depth = canvas->inverse_depth;
    for (int round = 0; round < 2 && left_out; round++) {
        left_out = fill_once(canvas, gap, scratch->integers[0], scratch->integers[1]);
        for (size_t i = 0, pixels = (size_t)canvas->width * canvas->height; i < pixels; i++)
            inverse_depth[i] = fabsf(inverse_depth[i]);
    }
    return !left_out;
}
