/* The pyramid's loops over whole rows, written so that the compiler vectorises them. */
#include "common/pyramid/kernels.h"

#include <string.h>

#include "common/pyramid/warped.h"

/* A row, the offsets of the rows above and below (0 at the border), and the border's sides. */
typedef struct {
    const uint8_t *holes, *cracks;
    ptrdiff_t up, down;
    uint8_t border;
    uint8_t separating; /* 1 unless holes are bridged */
} pixel_row;

/* At the border, `left` or `right` is 0: the pixel reads itself, on a side that is closed. */
static inline uint8_t closed_sides(pixel_row r, ptrdiff_t x, ptrdiff_t left, ptrdiff_t right) {
    uint8_t beside = (uint8_t)(r.holes[x + left] << TRC_LEFT | r.holes[x + right] << TRC_RIGHT |
                               r.holes[x + r.up] << TRC_UP | r.holes[x + r.down] << TRC_DOWN);
    uint8_t closed = r.border | (beside & -r.separating) | !left << TRC_LEFT | !right << TRC_RIGHT |
                     (r.cracks[x] & TRC_CRACK_LEFT ? 1 << TRC_LEFT : 0) |
                     (r.cracks[x + right] & TRC_CRACK_LEFT ? 1 << TRC_RIGHT : 0) |
                     (r.cracks[x] & TRC_CRACK_UP ? 1 << TRC_UP : 0) |
                     (r.cracks[x + r.down] & TRC_CRACK_UP ? 1 << TRC_DOWN : 0);
    /* An unbridged hole has no closed sides, so that a cell without any has no pieces. */
    return r.holes[x] ? TRC_HOLE | (closed & (r.separating - 1)) : closed;
}

static void close_row(uint8_t *restrict closed, pixel_row row, ptrdiff_t width) {
    closed[0] = closed_sides(row, 0, 0, width > 1);
    for (ptrdiff_t x = 1; x < width - 1; x++)
        closed[x] = closed_sides(row, x, -1, 1);
    closed[width - 1] = closed_sides(row, width - 1, -(width > 1), 0);
}

static void close_cells(trc_level *level) {
    const trc_level *fine = level - 1;
    size_t width = (size_t)fine->width;
    for (int y = 0; y < level->height; y++) {
        const uint8_t *upper = fine->closed + (size_t)(2 * y) * width;
        const uint8_t *lower = 2 * y + 1 < fine->height ? upper + width : upper;
        uint8_t *restrict row = level->closed + (size_t)y * (size_t)level->width;
        for (size_t x = 0; x < width / 2; x++)
            row[x] = upper[2 * x] | upper[2 * x + 1] | lower[2 * x] | lower[2 * x + 1];
        if (width % 2)
            row[width / 2] = upper[width - 1] | lower[width - 1];
    }
    int32_t *first = level->first;
    for (int32_t cell = 0, cells = level->cells; cell < cells; cell++)
        first[cell] = cell;
}

static void find_closed_sides(trc_shape *shape, const uint8_t *holes, const uint8_t *cracks) {
    ptrdiff_t width = shape->levels->width, height = shape->levels->height;
    for (ptrdiff_t y = 0; y < height; y++) {
        bool first = y == 0, last = y == height - 1;
        pixel_row row = {holes + y * width,
                         cracks + y * width,
                         first ? 0 : -width,
                         last ? 0 : width,
                         (uint8_t)(first << TRC_UP | last << TRC_DOWN),
                         !shape->bridged};
        close_row(shape->levels->closed + y * width, row, width);
    }
    for (int k = 1; k <= shape->top; k++)
        close_cells(&shape->levels[k]);
}

static void average_cells(const trc_level *level, const int32_t *fine, int shift, int32_t *values) {
    size_t width = (size_t)level[-1].width;
    for (size_t y = 0; y < (size_t)level[-1].height / 2; y++) {
        const int32_t *upper = fine + 2 * y * width, *lower = upper + width;
        int32_t *restrict row = values + y * (size_t)level->width;
        for (size_t x = 0; x < width / 2; x++) {
            int32_t sum = upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1];
            row[x] = ((sum << shift) + 2) >> 2;
        }
    }
}

