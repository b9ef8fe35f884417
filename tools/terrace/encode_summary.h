/* The totals of an encoding run, and the line that reports them. */
#ifndef TERRACE_ENCODE_SUMMARY_H
#define TERRACE_ENCODE_SUMMARY_H

#include "tools/terrace/encode_workers.h"

/* All zeros is a run without frames. */
typedef struct {
    int64_t frames, dropped, repeats, valid_pixels;
    uint64_t bytes;
    double peak;                  /* the latest */
    double squared_error_at_peak; /* each frame's squared error over its own peak's square */
    double squared_error, worst_error;
    terrace_stream_info markers; /* the first few of all that occurred; has no other field set */
    double rounding;             /* the most that a double moved before it was coded */
} encode_totals;

void totals_add(encode_totals *totals, const coded_frame *frame);

/* `name` is the output's. */
void totals_report(const encode_totals *totals, const char *name, const terrace_stream_info *info,
                   int views, const terrace_settings *settings, double seconds);

#endif
