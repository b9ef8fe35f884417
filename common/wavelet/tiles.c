/* Codes the details of one lattice: a flag for each tile, then for each cell of a coded one. */
#include <string.h>

#include "common/entropy/meter.h"
#include "common/wavelet/coefficients.h"

/* Summaries are the context of later cells and tiles. A cell's has four bits for the magnitude of
 * each index, then a bit for each sign. A tile's is the sum of its magnitudes, and its inter flag.
 */

enum { MAX_MAGNITUDE = 15, SIGNS = 12, MAX_TILE_SUM = 20, INTER = 128 };

/* The norms of each subband's basis functions, as trc_wavelet_step takes them. */
static const int NORMS[TRC_TIERS][TRC_SUBBANDS] = {{62, 62, 42}, {52, 52, 30}, {48, 48, 26}};

typedef struct {
    trc_tile_row row;
    const trc_wavelet_pass *pass;
    trc_detail_contexts *contexts;
    int tier;
    uint16_t *cells; /* the summaries of this lattice, and of the one above */
    const uint16_t *parents;
    ptrdiff_t stride, parent_stride;
} tile_coder;

static inline unsigned magnitude_in(unsigned summary, int detail) {
    return summary >> 4 * detail & MAX_MAGNITUDE;
}

static inline unsigned sign_in(unsigned summary, int detail) {
    return (magnitude_in(summary, detail) != 0) + (summary >> (SIGNS + detail) & 1);
}

static inline unsigned total_of(unsigned summary) {
    return magnitude_in(summary, 0) + magnitude_in(summary, 1) + magnitude_in(summary, 2);
}

/* Classes are half octaves of the energy. */
static inline int class_of(unsigned energy) {
    energy += 2;
    int octave = 30 - __builtin_clz(energy);
    return trc_min(2 * octave + (int)(energy >> octave & 1), TRC_ENERGIES - 1);
}

/* The summaries of the cells to the left, above, and at the same place on the coarser lattice. */
typedef struct {
    unsigned left, up, parent;
} neighbours;

static inline void choose_contexts(trc_wavelet_cell *cell, trc_detail_contexts *contexts,
                                   neighbours s) {
    for (int d = 0; d < TRC_SUBBANDS; d++) {
        /* HL responds to vertical edges, which continue from above, and LH to horizontal ones. */
        unsigned left = magnitude_in(s.left, d), up = magnitude_in(s.up, d);
        unsigned along = d == TRC_HL ? up : d == TRC_LH ? left : 0;
        int class = class_of(2 * (left + up) + 2 * along + magnitude_in(s.parent, d));
        cell->nonzero[d] = contexts->nonzero[d][class];
        cell->magnitudes[d] = &contexts->magnitudes[class];
    }
}

/* At least one of the cell's indices is not zero. Returns its summary. */
static inline unsigned code_indices(const tile_coder *t, const trc_wavelet_cell *cell, neighbours s,
                                    const int32_t *indices) {
    trc_coder *coder = t->pass->coder;
    int last = cell->present[TRC_HH] ? TRC_HH : cell->present[TRC_LH];
    unsigned summary = 0;
    for (int d = 0; d < TRC_SUBBANDS; d++) {
        bool certain = d == last && !summary;
        if (!cell->present[d] ||
            (!certain &&
             !trc_code_wavelet_bin(coder, indices[d] != 0, &cell->nonzero[d][summary != 0])))
            continue;
        trc_bit_model *sign = &t->contexts->negative[d][sign_in(s.left, d)][sign_in(s.up, d)];
        int negative = trc_code_wavelet_bin(coder, indices[d] < 0, sign);
        int32_t magnitude = trc_code_magnitude(coder, abs(indices[d]), cell->magnitudes[d]);
        int32_t *detail = t->pass->plane + cell->at + t->row.offsets[d];
        *detail =
            trc_lifting_clamp(*detail + (int64_t)magnitude * t->row.steps[d] * (1 - 2 * negative));
        summary |= (unsigned)trc_min(magnitude, MAX_MAGNITUDE) << 4 * d | (unsigned)negative
                                                                              << (SIGNS + d);
    }
    return summary;
}

static inline unsigned code_cell(const tile_coder *t, trc_wavelet_chooser *chooser, ptrdiff_t x,
                                 ptrdiff_t y) {
    const trc_lattice *lattice = t->row.lattice;
    const uint8_t *flags = trc_flags_of_row(lattice, 2 * y) + x;
    const ptrdiff_t *to = t->row.flag_offsets;
    trc_wavelet_cell cell;
    for (int d = 0; d < TRC_SUBBANDS; d++)
        cell.present[d] = !(flags[to[d]] & TRC_NO_DETAIL);
    if (!(cell.present[0] | cell.present[1] | cell.present[2]))
        return 0;
    uint16_t *own = t->cells + y * t->stride + x;
    neighbours s = {own[-1], own[-t->stride], t->parents[(y >> 1) * t->parent_stride + (x >> 1)]};
    bool near_boundary = ((flags[to[TRC_HL]] | flags[1]) & TRC_CLOSED_LEFT) |
                         ((flags[to[TRC_LH]] | flags[2 * lattice->stride]) & TRC_CLOSED_UP);
    unsigned energy = 2 * (total_of(s.left) + total_of(s.up)) + total_of(s.parent);
    cell.any = &t->contexts->any[t->tier][near_boundary][class_of(energy)];
    cell.at = 2 * y * lattice->pitch + x;
    int32_t indices[TRC_SUBBANDS] = {0};
    if (chooser) {
        choose_contexts(&cell, t->contexts, s);
        chooser->quantise(chooser, &t->row, &cell, t->pass->plane, indices);
    }
    if (!trc_code_wavelet_bin(t->pass->coder, indices[0] || indices[1] || indices[2], cell.any))
        return 0;
    if (!chooser) /* a reader seldom needs them */
        choose_contexts(&cell, t->contexts, s);
    *own = (uint16_t)code_indices(t, &cell, s, indices);
    return total_of(*own);
}

