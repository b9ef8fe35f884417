/* Huge pages for the heap of a short run. */
#include "tools/runtime/heap.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

/* malloc takes no larger block from the heap than 32 MB. Pages that stay untouched cost nothing. */
enum { BLOCKS = 3, BLOCK_BYTES = 30 << 20, HUGE_PAGE_BYTES = 2 << 20 };

/* Grows the heap, marks it, and keeps it from shrinking again. A failure only costs the speed. */
void heap_use_huge_pages(void) {
    mallopt(M_MMAP_THRESHOLD, BLOCK_BYTES + HUGE_PAGE_BYTES);
    mallopt(M_TRIM_THRESHOLD, (BLOCKS + 1) * BLOCK_BYTES);
    char *blocks[BLOCKS];
    for (int i = 0; i < BLOCKS; i++)
        if ((blocks[i] = malloc(BLOCK_BYTES)))
            madvise(blocks[i] + -(uintptr_t)blocks[i] % HUGE_PAGE_BYTES,
                    BLOCK_BYTES - HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    for (int i = 0; i < BLOCKS; i++)
        free(blocks[i]);
}
