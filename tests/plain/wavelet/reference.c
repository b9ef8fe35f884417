// The prediction, transformed with this frame's links ("The reference").
#include "tests/plain/wavelet/parts.h"

static void take_prediction(lattice *l, const plane *frame, const plane *prediction,
                            integer shift) {
    for (integer i = 0; i < l->width * l->height; i++) {
        integer sample = clamp(prediction->sample[i], frame->lowest, frame->highest);
        if (prediction->hole[i] && i > 0)
            l->points[i].value = l->points[i % l->width > 0 ? i - 1 : i - l->width].value;
        else
            l->points[i].value = shl(sample, shift);
    }
}

void make_wavelet_reference(wavelet *w, const plane *frame, const region_map *regions,
                            const plane *prediction) {
    build_lattices(w->ref, frame, regions);
    take_prediction(&w->ref[0], frame, prediction, w->shift);
    for (integer k = 0; k < w->top; k++) {
        lattice *l = &w->ref[k], *above = &w->ref[k + 1];
        limit_points(l);
        lift(l, ROW);
        lift(l, COLUMN);
        for (integer j = 0; j < above->height; j++)
            for (integer i = 0; i < above->width; i++)
                point_at(above, i, j)->value = point_at(l, 2 * i, 2 * j)->value;
    }
}

integer limited_reference(const wavelet *w, integer k, integer x, integer y) {
    return limit(point_at(&w->ref[k], x, y)->value);
}
