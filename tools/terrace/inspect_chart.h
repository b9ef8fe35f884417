/* The bytes of each frame's parts, as a stacked bar chart in HTML. */
#ifndef TERRACE_INSPECT_CHART_H
#define TERRACE_INSPECT_CHART_H

#include "common/terrace.h"

#include <stdio.h>

/* One frame's packet, or a run of frames that have none. */
typedef struct {
    int64_t first, count;
    bool lost, key, dropped;
    size_t part_sizes[TERRACE_PART_COUNT];
} chart_entry;

/* Prints nothing if there are no entries. */
void print_chart(FILE *file, const chart_entry *entries, size_t count);

/* A legend of the parts that have any bytes, with their sizes. */
void print_part_sizes(FILE *file, const size_t sizes[TERRACE_PART_COUNT]);

#endif
