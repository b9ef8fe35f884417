/* Gathers a node's neighbours along the links, fits a plane to them, and predicts its children. */
#include "common/pyramid/predict.h"

#include <stdlib.h>

enum { SELF = -1, NOWHERE = -2 };

/* Each neighbour is one link on from a nearer one: along x if that leads there, else along y. */
static const struct {
    int8_t x, y, before_x, before_y;
} PLACES[TRC_NEIGHBOURS] = {
    {-1, 0, SELF, NOWHERE}, {1, 0, SELF, NOWHERE}, {0, -1, NOWHERE, SELF}, {0, 1, NOWHERE, SELF},
    {-1, -1, 2, 0},         {1, -1, 2, 1},         {-1, 1, 3, 0},          {1, 1, 3, 1},
    {-2, 0, 0, NOWHERE},    {2, 0, 1, NOWHERE},    {0, -2, NOWHERE, 2},    {0, 2, NOWHERE, 3},
    {-2, -1, 4, 8},         {2, -1, 5, 9},         {-2, 1, 6, 8},          {2, 1, 7, 9},
    {-1, -2, 10, 4},        {1, -2, 10, 5},        {-1, 2, 11, 6},         {1, 2, 11, 7},
    {-2, -2, 16, 12},       {2, -2, 17, 13},       {-2, 2, 18, 14},        {2, 2, 19, 15}};

TRC_INLINE int32_t follow(const trc_window *window, const trc_level *level, int before, int side) {
    int32_t from = before == SELF ? window->node : before < 0 ? TRC_NO_NODE : window->nodes[before];
    return from == TRC_NO_NODE ? TRC_NO_NODE : trc_link(level, from, side);
}

/* Finds neighbours `begin` to `end`. `full` says whether every cell before them is full, and the
 * result whether these are too. */
TRC_INLINE bool gather(trc_window *window, const trc_level *level, int begin, int end, bool full) {
    if (full) {
        uint8_t closed = 0;
#pragma GCC unroll 16
        for (int i = begin; i < end; i++) {
            window->nodes[i] = window->node + PLACES[i].y * level->width + PLACES[i].x;
            window->deficits[i] = 0;
            window->x[i] = PLACES[i].x * TRC_CELL;
            window->y[i] = PLACES[i].y * TRC_CELL;
            closed |= level->closed[window->nodes[i]];
        }
        if (!closed)
            return true;
    }
#pragma GCC unroll 16
    for (int i = begin; i < end; i++) {
        int32_t node =
            follow(window, level, PLACES[i].before_x, PLACES[i].x < 0 ? TRC_LEFT : TRC_RIGHT);
        if (node == TRC_NO_NODE)
            node = follow(window, level, PLACES[i].before_y, PLACES[i].y < 0 ? TRC_UP : TRC_DOWN);
        window->nodes[i] = node;
        window->x[i] = PLACES[i].x * TRC_CELL - window->moments.x;
        window->y[i] = PLACES[i].y * TRC_CELL - window->moments.y;
        window->deficits[i] = node == TRC_NO_NODE ? TRC_ABSENT : 0;
        if (trc_is_piece(level, node)) {
            trc_moments moments = trc_moments_of(level, node);
            window->x[i] += moments.x;
            window->y[i] += moments.y;
            window->deficits[i] = trc_deficit(level, moments.mass);
        }
    }
    return false;
}

/* Weighted least squares. The shifts keep every product within 63 bits. */
static void fit_slopes(trc_fit *fit, const trc_window *window, const int32_t *values) {
    enum { RIDGE = 1 << 9 }; /* regularises the fit when the neighbours lie on one line */
    int32_t xx = 0, xy = 0, yy = 0;
    int64_t xv = 0, yv = 0;
    for (int i = 0; i < TRC_INNER; i++) {
        if (window->deficits[i] == TRC_ABSENT)
            continue;
        int32_t weight = (4 - window->deficits[i] / 64) * (i < 4 ? 4 : 1);
        int32_t x = weight * window->x[i], y = weight * window->y[i];
        int64_t rise = values[window->nodes[i]] - fit->value;
        xx += x * window->x[i];
        xy += x * window->y[i];
        yy += y * window->y[i];
        xv += x * rise;
        yv += y * rise;
    }
    int64_t a = (xx >> 8) + RIDGE, b = xy >> 8, c = (yy >> 8) + RIDGE;
    int64_t inverse = (INT64_C(1) << 60) / (a * c - b * b);
    a = a * inverse >> 24;
    b = b * inverse >> 24;
    c = c * inverse >> 24;
    xv >>= 14;
    yv >>= 14;
    fit->slopes.x = (int32_t)trc_clamp((c * xv - b * yv) >> 20, -TRC_VALUE_LIMIT, TRC_VALUE_LIMIT);
    fit->slopes.y = (int32_t)trc_clamp((a * yv - b * xv) >> 20, -TRC_VALUE_LIMIT, TRC_VALUE_LIMIT);
}

