/* Lays out a tool's arrays in one block of memory. The layout runs twice: to count, then to place.
 */
#ifndef TRC_SYNTHESIS_MEMORY_H
#define TRC_SYNTHESIS_MEMORY_H

#include <sys/mman.h>

#include "common/buffer.h"

/* While `memory` is NULL, arrays are only counted. */
typedef struct {
    uint8_t *memory;
    size_t used;
} trc_arena;

static inline void *trc_take(trc_arena *arena, size_t count, size_t size) {
    enum { ALIGNMENT = 64 };
    void *start = arena->memory ? arena->memory + arena->used : NULL;
    arena->used += (count * size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return start;
}

/* Gives an arena that has counted its arrays the memory for them. The searches walk down columns,
 * where with small pages every pixel would miss the TLB. */
static inline bool trc_place_arena(trc_arena *arena, trc_buffer *memory) {
    trc_buffer_clear(memory);
    if (!trc_buffer_reserve(memory, arena->used))
        return false;
#ifdef MADV_HUGEPAGE
    enum { HUGE_PAGE = 2 << 20 };
    size_t skipped = -(uintptr_t)memory->data % HUGE_PAGE;
    if (arena->used >= skipped + HUGE_PAGE)
        madvise(memory->data + skipped, (arena->used - skipped) / HUGE_PAGE * HUGE_PAGE,
                MADV_HUGEPAGE);
#endif
    *arena = (trc_arena){memory->data, 0};
    return true;
}

#endif
