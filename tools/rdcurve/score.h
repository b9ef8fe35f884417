/* Scores every codec's decoded depth by one rule: its own error, and that of rendered views. */
#ifndef RDCURVE_SCORE_H
#define RDCURVE_SCORE_H

#include "tools/rdcurve/clip.h"
#include "tools/render/render.h"

typedef struct {
    const test_clip *clip;
    quality_measure quality;

    /* Views are rendered for `between` cameras between each two neighbouring views, or else from
     * all views for the target if it has intrinsics, or else for the shift. */
    int between;
    terrace_camera target;
    double shift;
    int target_count;     /* 0 if only depth is scored */
    io_image *references; /* from the original depth and colour: each frame's, for each target */
} score_rule;

/* Finds the targets, and renders the references. Free the rule even if this fails. */
bool rule_prepare(score_rule *rule, const test_clip *clip, const rd_options *options);
void rule_free(score_rule *rule);

/* The target that pictures show. */
static inline int rule_pictured_target(const score_rule *rule) {
    return rule->between / 2;
}

typedef struct {
    double depth_error, valid_pixels, worst_error;
    double view_error, view_samples;
} error_sums;

/* One thread's scoring. All zeros, with the first three filled in, is ready. */
typedef struct {
    const score_rule *rule;
    int color_coding; /* to render from, if the clip has any */
    bool keep_view;
    renderer *viewer;
    io_image view; /* in RGB, of the first frame */
} scorer;

/* Adds a frame's errors; `decoded` has an image for each view. Fails if a view cannot be rendered.
 */
bool score_frame(scorer *self, int index, const io_image *decoded, error_sums *sums);
void scorer_free(scorer *self);

double depth_psnr(const score_rule *rule, const error_sums *sums);
double scored_psnr(const score_rule *rule, const error_sums *sums); /* by the rule's measure */

#endif
