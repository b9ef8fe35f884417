/* One point of a curve: the clip is really encoded, decoded and scored. */
#ifndef RDCURVE_TRIAL_H
#define RDCURVE_TRIAL_H

#include "tools/rdcurve/score.h"

typedef struct {
    const rd_options *options;
    const score_rule *rule;
    codec_id codec;
    double psnr, bpp; /* terrace's target */
    double bytes;     /* an anchor's: of the depth, in all */
    int quantizer;    /* or, with no bytes, that of HEVC or AV1 */
    int color_coding;
} trial_plan;

typedef enum { TRIAL_FAILED, TRIAL_NO_POINT, TRIAL_POINT } trial_result;

/* Runs on the calling thread, which may be any. After TRIAL_POINT, the caller frees the view. */
trial_result run_trial(const trial_plan *plan, rd_point *point);

/* ---- For the codecs ---- */

typedef struct {
    const trial_plan *plan;
    const test_clip *clip;
    scorer scoring;
    io_image decoded[TERRACE_MAX_VIEWS]; /* of the frame that is being coded */
    coding_cost cost;
    error_sums errors;
} trial;

/* Scores a decoded frame, which has an image for each view. */
bool trial_add_frame(trial *run, int index, const io_image *decoded);

/* Each codes the whole clip, sums its cost and adds every frame. */
trial_result trial_terrace(trial *run, int seed_offset);
trial_result trial_jpeg2000(trial *run);
trial_result trial_video(trial *run);

#endif
