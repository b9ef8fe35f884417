/* A depth error slides a pixel sideways, so it costs the square of the contrast with its neighbours
 * in the rendered row: the texture's gradient and, on a silhouette, the background that it is moved
 * in front of. */
#include "encoder/analysis/synthesis_weights.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The least weight. Plain areas still need about the right depth, or they would cover others. */
#define FLOOR 0.03F
/* A silhouette against the texture's gradient: its edge is not blurred by the lens. */
#define SILHOUETTE 2.5F
/* And a pixel inside an object, where a renderer may let the background through a crack. */
#define COVERING 0.25F

/* Points nearer than the mean distance over this count no more: a few strays would take all bits.
 */
#define NEAREST 4

static float contrast(const uint8_t *color, int a, int b) {
    int sum = 0;
    for (int i = 0; i < 3; i++)
        sum += (color[3 * a + i] - color[3 * b + i]) * (color[3 * a + i] - color[3 * b + i]);
    return (float)sum;
}

static void weigh_texture(const uint8_t *color, int width, float *row) {
    float left = 0;
    for (int x = 0; x < width; x++) {
        float right = x + 1 < width ? contrast(color, x, x + 1) : 0;
        row[x] = 1 + left + right;
        left = right;
    }
}

/* How far a sample moves its point, in pixels, but for a constant. */
typedef struct {
    double shift;
    double typical; /* the mean distance, where the shift holds; 0 if samples are disparity */
} parallax;

static double motion_of(parallax law, int32_t sample) {
    return law.shift * (law.typical > 0 ? law.typical * law.typical / fmax(sample, 1) : sample);
}

static double mean_sample(const trc_plane *depth) {
    double sum = 0, valid = 0;
    for (size_t i = 0, pixels = trc_plane_pixels(depth); i < pixels; i++) {
        sum += depth->samples[i];
        valid += !depth->holes[i];
    }
    return valid > 0 ? sum / valid : 0;
}

/* A unit of distance moves a point by the inverse square of its distance. */
static void weigh_nearness(const int32_t *samples, int width, float typical, float *row) {
    for (int x = 0; x < width; x++) {
        float ratio = typical / fmaxf((float)samples[x], typical / NEAREST);
        row[x] *= ratio * ratio * ratio * ratio;
    }
}

/* The pixel that last landed on a column of the view. */
typedef struct {
    int32_t column, source;
} landing;

/* Warps a row to one side, `way` being -1 for the left. Taken against that way, later pixels cover
 * earlier ones. A pixel that covers another shows it by moving, above all at an object's edge. */
static void weigh_covering(const trc_plane *depth, int y, const uint8_t *color, parallax law,
                           int way, float *row) {
    enum { COLUMNS = 1024 }; /* the widest overlap that is noticed */
    landing view[COLUMNS];
    memset(view, -1, sizeof view);
    int width = depth->width, last = -1;
    const int32_t *samples = depth->samples + (size_t)y * width;
    const uint8_t *holes = depth->holes + (size_t)y * width;
    for (int x = way < 0 ? 0 : width - 1; x >= 0 && x < width; x -= way) {
        if (holes[x])
            continue;
        double motion = motion_of(law, samples[x]), at = x + way * motion + 0.5;
        if (!(fabs(at) < INT32_MAX))
            continue;
        int32_t column = (int32_t)floor(at);
        landing *spot = &view[(uint32_t)column % COLUMNS];
        bool edge = false;
        for (int next = x - 1; next <= x + 1; next += 2)
            edge |= next >= 0 && next < width &&
                    (holes[next] || motion - motion_of(law, samples[next]) >= 1);
        bool covers = spot->source >= 0 && spot->column == column && abs(spot->source - x) > 1;
        if (covers)
            row[x] += (edge ? SILHOUETTE : COVERING) * contrast(color, x, spot->source);
        /* The gap that opens behind an object is filled with the colour of this pixel. */
        if (last >= 0 && (motion_of(law, samples[last]) - motion >= 1 || abs(x - last) > 1))
            row[last] += SILHOUETTE * contrast(color, last, x);
        *spot = (landing){column, x};
        last = x;
    }
}

void trc_synthesis_weights(const trc_plane *depth, const uint8_t *color, size_t color_stride,
                           double shift, bool distance, float *weights) {
    parallax law = {fabs(shift), distance ? mean_sample(depth) : 0};
    for (int y = 0; y < depth->height; y++) {
        float *row = weights + (size_t)y * depth->width;
        weigh_texture(color + y * color_stride, depth->width, row);
        for (int way = -1; way <= 1; way += 2)
            weigh_covering(depth, y, color + y * color_stride, law, way, row);
        if (law.typical > 0)
            weigh_nearness(depth->samples + (size_t)y * depth->width, depth->width,
                           (float)law.typical, row);
    }
    size_t pixels = trc_plane_pixels(depth);
    double total = 0, valid = 0;
    for (size_t i = 0; i < pixels; i++) {
        total += depth->holes[i] ? 0 : weights[i];
        valid += !depth->holes[i];
    }
    float scale = valid > 0 ? (float)((1 - FLOOR) * valid / total) : 0;
    for (size_t i = 0; i < pixels; i++)
        weights[i] = FLOOR + scale * weights[i];
}