TRC_INLINE void measure(trc_fit *fit, const trc_window *window, const int32_t *values, int begin,
                        int end, bool full) {
    if (full) {
#pragma GCC unroll 16
        for (int i = begin; i < end; i++)
            fit->offsets[i] = values[window->nodes[i]] - fit->value - PLACES[i].x * fit->slopes.x -
                              PLACES[i].y * fit->slopes.y;
        return;
    }
    for (int i = begin; i < end; i++)
        fit->offsets[i] = window->deficits[i] == TRC_ABSENT
                              ? 0
                              : values[window->nodes[i]] - fit->value -
                                    trc_rise(&fit->slopes, window->x[i], window->y[i]);
}

void trc_fit_inner(trc_fit *fit, const trc_window *window, const int32_t *values) {
    const int32_t *nodes = window->nodes;
    fit->value = values[window->node];
    if (window->inner_full) {
        fit->slopes.x = (values[nodes[TRC_RIGHT]] - values[nodes[TRC_LEFT]]) >> 1;
        fit->slopes.y = (values[nodes[TRC_DOWN]] - values[nodes[TRC_UP]]) >> 1;
    } else {
        fit_slopes(fit, window, values);
    }
    measure(fit, window, values, 0, TRC_INNER, window->inner_full);
    fit->roughness = 0;
    for (int i = 0; i < TRC_INNER; i++)
        fit->roughness += abs(fit->offsets[i]);
}

void trc_add_outer_ring(trc_neighbourhood *around, const trc_level *level, const int32_t *values) {
    bool full =
        gather(&around->window, level, TRC_INNER, TRC_NEIGHBOURS, around->window.inner_full);
    measure(&around->fit, &around->window, values, TRC_INNER, TRC_NEIGHBOURS, full);
}

void trc_predict_children(const trc_split *split, const trc_parent *parent, int32_t value,
                          trc_slopes slopes, bool inter) {
    TRC_EACH_ROUND(round, parent, split->level)
    for (int q = 0; q < 4; q++)
        trc_set_child(split->child_values, round->children[q],
                      trc_plane_at_child(split, round, q, value, slopes, inter));
}

void trc_predict_from_window(const trc_split *split, const trc_parent *parent,
                             trc_neighbourhood *around) {
    trc_window *window = &around->window;
    window->node = parent->node;
    window->moments = parent->moments;
    window->inner_full =
        gather(window, split->level, 0, TRC_INNER, !trc_is_piece(split->level, parent->node));
    trc_fit_inner(&around->fit, window, split->values);
    around->inter = false;
    if (split->differences) {
        trc_fit inter_fit;
        trc_fit_inner(&inter_fit, window, split->differences);
        around->inter = inter_fit.roughness <= around->fit.roughness;
        if (around->inter)
            around->fit = inter_fit;
    }
    trc_predict_children(split, parent, around->fit.value, around->fit.slopes, around->inter);
}

void trc_restore_mean(const trc_split *split, const trc_parent *parent) {
    int32_t *values = split->child_values, min = split->min, max = split->max;
    int64_t sum = 0;
    TRC_EACH_ROUND(round, parent, split->level)
    sum += trc_weighted_sum(round, values);
    int32_t excess = trc_mean_of(sum, parent->moments.mass) - parent->mean;
    TRC_EACH_ROUND(round, parent, split->level)
    for (int q = 0; q < 4; q++)
        trc_set_child(values, round->children[q],
                      trc_clamp32(trc_child_value(values, round->children[q]) - excess, min, max));
}
