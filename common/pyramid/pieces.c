/* Builds a level of the pyramid's shape above level 1. Union-find groups the nodes of a partial
 * cell's quadrants, its members, into pieces. Each stage is one loop over a whole row's members,
 * since a loop for each cell would end unpredictably. */
#include "common/dsp/scan.h"
#include "common/pyramid/build.h"

typedef struct {
    int32_t node, quadrant, cell;
    int32_t leader;  /* the first member of its set */
    int32_t piece;   /* TRC_NO_NODE for a root */
    int64_t sums[2]; /* of the row's piece that has this index: mass times position */
} member;

typedef struct {
    member *members;
    int32_t count;
} member_row;

/* The levels are copies, which the compiler can keep in registers. */
typedef struct {
    trc_level fine, level;
    int32_t *parents; /* by fine node: its index in the row while that is built, then its piece */
} builder;

#define INLINE static inline __attribute__((always_inline))

INLINE int32_t select_by(int32_t mask, int32_t chosen, int32_t other) {
    return (chosen & mask) | (other & ~mask);
}

INLINE bool list_members(const builder *b, int y, uint8_t has_pieces, trc_buffer *room,
                         member_row *row) {
    const trc_level *fine = &b->fine;
    int width = b->level.width;
    const uint8_t *closed = b->level.closed + (ptrdiff_t)y * width;
    int32_t count = 0;
    for (int x = 0; (x = (int)trc_scan(closed, x, width, has_pieces)) < width; x++)
        for (int q = 0; q < 4; q++) {
            int fine_x = 2 * x + q % 2, fine_y = 2 * y + q / 2;
            if (fine_x >= fine->width || fine_y >= fine->height)
                continue;
            trc_nodes nodes = trc_nodes_in(fine, fine_y * fine->width + fine_x);
            int32_t written = trc_max(nodes.end - nodes.begin, 2); /* spares a branch */
            if ((size_t)(count + written) * sizeof(member) > room->capacity) {
                room->size = (size_t)count * sizeof(member);
                if (!trc_buffer_reserve(room, (size_t)written * sizeof(member)))
                    return false;
            }
            member *members = (member *)room->data + count;
            for (int32_t i = 0; i < written; i++)
                members[i] = (member){nodes.begin + i, q, y * width + x, count + i, 0, {0, 0}};
            count += nodes.end - nodes.begin;
        }
    *row = (member_row){(member *)room->data, count};
    return true;
}

INLINE int32_t leader_of(member *members, int32_t i) {
    i = members[members[i].leader].leader;
    while (members[i].leader != i)
        i = members[i].leader = members[members[i].leader].leader;
    return i;
}

INLINE void join_members(const builder *b, member_row row) {
    for (int32_t i = 0; i < row.count; i++)
        b->parents[row.members[i].node] = i;
    for (int32_t i = 0; i < row.count; i++) {
        int32_t node = row.members[i].node, q = row.members[i].quadrant;
        int32_t leaders[3] = {[2] = leader_of(row.members, i)};
        for (int axis = 0; axis < 2; axis++) {
            int32_t other = trc_link(&b->fine, node, 2 * axis + !(q >> axis & 1));
            leaders[axis] = leader_of(row.members, b->parents[select_by(other >> 31, node, other)]);
        }
        int32_t first = trc_min(trc_min(leaders[0], leaders[1]), leaders[2]);
        for (int j = 0; j < 3; j++)
            row.members[leaders[j]].leader = first;
    }
}

/* Returns the number after the last piece's. */
INLINE int32_t number_pieces(const builder *b, member_row row, int32_t next) {
    for (int32_t i = 0; i < row.count; i++) {
        member *m = &row.members[i];
        bool root = trc_is_root(&b->fine, m->node);
        m->piece = next | -root;
        next += (m->leader == i) & !root;
        m->piece = row.members[m->leader].piece;
    }
    return next;
}

/* Puts a child in front of its twins. */
INLINE void add_child(const trc_level *fine, trc_piece *piece, int64_t sums[2],
                      const member *child) {
    int32_t node = child->node, twin = piece->children[child->quadrant];
    if (fine->k == 1)
        trc_small_piece_of(fine, node)->twin = (uint8_t)((twin - node) & ~(twin >> 31));
    else
        trc_piece_of(fine, node)->twin = twin;
    piece->children[child->quadrant] = node;
    piece->cell = child->cell;
    piece->has_twins |= twin != TRC_NO_NODE;
    trc_moments moments = trc_moments_of(fine, node);
    piece->moments.mass += moments.mass;
    sums[0] += (int64_t)moments.mass * trc_in_parent(moments.x, child->quadrant & 1);
    sums[1] += (int64_t)moments.mass * trc_in_parent(moments.y, child->quadrant >> 1);
}

