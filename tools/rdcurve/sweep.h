/* Measuring the codecs' curves. */
#ifndef RDCURVE_SWEEP_H
#define RDCURVE_SWEEP_H

#include "tools/rdcurve/clip.h"
#include "tools/rdcurve/curve.h"
#include "tools/runtime/workers.h"

enum { MAX_TARGETS = 24 };

typedef struct {
    double values[MAX_TARGETS];
    int count;
} target_list;

/* The caller fills in the first four fields, calls sweep_start, and finally stops the workers. */
typedef struct {
    const test_clip *clip;
    target_list psnrs, rates; /* one of the two is empty */
    bool keep_views;

    worker_pool *workers;
    int worker_count;
} rd_sweep;

bool sweep_start(rd_sweep *sweep, int threads);

/* The curve gets its points by the time that sweep_finish returns. */
bool sweep_terrace(const rd_sweep *sweep, terrace_settings settings, rd_curve *curve);
bool sweep_finish(const rd_sweep *sweep);

/* Takes the sizes of the first curve in `others`, then larger ones until it has the quality of them
 * all, so that the curves overlap on both axes. It ends the sweep. */
bool sweep_baseline(const rd_sweep *sweep, const rd_curve *others, int other_count,
                    rd_curve *curve);

#endif
