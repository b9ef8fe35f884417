/* A progress line on a terminal, and the figures that summaries print. */
#ifndef RUNTIME_PROGRESS_H
#define RUNTIME_PROGRESS_H

#include <stdint.h>

typedef struct {
    const char *unit; /* plural, such as "frames" */
    int64_t total;    /* 0 if unknown */
    double started, shown;
} progress;

progress progress_start(const char *unit, int64_t total);
void progress_update(progress *meter, int64_t done);

/* Clears the line and returns the seconds since the start. */
double progress_finish(progress *meter);

typedef struct {
    char text[32];
} short_text;

short_text bytes_text(uint64_t bytes); /* "812 bytes", "3.21 MB" */

static inline const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

#endif
