/* The memory of the pyramid's shape, and its building from the pixels up. */
#include <stdlib.h>

#include "common/pyramid/build.h"
#include "common/pyramid/kernels.h"

const trc_parent *trc_next_twins(const trc_level *level, const trc_parent *parent,
                                 trc_parent *twins) {
    *twins = *parent;
    twins->has_twins = false;
    for (int q = 0; q < 4; q++) {
        int32_t child = twins->children[q] = trc_twin_of(level - 1, twins->children[q]);
        trc_place_child(twins, q, trc_moments_of(level - 1, child));
        twins->has_twins |= trc_twin_of(level - 1, child) != TRC_NO_NODE;
    }
    return twins;
}

bool trc_reserve_pieces(trc_level *level, int32_t more) {
    if (more <= level->piece_room - level->piece_count)
        return true;
    size_t size = level->k == 1 ? sizeof(trc_small_piece) : sizeof(trc_piece);
    level->pieces.size = 0;
    if (!trc_buffer_reserve(&level->pieces,
                            ((size_t)level->piece_count + (size_t)more + TRC_SHARED_RECORDS) *
                                size))
        return false;
    level->piece_room = (int32_t)(level->pieces.capacity / size - TRC_SHARED_RECORDS);
    return true;
}

static void set_shared_records(const trc_level *level) {
    enum { NONE = TRC_NO_NODE, CLOSED = TRC_NO_EXIT, FULL = 0 };
    if (level->k == 1) {
        *trc_small_piece_of(level, NONE) =
            (trc_small_piece){.exits = {CLOSED, CLOSED, CLOSED, CLOSED}};
        *trc_small_piece_of(level, FULL) = (trc_small_piece){.pixels = 15, .valid = 15};
        return;
    }
    *trc_piece_of(level, NONE) = (trc_piece){
        .links = {NONE, NONE, NONE, NONE}, .children = {NONE, NONE, NONE, NONE}, .twin = NONE};
    *trc_piece_of(level, FULL) = (trc_piece){.moments.mass = level->full_mass, .twin = NONE};
}

/* Level 1 starts with room for one piece in this many pixels, and each next level with half as
 * much. That costs nothing until it is used, and spares most frames an allocation. */
enum { PIXELS_PER_PIECE = 16 };

bool trc_shape_init(trc_shape *shape, trc_simd simd, int width, int height) {
    *shape = (trc_shape){.simd = simd};
    if ((int64_t)width * height > 1 << 30) /* nodes are numbered in 31 bits */
        return false;
    trc_tabulate_quads(&shape->quads);
    for (;; shape->top++, width = (width + 1) / 2, height = (height + 1) / 2) {
        trc_level *level = &shape->levels[shape->top];
        *level = (trc_level){.k = shape->top,
                             .width = width,
                             .height = height,
                             .cells = width * height,
                             .full_mass = 1 << 2 * trc_min(shape->top, 15),
                             .strides = {-1, 1, -width, width}};
        level->closed = malloc((size_t)level->cells);
        level->first = level->k ? malloc((size_t)level->cells * sizeof *level->first) : NULL;
        int32_t pieces = (2 * (shape->levels->cells / PIXELS_PER_PIECE) >> level->k) + 1;
        if (!level->closed || (level->k && !(level->first && trc_reserve_pieces(level, pieces))))
            return false;
        if (level->k)
            set_shared_records(level);
        if (level->cells == 1)
            return true;
    }
}

void trc_shape_free(trc_shape *shape) {
    for (int k = 0; k <= shape->top; k++) {
        free(shape->levels[k].closed);
        free(shape->levels[k].first);
        trc_buffer_free(&shape->levels[k].pieces);
    }
    trc_buffer_free(&shape->members[0]);
    trc_buffer_free(&shape->members[1]);
    trc_buffer_free(&shape->parents);
}

bool trc_shape_build(trc_shape *shape, const uint8_t *holes, const uint8_t *cracks, bool bridged) {
    shape->bridged = bridged;
    trc_pyramid_kernels_for(shape->simd)->find_closed_sides(shape, holes, cracks);
    for (int k = 1; k <= shape->top; k++) {
        shape->levels[k].piece_count = 0;
        if (!(k == 1 ? trc_build_small_pieces(shape) : trc_build_pieces(shape, &shape->levels[k])))
            return false;
    }
    return true;
}