INLINE void fill_pieces(const builder *b, member_row row, trc_nodes nodes) {
    trc_piece *pieces = trc_piece_of(&b->level, nodes.begin);
    for (int32_t i = 0; i < nodes.end - nodes.begin; i++)
        pieces[i] = *trc_piece_of(&b->level, TRC_NO_NODE);
    for (int32_t i = row.count - 1; i >= 0; i--) {
        const member *m = &row.members[i];
        int32_t index = m->piece - nodes.begin;
        b->parents[m->node] = m->piece;
        if (index >= 0)
            add_child(&b->fine, &pieces[index], row.members[index].sums, m);
    }
    for (int32_t i = 0; i < nodes.end - nodes.begin; i++) {
        trc_moments *moments = &pieces[i].moments;
        moments->x = (int16_t)(row.members[i].sums[0] / trc_max(moments->mass, 1));
        moments->y = (int16_t)(row.members[i].sums[1] / trc_max(moments->mass, 1));
    }
}

/* Links each piece to the heaviest parent of its children's neighbours, the first among equals. */
INLINE void link_pieces(const builder *b, member_row row) {
    const trc_level *level = &b->level;
    for (const member *m = row.members; m < row.members + row.count; m++)
        for (int axis = 0; axis < 2 && m->piece != TRC_NO_NODE; axis++) {
            int side = 2 * axis + (m->quadrant >> axis & 1);
            int32_t child = trc_link(&b->fine, m->node, side), closed = child >> 31;
            int32_t cell = m->cell + (level->strides[side] & ~closed);
            int32_t other =
                select_by(-!level->closed[cell], cell, b->parents[child & ~closed]) | closed;
            int32_t *link = &trc_piece_of(level, m->piece)->links[side];
            int32_t excess =
                trc_piece_of(level, other)->moments.mass - trc_piece_of(level, *link)->moments.mass;
            *link = select_by((*link | -excess) >> 31, other, *link);
        }
}

/* Gives each cell its first piece, and that piece its count and entries. */
INLINE void describe_cells(const trc_level *level) {
    int32_t cell = TRC_NO_NODE, begin = 0, masses[4] = {0}, slots[4] = {0};
    for (int32_t node = level->cells, end = trc_node_count(level); node < end; node++) {
        const trc_piece *piece = trc_piece_of(level, node);
        int32_t fresh = -(piece->cell != cell);
        cell = piece->cell;
        level->first[cell] = begin = select_by(fresh, node, begin);
        trc_piece *first = trc_piece_of(level, begin);
        first->count = node - begin + 1;
        for (int side = 0; side < 4; side++) {
            int32_t mass = piece->moments.mass | piece->links[side ^ 1] >> 31;
            int32_t heavier = fresh | (masses[side] - mass) >> 31;
            masses[side] = select_by(heavier, mass, masses[side]);
            slots[side] = select_by(heavier, node - begin, slots[side]);
            first->entries[side] = (uint16_t)slots[side];
        }
    }
}

INLINE bool build_rows(trc_shape *shape, trc_level *level, bool small) {
    uint8_t has_pieces = shape->bridged ? TRC_ALL_SIDES | TRC_HOLE : TRC_ALL_SIDES;
    builder b = {level[-1], *level, (int32_t *)shape->parents.data};
    b.fine.k = small ? 1 : 2; /* all that matters of them, as constants */
    member_row above = {0}, row;
    for (int y = 0; y <= level->height; y++, above = row) {
        row = (member_row){0};
        if (y < level->height && (!list_members(&b, y, has_pieces, &shape->members[y % 2], &row) ||
                                  !trc_reserve_pieces(level, row.count)))
            return false;
        b.level = *level;
        b.level.k = 2;
        join_members(&b, row);
        trc_nodes nodes = {trc_node_count(level), number_pieces(&b, row, trc_node_count(level))};
        fill_pieces(&b, row, nodes);
        level->piece_count = nodes.end - level->cells;
        if (above.count) /* its links need this row's masses */
            link_pieces(&b, above);
    }
    describe_cells(level);
    return true;
}

bool trc_build_pieces(trc_shape *shape, trc_level *level) {
    if (!trc_buffer_reserve(&shape->parents, (size_t)trc_node_count(level - 1) * sizeof(int32_t)))
        return false;
    ((int32_t *)shape->parents.data)[0] = 0;
    return level->k == 2 ? build_rows(shape, level, true) : build_rows(shape, level, false);
}
