/* Huge pages for the heap of a short run. */
#ifndef RUNTIME_HEAP_H
#define RUNTIME_HEAP_H

/* Has the main thread's first allocations come from huge pages, where the system allows it.
 * Otherwise page faults take a quarter of the time of decoding and rendering one frame. */
void heap_use_huge_pages(void);

#endif
