/* What `terrace info` says of a stream's format and camera, and of their changes along it. */
#ifndef TERRACE_INFO_STREAM_H
#define TERRACE_INFO_STREAM_H

#include "common/terrace.h"
#include "tools/cli/report.h"

void info_print_pose(report *out, const terrace_pose *pose);

/* A peak of 0 is left out, and so are the markers. */
void info_print_stream(report *out, const terrace_stream_info *stream, double peak);

/* The part of that in which views may differ. */
void info_print_view(report *out, const terrace_stream_info *stream, double peak);

/* Names what differs, such as "unit, holes". It is empty if only the markers do. */
typedef struct {
    char text[96];
} stream_difference;
stream_difference info_compare_streams(const terrace_stream_info *a, const terrace_stream_info *b);

#endif
