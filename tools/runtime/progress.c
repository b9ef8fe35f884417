/* A progress line on a terminal, and the figures that summaries print. */
#include "tools/runtime/progress.h"

#include "tools/runtime/message.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static const double SECONDS_BETWEEN_UPDATES = 0.2;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

progress progress_start(const char *unit, int64_t total) {
    double time = now();
    bool visible = !cli_is_quiet() && isatty(STDERR_FILENO);
    return (progress){unit, total, time, visible ? time : INFINITY};
}

void progress_update(progress *meter, int64_t done) {
    double time = now();
    if (time - meter->shown < SECONDS_BETWEEN_UPDATES || done <= 0)
        return;
    meter->shown = time;
    double rate = (double)done / (time - meter->started);
    char line[120];
    if (meter->total >= done) {
        long left = lround((double)(meter->total - done) / rate);
        snprintf(line, sizeof line, "%" PRId64 " of %" PRId64 " %s, %.1f a second, %ld:%02ld left",
                 done, meter->total, meter->unit, rate, left / 60, left % 60);
    } else {
        snprintf(line, sizeof line, "%" PRId64 " %s, %.1f a second", done, meter->unit, rate);
    }
    cli_status(line);
}

double progress_finish(progress *meter) {
    cli_status("");
    return now() - meter->started;
}

short_text bytes_text(uint64_t bytes) {
    short_text result;
    if (bytes < 100000)
        snprintf(result.text, sizeof result.text, "%d byte%s", (int)bytes, plural((int)bytes));
    else if (bytes < 1000000000)
        snprintf(result.text, sizeof result.text, "%.3f MB", (double)bytes / 1e6);
    else
        snprintf(result.text, sizeof result.text, "%.3f GB", (double)bytes / 1e9);
    return result;
}
