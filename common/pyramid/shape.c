/* Builds the pyramid's shape, level by level from the pixels up. False means a lack of memory. */
#include <stdlib.h>

#include "common/dsp/scan.h"
#include "common/pyramid/kernels.h"

/* A pixel lies a quarter of a cell, 256, from the centre along each axis. */
const trc_moments trc_small_moments[16] = {
    {0, 0, 0},   {1, -256, -256}, {1, 256, -256}, {2, 0, -256}, {1, -256, 256}, {2, -256, 0},
    {2, 0, 0},   {3, -85, -85},   {1, 256, 256},  {2, 0, 0},    {2, 256, 0},    {3, 85, -85},
    {2, 0, 256}, {3, -85, 85},    {3, 85, 85},    {4, 0, 0}};

int32_t trc_heaviest_linked(const trc_level *level, int32_t cell, int side) {
    trc_nodes nodes = trc_nodes_in(level, cell);
    int32_t best = nodes.begin, max_mass = -1;
    if (nodes.end == best + 1)
        return best;
    for (int32_t node = nodes.begin; node < nodes.end; node++)
        if (trc_is_linked(level, node, side) && trc_moments_of(level, node).mass > max_mass) {
            best = node;
            max_mass = trc_moments_of(level, node).mass;
        }
    return best;
}

static inline bool reserve_pieces(trc_level *level, int32_t more) {
    if (more <= level->piece_room - level->piece_count)
        return true;
    size_t size = level->k == 1 ? sizeof(trc_small_piece) : sizeof(trc_piece);
    level->pieces.size = (size_t)level->piece_count * size;
    if (!trc_buffer_reserve(&level->pieces, (size_t)more * size))
        return false;
    level->piece_room = (int32_t)(level->pieces.capacity / size);
    return true;
}

enum { NO_SLOT = 4, OUTSIDE = TRC_ALL_SIDES };

/* Level 1 holds half of all pieces. Its cells are 2x2 pixels, few enough for a table of every way
 * in which they can divide. A pattern's low bits say which pixels belong to a piece; the high ones,
 * which of the inner sides are closed. */
static const struct { int first, second; } INNER_SIDES[4] = {{0, 1}, {2, 3}, {0, 2}, {1, 3}};

static void tabulate_quads(trc_quad quads[256]) {
    for (int pattern = 0; pattern < 256; pattern++) {
        int leaders[4] = {0, 1, 2, 3};
        for (int i = 0; i < 8; i++) {
            int *a = &leaders[INNER_SIDES[i % 4].first], *b = &leaders[INNER_SIDES[i % 4].second];
            int both = 1 << INNER_SIDES[i % 4].first | 1 << INNER_SIDES[i % 4].second;
            if ((pattern & both) == both && !(pattern >> (4 + i % 4) & 1))
                *a = *b = trc_min(*a, *b);
        }
        trc_quad *quad = &quads[pattern];
        *quad = (trc_quad){0};
        for (int q = 0; q < 4; q++) {
            quad->slots[q] = !(pattern >> q & 1) ? NO_SLOT
                             : leaders[q] == q   ? quad->count++
                                                 : quad->slots[leaders[q]];
            if (quad->slots[q] != NO_SLOT)
                quad->members[quad->slots[q]] |= (uint8_t)(1 << q);
        }
    }
}

/* A pixel that belongs to no piece reads as closed on every side. */
static inline void read_quad(const trc_shape *shape, int x, int y, uint8_t closed[4]) {
    const trc_level *pixels = shape->levels;
    uint8_t separating = shape->bridged ? 0 : TRC_HOLE;
    for (int q = 0; q < 4; q++) {
        int column = 2 * x + q % 2, row = 2 * y + q / 2;
        uint8_t sides = column < pixels->width && row < pixels->height
                            ? pixels->closed[row * pixels->width + column]
                            : OUTSIDE;
        closed[q] = sides & separating ? OUTSIDE : sides;
    }
}

