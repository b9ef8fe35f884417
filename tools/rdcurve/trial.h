/* One point of a curve: the clip is really encoded, decoded and scored. */
#ifndef RDCURVE_TRIAL_H
#define RDCURVE_TRIAL_H

#include "tools/rdcurve/clip.h"
#include "tools/rdcurve/curve.h"

typedef struct {
    const test_clip *clip;
    const char *codec; /* for messages */
    bool keep_view;
    double baseline_bytes;     /* for JPEG2000 at this size; 0 for terrace */
    terrace_settings settings; /* of terrace */
} trial_plan;

typedef enum { TRIAL_FAILED, TRIAL_NO_POINT, TRIAL_POINT } trial_result;

/* Runs on the calling thread, which may be any. After TRIAL_POINT, the caller frees the view. */
trial_result run_trial(const trial_plan *plan, rd_point *point);

#endif