typedef struct {
    int32_t value, slope_x, slope_y, roughness;
} cell_fit;

/* The same plane and roughness as trc_fit_inner's. */
TRC_INLINE cell_fit fit_cell(const int32_t *v, ptrdiff_t width) {
    cell_fit p = {v[0], (v[1] - v[-1]) >> 1, (v[width] - v[-width]) >> 1, 0};
    int32_t falling = p.slope_x + p.slope_y, rising = p.slope_x - p.slope_y;
    p.roughness = abs(v[1] + v[-1] - 2 * v[0]) + abs(v[width] + v[-width] - 2 * v[0]) +
                  abs(v[-width - 1] - v[0] + falling) + abs(v[width + 1] - v[0] - falling) +
                  abs(v[-width + 1] - v[0] - rising) + abs(v[width - 1] - v[0] + rising);
    return p;
}

TRC_INLINE int32_t child_of(cell_fit p, int32_t base, int quadrant, int32_t min, int32_t max) {
    int32_t x = quadrant % 2 * 2 - 1, y = quadrant / 2 * 2 - 1;
    return trc_clamp32(base + p.value + ((x * p.slope_x + y * p.slope_y + 2) >> 2), min, max);
}

TRC_INLINE void predict_cells(const trc_split *split, ptrdiff_t y, bool predicted,
                              int32_t *restrict upper, int32_t *restrict lower,
                              uint8_t *restrict grades) {
    const trc_level *level = split->level;
    ptrdiff_t width = level->width, fine_width = level[-1].width;
    int32_t min = split->min, max = split->max, step = split->full.steps[TRC_VERTICAL];
    const int32_t *values = split->values + y * width, *differences = NULL, *reference = NULL;
    if (predicted) {
        differences = split->differences + y * width;
        reference = split->child_reference + 2 * y * fine_width;
    }
    for (ptrdiff_t x = 1; x < width - 1; x++) {
        cell_fit p = fit_cell(values + x, width);
        int32_t inter = 0, bases[4] = {0};
        if (predicted) {
            cell_fit difference = fit_cell(differences + x, width);
            inter = -(difference.roughness <= p.roughness);
            p.value ^= (p.value ^ difference.value) & inter;
            p.slope_x ^= (p.slope_x ^ difference.slope_x) & inter;
            p.slope_y ^= (p.slope_y ^ difference.slope_y) & inter;
            p.roughness ^= (p.roughness ^ difference.roughness) & inter;
            for (int q = 0; q < 4; q++)
                bases[q] = reference[q / 2 * fine_width + 2 * x + q % 2] & inter;
        }
        upper[2 * x] = child_of(p, bases[0], 0, min, max);
        upper[2 * x + 1] = child_of(p, bases[1], 1, min, max);
        lower[2 * x] = child_of(p, bases[2], 2, min, max);
        lower[2 * x + 1] = child_of(p, bases[3], 3, min, max);
        grades[x] = (uint8_t)trc_grade(p.roughness, step);
    }
}

static void predict_row(const trc_split *split, ptrdiff_t y, uint8_t *restrict grades) {
    ptrdiff_t width = split->level->width, fine_width = split->level[-1].width;
    if (y == 0 || y == split->level->height - 1) {
        memset(grades, TRC_PARTIAL, (size_t)width);
        return;
    }
    int32_t *upper = split->child_values + 2 * y * fine_width;
    if (split->reference)
        predict_cells(split, y, true, upper, upper + fine_width, grades);
    else
        predict_cells(split, y, false, upper, upper + fine_width, grades);
    const uint8_t *closed = split->level->closed + y * width;
    for (ptrdiff_t x = 1; x < width - 1; x++) {
        const uint8_t *up = closed + x - width, *at = closed + x, *down = closed + x + width;
        uint8_t near =
            up[-1] | up[0] | up[1] | at[-1] | at[0] | at[1] | down[-1] | down[0] | down[1];
        grades[x] = at[0] ? TRC_PARTIAL : near ? TRC_NEAR : grades[x];
    }
    grades[0] = grades[width - 1] = TRC_PARTIAL;
}