/* The two quadrants on each side. */
static const int EDGES[4][2] = {{0, 2}, {1, 3}, {0, 1}, {2, 3}};

/* Until every cell has its pieces, each link holds the `open` mask that link_on takes. */
static inline bool add_small_pieces(trc_shape *shape, trc_level *level, int x, int y) {
    if (!reserve_pieces(level, 4))
        return false;
    uint8_t closed[4];
    read_quad(shape, x, y, closed);
    int pattern = (closed[0] >> TRC_RIGHT & 1) << 4 | (closed[2] >> TRC_RIGHT & 1) << 5 |
                  (closed[0] >> TRC_DOWN & 1) << 6 | (closed[1] >> TRC_DOWN & 1) << 7,
        valid = 0;
    for (int q = 0; q < 4; q++) {
        pattern |= ((closed[q] & TRC_ALL_SIDES) != TRC_ALL_SIDES) << q;
        valid |= !(closed[q] & TRC_HOLE) << q;
    }
    int32_t cell = y * level->width + x;
    const trc_quad *quad = &shape->quads[pattern];
    shape->patterns[cell] = (uint8_t)pattern;
    for (int slot = 0; slot < quad->count; slot++) {
        trc_small_piece piece = {
            .cell = cell, .pixels = quad->members[slot], .valid = quad->members[slot] & valid};
        for (int side = 0; side < 4; side++)
            for (int i = 0; i < 2; i++) {
                int q = EDGES[side][i], open = piece.pixels >> q & ~closed[q] >> side & 1;
                piece.links[side] = (int8_t)(piece.links[side] | open << i);
            }
        *trc_small_piece_of(level, level->cells + level->piece_count++) = piece;
    }
    return true;
}

/* `open` has a bit for each of the two quadrants on that side through which a piece leads there. */
static inline int link_on(const trc_shape *shape, int32_t own_cell, int side, int open) {
    const trc_level *level = &shape->levels[1];
    /* A closed side reads its own cell, and discards the result: a branch costs more. */
    int32_t cell = own_cell + (open ? level->strides[side] : 0);
    const uint8_t *slots = shape->quads[shape->patterns[cell]].slots;
    int slot = slots[EDGES[side ^ 1][open == 2]], other = slots[EDGES[side ^ 1][open >> 1]];
    bool partial = level->closed[cell] != 0;
    if ((slot != other) & partial) {
        int32_t first = level->cells + level->first[cell];
        if (trc_moments_of(level, first + other).mass > trc_moments_of(level, first + slot).mass)
            slot = other;
    }
    return (partial ? slot : TRC_FULL_SLOT) | -!open;
}

/* Above level 1, union-find groups the nodes of a cell's quadrants into pieces. Each set's leader
 * is its first member. */
typedef struct {
    int32_t node, quadrant;
    int32_t leader;
    int32_t slot;    /* of a leader: its piece's */
    int64_t sums[2]; /* of a leader: mass times position, summed */
} member;

typedef struct {
    member *members;
    int32_t count;
    int32_t offsets[4]; /* from a quadrant's nodes to their members */
} forest;

static int32_t leader_of(member *members, int32_t i) {
    while (members[i].leader != i)
        i = members[i].leader = members[members[i].leader].leader;
    return i;
}

static bool list_children(trc_shape *shape, const trc_level *fine, int x, int y, forest *f) {
    trc_nodes quadrants[4];
    f->count = 0;
    for (int q = 0; q < 4; q++) {
        int fine_x = 2 * x + q % 2, fine_y = 2 * y + q / 2;
        bool inside = fine_x < fine->width && fine_y < fine->height;
        quadrants[q] =
            inside ? trc_nodes_in(fine, fine_y * fine->width + fine_x) : (trc_nodes){0, 0};
        f->offsets[q] = f->count - quadrants[q].begin;
        f->count += quadrants[q].end - quadrants[q].begin;
    }
    if (!trc_buffer_reserve(&shape->members, (size_t)f->count * sizeof(member)))
        return false;
    f->members = (member *)shape->members.data;
    for (int32_t i = 0; i < f->count; i++) {
        int q = 0;
        for (int later = 1; later < 4; later++)
            q += i >= quadrants[later].begin + f->offsets[later];
        f->members[i] = (member){i - f->offsets[q], q, i, TRC_NO_NODE, {0, 0}};
    }
    return true;
}

