/* Goes down the pyramid level by level. A node on a smooth surface may be skipped, which leaves its
 * children on the fitted plane; every other node gets details. */
#include <string.h>

#include "common/dsp/scan.h"
#include "common/entropy/meter.h"
#include "common/motion/flags.h"
#include "common/pyramid/coefficients.h"
#include "common/pyramid/kernels.h"
#include "common/pyramid/warped.h"

enum {
    ROW_PADDING = 16,      /* a scan may read a word past a row's end */
    SIGNIFICANT_GRADES = 2 /* what a neighbour with a nonzero index adds to a grade */
};

bool trc_pyramid_init(trc_pyramid *pyramid, const trc_model *model, trc_simd simd, int width,
                      int height) {
    *pyramid = (trc_pyramid){.networks = {model->pyramid_intra, model->pyramid_inter},
                             .rows = calloc(3, (size_t)width + ROW_PADDING)};
    return pyramid->rows && trc_shape_init(&pyramid->shape, simd, width, height);
}

bool trc_pyramid_prepare(trc_pyramid *pyramid, const trc_plane *frame, const trc_side_info *side,
                         bool bridged) {
    trc_shape *shape = &pyramid->shape;
    pyramid->predicted = side->prediction != NULL;
    pyramid->warped = pyramid->predicted && trc_is_warped(side->predicted_cracks);
    if (!trc_shape_build(shape, frame->holes, side->cracks, bridged) ||
        !trc_field_fit(&pyramid->values, shape, frame->samples) ||
        !trc_field_fit(&pyramid->history, shape, NULL))
        return false;
    for (int k = 1; k <= shape->top; k++)
        if (!trc_buffer_reserve(&pyramid->piece_grades, (size_t)shape->levels[k].piece_count))
            return false;
    if (!side->prediction)
        return true;
    if (!trc_field_fit(&pyramid->differences, shape, NULL) ||
        !trc_field_fit(&pyramid->reference, shape, side->reference))
        return false;
    if (pyramid->warped)
        trc_make_warped_reference(shape, &pyramid->reference, frame, side);
    else
        trc_align_reference(shape->levels, frame, side);
    trc_field_average(&pyramid->reference, shape);
    return true;
}

void trc_pyramid_free(trc_pyramid *pyramid) {
    trc_shape_free(&pyramid->shape);
    trc_field_free(&pyramid->values);
    trc_field_free(&pyramid->history);
    trc_field_free(&pyramid->reference);
    trc_field_free(&pyramid->differences);
    trc_buffer_free(&pyramid->piece_grades);
    free(pyramid->rows);
}

typedef struct {
    trc_coefficient_coder coefficients;
    trc_split split;
    bool coded;     /* the level is above the header's finest, so it has flags and indices */
    int skip_grade; /* nodes up to this grade may be skipped */
    uint32_t seen[TRC_GRADES], flagged[TRC_GRADES]; /* counts of such nodes in this level */
    trc_grades grades;
    uint8_t *significant, *above; /* the cells with a nonzero index, in this row and the last */
} level_coder;

/* Codes how many of `count` consecutive nodes are skipped before the first that is flagged. */
TRC_INLINE int code_skips(level_coder *l, int32_t node, int count, int grade) {
    if (!l->coded)
        return count;
    trc_coder *coder = l->coefficients.coder;
    trc_pyramid_chooser *chooser = l->coefficients.chooser;
    /* The prior is half a flag in 512 nodes, and its rate doubles with each grade. */
    uint64_t estimate = ((uint64_t)l->flagged[grade] * 2 + 1) * (uint64_t)count *
                        (TRC_PROBABILITY_ONE / 2) / ((uint64_t)l->seen[grade] + (512U >> grade));
    uint32_t probability = (uint32_t)trc_clamp((int64_t)estimate, 1, TRC_PROBABILITY_ONE * 3 / 4);
    int skips =
        chooser ? chooser->skip(chooser, l->split.level->k, node, count, probability) : count;
    if (!trc_code_bit(coder, skips < count, probability)) {
        l->seen[grade] += (uint32_t)count;
        return count;
    }
    int at = 0;
    while (at + 1 < count &&
           !trc_code_bit(coder, skips == at, (uint32_t)(TRC_PROBABILITY_ONE / (count - at))))
        at++;
    l->seen[grade] += (uint32_t)at + 1;
    l->flagged[grade]++;
    return at;
}

TRC_INLINE int raise_grade(const level_coder *l, int x, int grade) {
    int near = l->significant[x - 1] | l->above[x - 1] | l->above[x] | l->above[x + 1];
    return trc_min((grade & TRC_GRADE_BITS) + near * SIGNIFICANT_GRADES, TRC_GRADES - 1);
}

/* Splits a node that has details, or twins. */
static void split_node(level_coder *l, int x, int32_t node, bool has_details, bool flagged) {
    trc_parent parent = trc_parent_at(&l->split, node);
    if (has_details)
        l->significant[x] |=
            trc_code_details(&l->coefficients, &l->split, &parent, l->coded, flagged);
    if (l->coded && parent.has_twins)
        trc_code_twins(&l->coefficients, &l->split, &parent);
    trc_restore_mean(&l->split, &parent);
}

