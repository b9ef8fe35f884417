/* Memory for a pyramid's values, and their averaging from the pixels up. */
#include <stdlib.h>

#include "common/pyramid/kernels.h"

/* A level has room for as many pieces as the shape has, so a field grows only when that does. */

bool trc_field_fit(trc_field *field, const trc_shape *shape, int32_t *pixels) {
    size_t room = 1;
    for (int k = 1; k <= shape->top; k++)
        room += (size_t)shape->levels[k].cells + (size_t)shape->levels[k].piece_room;
    if (room > field->room) {
        free(field->memory);
        /* Row kernels also read partial cells. Their results go unused, but must not overflow. */
        field->memory = calloc(room, sizeof *field->memory);
        field->room = field->memory ? room : 0;
        if (!field->memory)
            return false;
    }
    int32_t *next = field->memory;
    field->levels[0] = pixels;
    for (int k = 1; k <= shape->top; k++) {
        field->levels[k] = next;
        next += (size_t)shape->levels[k].cells + (size_t)shape->levels[k].piece_room;
    }
    return true;
}

void trc_field_free(trc_field *field) {
    free(field->memory);
}

TRC_INLINE void average_pieces(const trc_level *given, int kind, const int32_t *fine, int shift,
                               int32_t *values) {
    trc_level_pair pair = trc_levels_as(given, kind);
    const trc_level *level = pair.levels + 1;
    for (int32_t node = level->cells; node < trc_node_count(level); node++) {
        trc_parent parent = trc_parent_of(level, node);
        int64_t sum = trc_weighted_sum(&parent, fine);
        if (parent.has_twins) {
            trc_parent rest = trc_parent_of(given, node);
            while (rest.has_twins)
                sum += trc_weighted_sum(trc_next_twins(given, &rest, &rest), fine);
        }
        values[node] = trc_mean_of(sum * (1 << shift), trc_max(parent.moments.mass, 1));
    }
}

void trc_field_average(const trc_field *field, const trc_shape *shape) {
    for (int k = 1; k <= shape->top; k++) {
        const trc_level *level = &shape->levels[k];
        const int32_t *fine = field->levels[k - 1];
        int shift = trc_field_shift(field, k - 1);
        trc_pyramid_kernels_for(shape->simd)->average_cells(level, fine, shift, field->levels[k]);
        TRC_FOR_KIND(level, kind, average_pieces(level, kind, fine, shift, field->levels[k]));
    }
}
