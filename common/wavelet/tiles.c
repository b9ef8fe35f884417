/* Codes the details of one lattice: a flag for each tile, then for each cell of an open one. */
#include <string.h>

#include "common/wavelet/pass.h"

/* A cell's trace has four bits for the size of each index, then a bit for each sign. A tile's mark
 * is the sum of its sizes, and whether it leans on the reference. */
enum { LARGEST_TRACED = 15, SIGNS = 12, LARGEST_MARKED = 20, LEANS = 128 };

static const int NORMS[TRC_TIERS][TRC_CELL_DETAILS] = {{62, 62, 42}, {52, 52, 30}, {48, 48, 26}};

typedef struct {
    trc_tile_row row;
    trc_wavelet_pass *pass;
    int tier;
    uint16_t *traces;
    const uint16_t *parents;
    ptrdiff_t stride, parent_stride;
} tiling;

static inline unsigned size_in(unsigned trace, int detail) {
    return trace >> 4 * detail & LARGEST_TRACED;
}

static inline unsigned sign_in(unsigned trace, int detail) {
    return (size_in(trace, detail) != 0) + (trace >> (SIGNS + detail) & 1);
}

static inline unsigned total_of(unsigned trace) {
    return size_in(trace, 0) + size_in(trace, 1) + size_in(trace, 2);
}

/* Half octaves. */
static inline int class_of(unsigned energy) {
    energy += 2;
    int octave = 30 - __builtin_clz(energy), class = 2 * octave + (int)(energy >> octave & 1);
    return class < TRC_ENERGIES ? class : TRC_ENERGIES - 1;
}

/* What lies to the left of a cell, above it, and at its place on the lattice above. */
typedef struct {
    unsigned left, up, parent;
} surroundings;

static inline void choose_odds(trc_wavelet_cell *cell, trc_detail_odds *odds, surroundings s) {
    for (int d = 0; d < TRC_CELL_DETAILS; d++) {
        /* An edge goes on across the direction in which it is a detail. */
        unsigned left = size_in(s.left, d), up = size_in(s.up, d);
        unsigned along = d == TRC_BESIDE ? up : d == TRC_BELOW ? left : 0;
        int class = class_of(2 * (left + up) + 2 * along + size_in(s.parent, d));
        cell->nonzero[d] = odds->nonzero[d][class];
        cell->sizes[d] = &odds->sizes[class];
    }
}

/* At least one of the cell's indices is not zero. Returns its trace. */
static inline unsigned code_indices(const tiling *t, const trc_wavelet_cell *cell, surroundings s,
                                    const int32_t *indices) {
    trc_coder *coder = t->pass->coder;
    int last = cell->present[TRC_BETWEEN] ? TRC_BETWEEN : cell->present[TRC_BELOW];
    unsigned trace = 0;
    for (int d = 0; d < TRC_CELL_DETAILS; d++) {
        bool certain = d == last && !trace;
        if (!cell->present[d] ||
            (!certain && !trc_code_counted(coder, indices[d] != 0, &cell->nonzero[d][trace != 0])))
            continue;
        trc_bit_model *sign = &t->pass->details.negative[d][sign_in(s.left, d)][sign_in(s.up, d)];
        int negative = trc_code_counted(coder, indices[d] < 0, sign);
        int32_t size = trc_code_size(coder, abs(indices[d]), cell->sizes[d]);
        int32_t *detail = t->pass->plane + cell->at + t->row.offsets[d];
        *detail = trc_liftable(*detail + (int64_t)size * t->row.steps[d] * (1 - 2 * negative));
        trace |= (unsigned)(size < LARGEST_TRACED ? size : LARGEST_TRACED) << 4 * d |
                 (unsigned)negative << (SIGNS + d);
    }
    return trace;
}

static inline unsigned code_cell(const tiling *t, trc_wavelet_chooser *chooser, ptrdiff_t x,
                                 ptrdiff_t y) {
    const trc_lattice *lattice = t->row.lattice;
    const uint8_t *walls = trc_walls_of_row(lattice, 2 * y) + x;
    const ptrdiff_t *to = t->row.wall_offsets;
    trc_wavelet_cell cell;
    for (int d = 0; d < TRC_CELL_DETAILS; d++)
        cell.present[d] = !(walls[to[d]] & TRC_NO_DETAIL);
    if (!(cell.present[0] | cell.present[1] | cell.present[2]))
        return 0;
    uint16_t *own = t->traces + y * t->stride + x;
    surroundings s = {own[-1], own[-t->stride], t->parents[(y >> 1) * t->parent_stride + (x >> 1)]};
    bool walled = ((walls[to[TRC_BESIDE]] | walls[1]) & TRC_WALL_LEFT) |
                  ((walls[to[TRC_BELOW]] | walls[2 * lattice->stride]) & TRC_WALL_UP);
    unsigned energy = 2 * (total_of(s.left) + total_of(s.up)) + total_of(s.parent);
    cell.any = &t->pass->details.any[t->tier][walled][class_of(energy)];
    cell.at = 2 * y * lattice->pitch + x;
    int32_t indices[TRC_CELL_DETAILS] = {0};
    if (chooser) {
        choose_odds(&cell, &t->pass->details, s);
        chooser->quantise(chooser, &t->row, &cell, t->pass->plane, indices);
    }
    if (!trc_code_counted(t->pass->coder, indices[0] || indices[1] || indices[2], cell.any))
        return 0;
    if (!chooser) /* a reader seldom needs them */
        choose_odds(&cell, &t->pass->details, s);
    *own = (uint16_t)code_indices(t, &cell, s, indices);
    return total_of(*own);
}