static void join_children(const trc_level *fine, const forest *f) {
    for (int32_t i = 0; i < f->count; i++)
        for (int axis = 0; axis < 2; axis++) {
            int q = f->members[i].quadrant, inward = 2 * axis + !(q >> axis & 1);
            int32_t other = trc_link(fine, f->members[i].node, inward);
            other = other == TRC_NO_NODE ? i : other + f->offsets[q ^ 1 << axis];
            int32_t a = leader_of(f->members, i), b = leader_of(f->members, other);
            f->members[trc_max(a, b)].leader = trc_min(a, b);
        }
}

/* Puts a child in front of its twins. */
static void add_child(const trc_level *fine, trc_piece *piece, member *leader,
                      const member *child) {
    int32_t node = child->node, twin = piece->children[child->quadrant];
    if (trc_is_piece(fine, node) && fine->k == 1) {
        trc_small_piece_of(fine, node)->twin = (uint8_t)(twin == TRC_NO_NODE ? 0 : twin - node);
        trc_small_piece_of(fine, node)->parent_slot = (uint8_t)leader->slot;
    } else if (trc_is_piece(fine, node)) {
        trc_piece_of(fine, node)->twin = twin;
        trc_piece_of(fine, node)->parent_slot = leader->slot;
    }
    piece->children[child->quadrant] = node;
    trc_moments moments = trc_moments_of(fine, node);
    piece->moments.mass += moments.mass;
    leader->sums[0] += (int64_t)moments.mass * trc_in_parent(moments.x, child->quadrant % 2);
    leader->sums[1] += (int64_t)moments.mass * trc_in_parent(moments.y, child->quadrant / 2);
}

static bool add_pieces(trc_shape *shape, trc_level *level, int x, int y) {
    enum { NONE = TRC_NO_NODE };
    static const trc_piece EMPTY = {
        {0, 0, 0}, 0, {NONE, NONE, NONE, NONE}, {NONE, NONE, NONE, NONE}, NONE, NONE};
    forest f;
    if (!list_children(shape, level - 1, x, y, &f) || !reserve_pieces(level, f.count))
        return false;
    join_children(level - 1, &f);
    trc_piece *pieces = trc_piece_of(level, trc_node_count(level));
    int32_t count = 0;
    for (int32_t i = 0; i < f.count; i++)
        if (f.members[i].leader == i && !trc_is_root(level - 1, f.members[i].node)) {
            f.members[i].slot = count;
            pieces[count] = EMPTY;
            pieces[count++].cell = y * level->width + x;
        }
    level->piece_count += count;
    for (int32_t i = f.count - 1; i >= 0; i--) {
        member *leader = &f.members[leader_of(f.members, i)];
        if (leader->slot == NONE)
            continue;
        trc_moments *moments = &pieces[leader->slot].moments;
        add_child(level - 1, &pieces[leader->slot], leader, &f.members[i]);
        if (leader == &f.members[i] && moments->mass) { /* the set is complete */
            moments->x = (int16_t)(leader->sums[0] / moments->mass);
            moments->y = (int16_t)(leader->sums[1] / moments->mass);
        }
    }
    return true;
}

/* The node that holds a child, given the cell and quadrant in which it lies. */
static int32_t parent_of(const trc_level *level, int32_t child, int32_t cell, int quadrant) {
    const trc_level *fine = level - 1;
    if (!level->closed[cell])
        return cell;
    int32_t node = level->cells + level->first[cell];
    if (trc_is_piece(fine, child))
        return node + (fine->k == 1 ? trc_small_piece_of(fine, child)->parent_slot
                                    : trc_piece_of(fine, child)->parent_slot);
    while (trc_piece_of(level, node)->children[quadrant] != child)
        node++;
    return node;
}