TRC_INLINE void split_pieces(level_coder *l, int x, int32_t cell) {
    const trc_level *level = l->split.level;
    trc_nodes nodes = trc_nodes_in(level, cell);
    for (int32_t node = nodes.begin; node < nodes.end; node++) {
        int flags = l->grades.pieces[node - level->cells], grade = raise_grade(l, x, flags);
        if (flags & TRC_MASSLESS)
            continue;
        bool skippable = grade <= l->skip_grade;
        bool has_details = !skippable || code_skips(l, node, 1, grade) == 0;
        if (has_details || flags & TRC_HAS_TWINS)
            split_node(l, x, node, has_details, skippable);
    }
}

/* Splits the full cell at x, with the run of grade 0 that an interior one may start. Returns the
 * count. */
TRC_INLINE int split_cells(level_coder *l, int x, int32_t cell) {
    int flags = l->grades.cells[x], grade = raise_grade(l, x, flags), count = 1, at = 0;
    bool skippable = grade <= l->skip_grade;
    if (skippable && !(grade | flags)) {
        ptrdiff_t smooth = trc_scan(l->grades.cells + x + 1, 0, TRC_MAX_SKIP_RUN - 1, 0xFF);
        count += (int)trc_scan(l->above + x + 2, 0, smooth, 0xFF);
        at = code_skips(l, cell, count, 0);
    } else if (skippable) {
        at = code_skips(l, cell, 1, grade);
    }
    if (at == count)
        return count;
    split_node(l, x + at, cell + at, true, skippable);
    return at + 1;
}

static void split_level(level_coder *l, const trc_pyramid_kernels *kernels) {
    const trc_level *level = l->split.level;
    uint8_t empty = l->split.bridged ? 0xFF : TRC_HOLE; /* `closed` of a cell without nodes */
    int width = level->width;
    memset(l->seen, 0, sizeof l->seen);
    memset(l->flagged, 0, sizeof l->flagged);
    memset(l->significant - 1, 0, (size_t)width + 2);
    for (int32_t y = 0, piece = level->cells; y < level->height; y++) {
        uint8_t *recycled = l->above;
        l->above = l->significant;
        l->significant = recycled;
        memset(l->significant - 1, 0, (size_t)width + 2);
        kernels->predict_row(&l->split, y, l->grades.cells);
        piece = kernels->predict_near_boundaries(&l->split, y, piece, l->grades);
        for (int x = 0; x < width;) {
            int32_t cell = y * width + x;
            int count = 1;
            if (l->grades.cells[x] != TRC_PARTIAL)
                count = split_cells(l, x, cell);
            else if (level->closed[cell] != empty)
                split_pieces(l, x, cell);
            trc_charge_cells(l->coefficients.coder, level->k, x, y, count,
                             l->significant[x + count - 1]);
            x += count;
        }
    }
}

static void clear_history(trc_pyramid *pyramid, int k) {
    if (k > 0)
        memset(pyramid->history.levels[k], 0,
               (size_t)trc_node_count(&pyramid->shape.levels[k]) * sizeof(int32_t));
}

static void start_level(trc_split *split, trc_pyramid *pyramid, int k) {
    split->level = &pyramid->shape.levels[k];
    split->values = pyramid->values.levels[k];
    split->child_values = pyramid->values.levels[k - 1];
    int32_t mass = 1 << 2 * trc_min(k - 1, 14);
    trc_haar_of_masses(&split->full, (int32_t[]){mass, mass, mass, mass}, split->step);
    clear_history(pyramid, k - 1);
    if (!pyramid->predicted)
        return;
    split->reference = pyramid->reference.levels[k];
    split->child_reference = pyramid->reference.levels[k - 1];
    split->differences = pyramid->differences.levels[k];
    for (int32_t node = 0, count = trc_node_count(split->level); node < count; node++)
        pyramid->differences.levels[k][node] = split->values[node] - split->reference[node];
}

void trc_code_pyramid(trc_pyramid *pyramid, trc_coder *coder, const trc_samples_header *header,
                      trc_pyramid_chooser *chooser, const trc_plane *frame) {
    const trc_pyramid_kernels *kernels = trc_pyramid_kernels_for(pyramid->shape.simd);
    int shift = trc_value_shift(frame), top = pyramid->shape.top;
    size_t row = (size_t)frame->width + ROW_PADDING;
    level_coder l = {.coefficients = {.pyramid = pyramid, .coder = coder, .chooser = chooser},
                     .split = {.step = trc_step_of(header->step_code),
                               .min = frame->lowest << shift,
                               .max = frame->highest << shift,
                               .shift = shift,
                               .bridged = pyramid->shape.bridged},
                     .grades = {pyramid->rows, pyramid->piece_grades.data},
                     .significant = pyramid->rows + row + 1,
                     .above = pyramid->rows + 2 * row + 1};
    clear_history(pyramid, top);
    trc_code_roots(&l.coefficients, &l.split, top);
    for (int k = top; k > 0; k--) {
        start_level(&l.split, pyramid, k);
        l.coded = k > header->finest;
        /* Coarse nodes are few and predict everything below them, so fewer may be skipped. */
        l.skip_grade = header->skip_grade - (k > 1 ? k : 0);
        split_level(&l, kernels);
        trc_code_roots(&l.coefficients, &l.split, k - 1);
    }
    kernels->round_to_samples(frame, shift);
}
