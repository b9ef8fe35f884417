/* Aligns a predicted frame with the regions of the frame being coded. Motion is never exact, so its
 * edges lie a little off the true ones, and the pixels between belong to the wrong surface. */
#include <string.h>

#include "common/pyramid/predict.h"

enum {
    UNKNOWN = -1,
    REACH = 4 /* pixels: more corrects more edges, but matches more of them wrongly */
};

typedef struct {
    int32_t *values;
    const trc_level *pixels;
    const uint8_t *predicted_cracks;
    int32_t min, max;
} alignment;

static bool is_open(const alignment *a, int32_t pixel, int side) {
    return !(a->pixels->closed[pixel] & (1 << side | TRC_HOLE));
}

/* Whether the prediction has a crack on a side, which must be open. */
static bool has_predicted_crack(const alignment *a, int32_t pixel, int side) {
    int32_t owner = side & 1 ? pixel + a->pixels->strides[side] : pixel;
    return a->predicted_cracks[owner] & (side < TRC_UP ? TRC_CRACK_LEFT : TRC_CRACK_UP);
}

/* The pixels from this one to a closed side. 0 if a predicted crack or REACH comes first. */
static int distance_to_closed(const alignment *a, int32_t pixel, int side) {
    for (int count = 1; count <= REACH; count++, pixel += a->pixels->strides[side]) {
        if (!is_open(a, pixel, side))
            return count;
        if (has_predicted_crack(a, pixel, side))
            return 0;
    }
    return 0;
}

/* Continues the surface at a pixel over the next few. Its slope matters under an error bound. */
static void extend(const alignment *a, int32_t pixel, int side, int count) {
    int32_t stride = a->pixels->strides[side], value = a->values[pixel], slope = 0;
    if (value == UNKNOWN)
        return;
    if (is_open(a, pixel, side ^ 1) && !has_predicted_crack(a, pixel, side ^ 1) &&
        a->values[pixel - stride] != UNKNOWN)
        slope = value - a->values[pixel - stride];
    for (int i = 1; i <= count; i++)
        a->values[pixel + i * stride] = (int32_t)trc_clamp(value + i * slope, a->min, a->max);
}

/* Moves a predicted crack, before `pixel` along one axis, to the nearest closed side. */
static void move_crack(const alignment *a, int32_t pixel, int back) {
    if (!is_open(a, pixel, back))
        return;
    int32_t other = pixel + a->pixels->strides[back];
    int ahead = distance_to_closed(a, pixel, back ^ 1), behind = distance_to_closed(a, other, back);
    if (ahead && (!behind || ahead <= behind))
        extend(a, other, back ^ 1, ahead);
    else if (behind)
        extend(a, pixel, back, behind);
}

static bool copy_from(const alignment *a, int32_t pixel, int side) {
    if (!is_open(a, pixel, side))
        return false;
    a->values[pixel] = a->values[pixel + a->pixels->strides[side]];
    return a->values[pixel] != UNKNOWN;
}

/* What the prediction deficits is taken from a neighbour on the same surface, or else from any. */
static void fill_gaps(const alignment *a, const uint8_t *gaps) {
    int32_t count = a->pixels->cells, last = a->min;
    const uint8_t *first = memchr(gaps, 1, (size_t)count);
    if (!first)
        return;
    for (int32_t i = (int32_t)(first - gaps); i < count; i++)
        if (a->values[i] == UNKNOWN && !copy_from(a, i, TRC_LEFT))
            copy_from(a, i, TRC_UP);
    for (int32_t i = count - 1; i >= 0; i--) {
        if (a->values[i] == UNKNOWN && !copy_from(a, i, TRC_RIGHT) && !copy_from(a, i, TRC_DOWN))
            a->values[i] = last;
        last = a->values[i];
    }
}

void trc_align_reference(const trc_level *pixels, const trc_plane *frame,
                         const trc_side_info *side) {
    int shift = trc_value_shift(frame);
    int32_t lowest = frame->lowest, highest = frame->highest, count = pixels->cells;
    const int32_t *samples = side->prediction->samples;
    int32_t *reference = side->reference;
    const uint8_t *gaps = side->prediction->holes;
    for (int32_t i = 0; i < count; i++)
        reference[i] = trc_clamp32(samples[i], lowest, highest) << shift | -gaps[i];
    alignment a = {reference, pixels, side->predicted_cracks, lowest << shift, highest << shift};
    for (int32_t i = 0; a.predicted_cracks && i < count; i++) {
        if (a.predicted_cracks[i] & TRC_CRACK_LEFT)
            move_crack(&a, i, TRC_LEFT);
        if (a.predicted_cracks[i] & TRC_CRACK_UP)
            move_crack(&a, i, TRC_UP);
    }
    fill_gaps(&a, gaps);
}