static void link_piece(const trc_level *level, trc_piece *piece) {
    const trc_level *fine = level - 1;
    int32_t max_mass[4] = {-1, -1, -1, -1};
    TRC_EACH_CHILD(child, q, piece->children, fine)
        for (int axis = 0; axis < 2; axis++) {
            int side = 2 * axis + (q >> axis & 1);
            if (!trc_is_linked(fine, child, side))
                continue;
            int32_t other = parent_of(level, trc_link(fine, child, side),
                                      piece->cell + level->strides[side], q ^ 1 << axis);
            int32_t mass = trc_moments_of(level, other).mass;
            if (mass > max_mass[side]) {
                max_mass[side] = mass;
                piece->links[side] = other;
            }
        }
}

/* Level 1 starts with room for one piece in this many pixels, and each next level with half as
 * much. That costs nothing until it is used, and spares most frames an allocation. */
enum { PIXELS_PER_PIECE = 16 };

bool trc_shape_init(trc_shape *shape, trc_simd simd, int width, int height) {
    *shape = (trc_shape){.simd = simd};
    if ((int64_t)width * height > 1 << 30) /* nodes are numbered in 31 bits */
        return false;
    tabulate_quads(shape->quads);
    shape->patterns = calloc((size_t)(width + 1) / 2, (size_t)(height + 1) / 2);
    if (!shape->patterns)
        return false;
    for (;; shape->top++, width = (width + 1) / 2, height = (height + 1) / 2) {
        trc_level *level = &shape->levels[shape->top];
        *level = (trc_level){.k = shape->top,
                             .width = width,
                             .height = height,
                             .cells = width * height,
                             .strides = {-1, 1, -width, width}};
        level->closed = malloc((size_t)level->cells);
        level->first = level->k ? calloc((size_t)level->cells, sizeof *level->first) : NULL;
        int32_t pieces = (2 * (shape->levels->cells / PIXELS_PER_PIECE) >> level->k) + 1;
        if (!level->closed || (level->k && !(level->first && reserve_pieces(level, pieces))))
            return false;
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
    trc_buffer_free(&shape->members);
    free(shape->patterns);
}

static bool build_level(trc_shape *shape, trc_level *level) {
    uint8_t has_pieces = shape->bridged ? TRC_ALL_SIDES | TRC_HOLE : TRC_ALL_SIDES;
    bool small = level->k == 1;
    level->piece_count = 0;
    for (int y = 0, width = level->width; y < level->height; y++) {
        const uint8_t *closed = level->closed + (ptrdiff_t)y * width;
        for (int x = 0; (x = (int)trc_scan(closed, x, width, 0xFF)) < width; x++) {
            level->first[y * width + x] = level->piece_count;
            if (closed[x] & has_pieces &&
                !(small ? add_small_pieces(shape, level, x, y) : add_pieces(shape, level, x, y)))
                return false;
        }
    }
    for (int32_t node = level->cells; !small && node < trc_node_count(level); node++)
        link_piece(level, trc_piece_of(level, node));
    for (int32_t node = level->cells; small && node < trc_node_count(level); node++) {
        trc_small_piece piece = *trc_small_piece_of(level, node);
        for (int side = 0; side < 4; side++)
            piece.links[side] = (int8_t)link_on(shape, piece.cell, side, piece.links[side]);
        *trc_small_piece_of(level, node) = piece;
    }
    return true;
}

bool trc_shape_build(trc_shape *shape, const uint8_t *holes, const uint8_t *cracks, bool bridged) {
    shape->bridged = bridged;
    trc_pyramid_kernels_for(shape->simd)->find_closed_sides(shape, holes, cracks);
    for (int k = 1; k <= shape->top; k++)
        if (!build_level(shape, &shape->levels[k]))
            return false;
    return true;
}