/* Sets the details of some columns of cells to the reference's, or without one to 0. */
static void lay_details(const tiling *t, const int32_t *reference, int x, int end) {
    const trc_lattice *lattice = t->row.lattice;
    for (ptrdiff_t y = t->row.y; y < t->row.y + t->row.height; y++)
        for (int d = 0; d < TRC_CELL_DETAILS && 2 * y + (d != TRC_BESIDE) < lattice->height; d++) {
            ptrdiff_t at = 2 * y * lattice->pitch + t->row.offsets[d];
            int32_t *restrict details = t->pass->plane + at;
            int last = d != TRC_BELOW && lattice->odds < end ? lattice->odds : end;
            if (!reference)
                memset(details + x, 0, (size_t)(last - x) * sizeof *details);
            for (int i = x; reference && i < last; i++)
                details[i] = trc_liftable(reference[at + i]);
        }
}

static inline void code_tile(const tiling *t, trc_wavelet_chooser *chooser, int x) {
    trc_wavelet_pass *pass = t->pass;
    uint8_t *mark = pass->quick->marks + 1 + x / TRC_TILE; /* as yet, of the tile above */
    int end = x + TRC_TILE < t->row.lattice->evens ? x + TRC_TILE : t->row.lattice->evens;
    bool leans = false;
    if (pass->quick->predicted) {
        trc_bit_model *model = &pass->details.leans[mark[-1] / LEANS + mark[0] / LEANS];
        leans = trc_code_counted(pass->coder, chooser && chooser->leans(chooser, x, model), model);
    }
    if (leans)
        lay_details(t, pass->quick->reference, x, end);
    const uint16_t *upper = t->parents + t->row.y / 2 * t->parent_stride + x / 2;
    const uint16_t *lower = upper + t->parent_stride;
    unsigned energy = 2 * (mark[-1] % LEANS + mark[0] % LEANS), sum = 0;
    if (upper[0] | upper[1] | lower[0] | lower[1])
        energy +=
            3 * (total_of(upper[0]) + total_of(upper[1]) + total_of(lower[0]) + total_of(lower[1]));
    trc_bit_model *model = &pass->details.opens[t->tier][class_of(energy)];
    if (trc_code_counted(pass->coder, chooser && chooser->opens(chooser, x, leans, model), model))
        for (int y = t->row.y; y < t->row.y + t->row.height; y++)
            for (int column = x; column < end; column++)
                sum += code_cell(t, chooser, column, y);
    *mark = (uint8_t)((sum < LARGEST_MARKED ? sum : LARGEST_MARKED) + leans * LEANS);
}

/* Inlined twice, so that a reader carries none of the writer's work. */
static inline void code_row(const tiling *t, trc_wavelet_chooser *chooser) {
    for (int x = 0; x < t->row.lattice->evens; x += TRC_TILE)
        code_tile(t, chooser, x);
}

__attribute__((flatten)) static void code_rows(tiling *t) {
    trc_wavelet_chooser *chooser = t->pass->chooser;
    trc_tile_row *row = &t->row;
    for (int rows = (row->lattice->height + 1) / 2; row->y < rows; row->y += TRC_TILE) {
        row->height = rows - row->y < TRC_TILE ? rows - row->y : TRC_TILE;
        lay_details(t, NULL, 0, row->lattice->evens);
        if (chooser) {
            chooser->start_row(chooser, row);
            code_row(t, chooser);
        } else {
            code_row(t, NULL);
        }
    }
}

TRC_WIDEN(code_rows, (tiling * t), (t))

/* Traces have a margin of one cell all round. */
static ptrdiff_t trace_stride(const trc_lattice *lattice) {
    return lattice->evens + 2;
}

static void clear_traces(const trc_wavelet *quick, const trc_lattice *lattice) {
    size_t count = (size_t)trace_stride(lattice) * (size_t)((lattice->height + 1) / 2 + 2);
    memset(quick->traces[lattice->index % 2], 0, count * sizeof(uint16_t));
}

void trc_code_tiles(trc_wavelet_pass *pass, int k) {
    const trc_wavelet *quick = pass->quick;
    const trc_lattice *lattice = &quick->lattices.levels[k];
    tiling t = {
        .row = {.lattice = lattice,
                .offsets = {lattice->evens, lattice->pitch, lattice->evens + lattice->pitch},
                .wall_offsets = {lattice->to_odds, lattice->stride,
                                 lattice->to_odds + lattice->stride}},
        .pass = pass,
        .tier = k < TRC_TIERS ? k : TRC_TIERS - 1,
        .stride = trace_stride(lattice),
        .parent_stride = trace_stride(lattice + 1)};
    t.traces = quick->traces[k % 2] + t.stride + 1;
    t.parents = quick->traces[(k + 1) % 2] + t.parent_stride + 1;
    for (int d = 0; d < TRC_CELL_DETAILS; d++)
        t.row.steps[d] = trc_wavelet_step(pass, k, NORMS[t.tier][d]);
    if (k + 1 == quick->lattices.top)
        clear_traces(quick, lattice + 1);
    clear_traces(quick, lattice);
    memset(quick->marks, 0, (size_t)lattice->evens / TRC_TILE + 2);
    TRC_WIDEST(quick->lattices.simd, code_rows)(&t);
}
