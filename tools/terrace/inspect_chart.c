/* Draws the chart of bytes. Its bars are boxes that the browser lays out, so it fits any width. */
#include "tools/terrace/inspect_chart.h"

#include "tools/runtime/progress.h"

#include <inttypes.h>
#include <math.h>

enum { MAX_BARS = 120 /* as many as a phone has room for */ };

/* The colours are Okabe and Ito's, which colour-blind readers can tell apart. */
static const struct {
    const char *name, *color;
} PARTS[TERRACE_PART_COUNT] = {[TERRACE_PART_HEADER] = {"header", "#999999"},
                               [TERRACE_PART_HOLES] = {"holes", "#cc79a7"},
                               [TERRACE_PART_REGIONS] = {"regions", "#0072b2"},
                               [TERRACE_PART_SAMPLES] = {"samples", "#e69f00"},
                               [TERRACE_PART_RESIDUAL] = {"residual", "#009e73"},
                               [TERRACE_PART_EXACT] = {"exact", "#56b4e9"}};

typedef struct {
    int64_t first, last, packets, lost, keys, dropped;
    size_t part_sizes[TERRACE_PART_COUNT], size;
} frame_sum;

static frame_sum sum_of(const chart_entry *entries, size_t count) {
    frame_sum sum = {entries->first,
                     .last = entries[count - 1].first + entries[count - 1].count - 1};
    for (const chart_entry *entry = entries; entry < entries + count; entry++) {
        size_t size = 0;
        for (int part = 0; part < TERRACE_PART_COUNT; part++) {
            sum.part_sizes[part] += entry->part_sizes[part];
            size += entry->part_sizes[part];
        }
        sum.size += size;
        sum.packets += size > 0;
        sum.lost += entry->lost ? entry->count : 0;
        sum.keys += entry->key;
        sum.dropped += entry->dropped;
    }
    return sum;
}

static double per_packet(const frame_sum *sum, size_t bytes) {
    return sum->packets ? (double)bytes / (double)sum->packets : 0;
}

void print_part_sizes(FILE *file, const size_t sizes[TERRACE_PART_COUNT]) {
    for (int part = 0; part < TERRACE_PART_COUNT; part++)
        if (sizes[part])
            fprintf(file, "<span class=\"key\"><i style=\"background: %s\"></i>%s %s</span>\n",
                    PARTS[part].color, PARTS[part].name, bytes_text(sizes[part]).text);
}

static void print_sum(FILE *file, const frame_sum *sum) {
    fprintf(file, "Frame%s %" PRId64, sum->last > sum->first ? "s" : "", sum->first);
    if (sum->last > sum->first)
        fprintf(file, " to %" PRId64, sum->last);
    fprintf(file, ": %s", bytes_text(sum->size).text);
    if (sum->keys)
        fprintf(file, ", %" PRId64 " key frame%s", sum->keys, plural(sum->keys));
    if (sum->dropped)
        fprintf(file, ", %" PRId64 " dropped", sum->dropped);
    if (sum->lost)
        fprintf(file, ", %" PRId64 " lost", sum->lost);
}

static void print_bar(FILE *file, const frame_sum *sum, double tallest) {
    fprintf(file, "<div class=\"bar%s\" title=\"", sum->lost ? " lost" : "");
    print_sum(file, sum);
    fputs("\">", file);
    for (int part = 0; part < TERRACE_PART_COUNT; part++)
        if (sum->part_sizes[part])
            fprintf(file, "<div style=\"height: %.2f%%; background: %s\"></div>",
                    100 * per_packet(sum, sum->part_sizes[part]) / tallest, PARTS[part].color);
    fputs("</div>\n", file);
}

void print_chart(FILE *file, const chart_entry *entries, size_t count) {
    if (!count)
        return;
    frame_sum all = sum_of(entries, count), bars[MAX_BARS];
    size_t per_bar = (count + MAX_BARS - 1) / MAX_BARS, bar_count = 0;
    double tallest = 1;
    for (size_t at = 0; at < count; at += per_bar) {
        frame_sum *bar = &bars[bar_count++];
        *bar = sum_of(entries + at, count - at < per_bar ? count - at : per_bar);
        tallest = fmax(tallest, per_packet(bar, bar->size));
    }
    fputs("<h2>Bytes of each frame</h2>\n<p>", file);
    print_sum(file, &all);
    if (per_bar > 1)
        fprintf(file, ". A bar is the mean of %zu frames", per_bar);
    fprintf(file, ".%s</p>\n<p>", all.lost ? " Lost frames are hatched." : "");
    print_part_sizes(file, all.part_sizes);
    fprintf(file, "</p>\n<small>%s</small>\n<div class=\"chart\">\n",
            bytes_text((uint64_t)llround(tallest)).text);
    for (size_t i = 0; i < bar_count; i++)
        print_bar(file, &bars[i], tallest);
    fputs("</div>\n", file);
    if (all.last > all.first)
        fprintf(file, "<small>Frames from %" PRId64 " on the left to %" PRId64 "</small>\n",
                all.first, all.last);
}