static void round_to_samples(const trc_plane *frame, int shift) {
    int32_t *restrict samples = frame->samples, half = 1 << shift >> 1;
    const uint8_t *holes = frame->holes;
    for (size_t i = 0, pixels = trc_plane_pixels(frame); i < pixels; i++)
        samples[i] = (int32_t)(((uint32_t)samples[i] + (uint32_t)half) >> shift) & (holes[i] - 1);
}

TRC_INLINE int32_t pull_cell(const int32_t *upper, const int32_t *lower) {
    int32_t children[4] = {upper[0], upper[1], lower[0], lower[1]}, known = 0, sum = 0, all = 0;
    for (int q = 0; q < 4; q++) {
        int32_t is_known = !(children[q] & TRC_GUESSED);
        known += is_known;
        sum += children[q] & TRC_VALUE_MASK & -is_known;
        all += children[q] & TRC_VALUE_MASK;
    }
    int32_t mean = known == 3 ? (int32_t)((uint32_t)sum / 3) : sum >> (known >> 1);
    return (known ? mean : all >> 2 | TRC_GUESSED) | (known < 4 ? TRC_HAS_GUESSED_CHILD : 0);
}

static void pull_cells(const trc_level *level, const int32_t *fine, int32_t *values) {
    size_t width = (size_t)level[-1].width;
    memset(values, 0, (size_t)level->cells * sizeof *values);
    for (size_t y = 0; y < (size_t)level[-1].height / 2; y++) {
        const int32_t *upper = fine + 2 * y * width, *lower = upper + width;
        const uint8_t *closed = level->closed + y * (size_t)level->width;
        int32_t *restrict row = values + y * (size_t)level->width;
        for (size_t x = 0; x < width / 2; x++)
            row[x] = pull_cell(upper + 2 * x, lower + 2 * x) & -!closed[x];
    }
}

/* A pixel with a hole or a closed side along the axis stays as it is. */
TRC_INLINE int32_t smooth_along(const uint8_t *closed, const int32_t *values, ptrdiff_t step,
                                int sides) {
    int32_t mean = (int32_t)((uint32_t)(values[-step] + values[0] + values[step]) / 3);
    return (*closed & sides) | ((closed[-step] | *closed | closed[step]) & TRC_HOLE) ? *values
                                                                                     : mean;
}

static void smooth(const trc_level *pixels, int32_t *restrict values, int32_t max_change,
                   int32_t *restrict scratch) {
    enum { ACROSS = 1 << TRC_LEFT | 1 << TRC_RIGHT, DOWN = 1 << TRC_UP | 1 << TRC_DOWN };
    const uint8_t *closed = pixels->closed;
    ptrdiff_t count = pixels->cells, width = pixels->width;
    scratch[0] = values[0];
    scratch[count - 1] = values[count - 1];
    for (ptrdiff_t i = 1; i < count - 1; i++)
        scratch[i] = smooth_along(closed + i, values + i, 1, ACROSS);
    for (ptrdiff_t i = width; i < count - width; i++)
        values[i] += trc_clamp32(smooth_along(closed + i, scratch + i, width, DOWN) - values[i],
                                 -max_change, max_change);
}

const trc_pyramid_kernels TRC_KERNEL(trc_pyramid_kernels) = {
    find_closed_sides,
    average_cells,
    predict_row,
    TRC_KERNEL(trc_predict_near_boundaries),
    TRC_KERNEL(trc_gather_features),
    round_to_samples,
    pull_cells,
    smooth};