static inline void code_tile(const tile_coder *t, trc_wavelet_chooser *chooser, int x) {
    const trc_wavelet_pass *pass = t->pass;
    const trc_wavelet *wavelet = pass->wavelet;
    uint8_t *summary = wavelet->tile_summaries + 1 + x / TRC_TILE; /* still the upper tile's */
    int end = trc_min(x + TRC_TILE, t->row.lattice->evens);
    bool inter = false;
    if (wavelet->reference) {
        trc_bit_model *model = &t->contexts->inter[summary[-1] / INTER + summary[0] / INTER];
        inter = trc_code_wavelet_bin(pass->coder, chooser && chooser->is_inter(chooser, x, model),
                                     model);
    }
    if (inter)
        wavelet->kernels->predict_details(&t->row, wavelet->reference, x, end, pass->plane);
    const uint16_t *upper = t->parents + t->row.y / 2 * t->parent_stride + x / 2;
    const uint16_t *lower = upper + t->parent_stride;
    unsigned energy = 2 * (summary[-1] % INTER + summary[0] % INTER), sum = 0;
    if (upper[0] | upper[1] | lower[0] | lower[1])
        energy +=
            3 * (total_of(upper[0]) + total_of(upper[1]) + total_of(lower[0]) + total_of(lower[1]));
    trc_bit_model *model = &t->contexts->coded[t->tier][class_of(energy)];
    bool coded = trc_code_wavelet_bin(
        pass->coder, chooser && chooser->is_coded(chooser, x, inter, model), model);
    int k = t->row.lattice->k + 1; /* a cell spans two points each way */
    trc_charge(pass->coder, x << k, t->row.y << k, TRC_TILE << k, TRC_TILE << k);
    for (int y = t->row.y; coded && y < t->row.y + t->row.height; y++)
        for (int column = x; column < end; column++) {
            unsigned total = code_cell(t, chooser, column, y);
            trc_charge_cells(pass->coder, k, column, y, 1, total != 0);
            sum += total;
        }
    *summary = (uint8_t)(trc_min((int32_t)sum, MAX_TILE_SUM) + inter * INTER);
}

/* This is inlined twice, so that a reader carries none of the writer's work. */
static inline void code_rows(tile_coder *t, trc_wavelet_chooser *chooser) {
    const trc_wavelet_kernels *kernels = t->pass->wavelet->kernels;
    trc_tile_row *row = &t->row;
    for (int rows = (row->lattice->height + 1) / 2; row->y < rows; row->y += TRC_TILE) {
        row->height = trc_min(rows - row->y, TRC_TILE);
        kernels->predict_details(row, NULL, 0, row->lattice->evens, t->pass->plane);
        if (chooser)
            chooser->start_row(chooser, row);
        for (int x = 0; x < row->lattice->evens; x += TRC_TILE)
            code_tile(t, chooser, x);
    }
}

/* Clears a lattice's summaries, which have a margin of one cell all round. */
static void clear_summaries(const trc_wavelet *wavelet, const trc_lattice *lattice) {
    size_t count = (size_t)(lattice->evens + 2) * (size_t)((lattice->height + 1) / 2 + 2);
    memset(wavelet->cell_summaries[lattice->k % 2], 0, count * sizeof(uint16_t));
}

__attribute__((flatten)) 

void trc_code_tiles(const trc_wavelet_pass *pass, trc_detail_contexts *contexts, int k) {
    const trc_wavelet *wavelet = pass->wavelet;
    const trc_lattice *lattice = &wavelet->lattices[k];
    tile_coder t = {
        .row = {.lattice = lattice,
                .offsets = {lattice->evens, lattice->pitch, lattice->evens + lattice->pitch},
                .flag_offsets = {lattice->to_odds, lattice->stride,
                                 lattice->to_odds + lattice->stride}},
        .pass = pass,
        .contexts = contexts,
        .tier = trc_min(k, TRC_TIERS - 1),
        .stride = lattice->evens + 2,
        .parent_stride = lattice[1].evens + 2};
    t.cells = wavelet->cell_summaries[k % 2] + t.stride + 1;
    t.parents = wavelet->cell_summaries[(k + 1) % 2] + t.parent_stride + 1;
    for (int d = 0; d < TRC_SUBBANDS; d++)
        t.row.steps[d] = trc_wavelet_step(pass, k, NORMS[t.tier][d]);
    if (k + 1 == wavelet->top)
        clear_summaries(wavelet, lattice + 1);
    clear_summaries(wavelet, lattice);
    memset(wavelet->tile_summaries, 0, (size_t)lattice->evens / TRC_TILE + 2);
    if (pass->chooser)
        code_rows(&t, pass->chooser);
    else
        code_rows(&t, NULL);
}
