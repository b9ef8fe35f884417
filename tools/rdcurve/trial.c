/* Turns the runs of a codec into one point of its curve. */
#include "tools/rdcurve/trial.h"

#include "tools/runtime/interrupt.h"
#include "tools/runtime/message.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

bool trial_add_frame(trial *run, int index, const io_image *decoded) {
    char line[160];
    snprintf(line, sizeof line, "%s: frame %d of %d, %.0f bytes", codec_name(run->plan->codec),
             index + 1, run->clip->count, run->cost.bytes);
    if (!cli_is_quiet() && isatty(STDERR_FILENO))
        cli_status(line);
    return score_frame(&run->scoring, index, decoded, &run->errors) && !interrupted();
}

/* The point is the mean of `runs` such runs. */
static void add_run(const trial *run, int runs, rd_point *point) {
    const score_rule *rule = run->plan->rule;
    point->bytes += run->cost.bytes / runs;
    point->residual_bytes += run->cost.residual_bytes / runs;
    point->psnr += scored_psnr(rule, &run->errors) / runs;
    point->depth_psnr += depth_psnr(rule, &run->errors) / runs;
    point->worst_error = fmax(point->worst_error, run->errors.worst_error);
    point->encode_ms += 1000 * run->cost.encode_seconds / run->clip->count / runs;
    point->decode_ms += 1000 * run->cost.decode_seconds / run->clip->count / runs;
}

static void complete_point(trial *run, rd_point *point) {
    const trial_plan *plan = run->plan;
    bool total = plan->options->total_rate;
    point->color_bytes = total ? run->clip->color_bytes[plan->color_coding] : NAN;
    point->bytes = round(point->bytes + (total ? point->color_bytes : 0));
    point->residual_bytes = codec_is_terrace(plan->codec) ? round(point->residual_bytes) : NAN;
    point->bpp = 8 * point->bytes / clip_pixels(run->clip);
    image_swap(&point->view, &run->scoring.view);
}

trial_result run_trial(const trial_plan *plan, rd_point *point) {
    const test_clip *clip = plan->rule->clip;
    trial run = {plan, clip,
                 .scoring = {plan->rule, plan->color_coding, .keep_view = plan->options->pictures}};
    trial_result result = interrupted() ? TRIAL_FAILED : TRIAL_POINT;
    for (int view = 0; view < clip->view_count; view++)
        if (!image_copy(&run.decoded[view], &clip->views[view].frames->depth))
            result = TRIAL_FAILED;
    *point = (rd_point){0};
    int runs = codec_is_paper(plan->codec) ? plan->options->seeds : 1;
    for (int i = 0; result == TRIAL_POINT && i < runs; i++) {
        run.cost = (coding_cost){0};
        run.errors = (error_sums){0};
        result = codec_is_terrace(plan->codec)   ? trial_terrace(&run, i)
                 : plan->codec == CODEC_JPEG2000 ? trial_jpeg2000(&run)
                                                 : trial_video(&run);
        add_run(&run, runs, point);
    }
    if (result == TRIAL_POINT)
        complete_point(&run, point);
    for (int view = 0; view < clip->view_count; view++)
        image_free(&run.decoded[view]);
    scorer_free(&run.scoring);
    return result;
}
