/* Trains the networks that code contours, and the one that guides the straightening of boundaries.
 */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/contours/tracer.h"
#include "tools/cli/options.h"
#include "tools/learn/perceptron.h"
#include "tools/runtime/message.h"
#include "tools/train-contours/examples.h"

enum { MODEL_REGIONS, MODEL_OUTLINES };

static const float LEARNING_RATE = 0.004F;

typedef struct {
    int model, seed;
    double draws; /* in millions */
    frame_recipe recipe;
} job;

/* Each asked output is the natural log-odds of its own answer. */
static float questions_loss(const float *output, const float *target, float *gradient) {
    float likelihood = 1;
    for (unsigned asked = (unsigned)target[TARGET_ASKED]; asked; asked &= asked - 1) {
        int i = __builtin_ctz(asked), answer = (unsigned)target[TARGET_ANSWERS] >> i & 1;
        float probability = 1 / (1 + expf(-output[i]));
        gradient[i] = probability - (float)answer;
        likelihood *= answer ? probability : 1 - probability;
    }
    return -log2f(likelihood + 1e-9F);
}

/* The asked outputs are base-2 logarithms of the odds of one choice; `none` is those of no answer.
 */
static float choice_loss(const float *output, const float *target, float *gradient, float none) {
    unsigned asked = (unsigned)target[TARGET_ASKED], answers = (unsigned)target[TARGET_ANSWERS];
    float total = none, chosen = none, weight = target[TARGET_WEIGHT];
    for (unsigned rest = asked; rest; rest &= rest - 1) {
        int i = __builtin_ctz(rest);
        gradient[i] = exp2f(output[i] < -40 ? -40 : output[i] > 40 ? 40 : output[i]);
        total += gradient[i];
        chosen = answers >> i & 1 ? gradient[i] : chosen;
    }
    for (int i = 0; i < TRC_NETWORK_LANES; i++)
        gradient[i] = weight * (gradient[i] / total - (float)(answers >> i & 1));
    return weight * log2f(total / chosen);
}

static float start_loss(const float *output, const float *target, float *gradient) {
    return choice_loss(output, target, gradient, 1);
}

static float guide_loss(const float *output, const float *target, float *gradient) {
    return choice_loss(output, target, gradient, 0);
}

typedef struct {
    const char *name, *path, *header;
    const example_set *examples;
    learn_loss *loss;
    int hidden[2]; /* a second width of 0 is no second layer */
    double effort; /* its share of the draws */
} lesson;

static bool save(const job *j, const lesson *l, const trc_network *network) {
    FILE *file = fopen(l->path, "w");
    if (!file)
        return cli_fail("%s: %s; run this in the project's root", l->path, strerror(errno));
    fprintf(
        file,
        "/* Written by train-contours; docs/contours.md names the data. Its options were:\n"
        " * --model %s --draws %g --variants %d --generated %d --seed %d */\n#include \"%s\"\n\n",
        j->model == MODEL_REGIONS ? "regions" : "outlines", j->draws, j->recipe.variants,
        j->recipe.generated, j->seed, l->header);
    learn_write(network, l->name, file);
    return fclose(file) == 0 || cli_fail("%s: %s", l->path, strerror(errno));
}

static bool teach(const job *j, const lesson *l) {
    const example_set *set = l->examples;
    if (!set->count)
        return cli_fail("%s: the frames gave no examples", l->name);
    int widths[] = {set->width, l->hidden[0], l->hidden[1] ? l->hidden[1] : TRC_NETWORK_LANES,
                    TRC_NETWORK_LANES};
    learn_perceptron *perceptron = learn_create(widths, l->hidden[1] ? 3 : 2, (uint32_t)j->seed);
    if (!perceptron)
        return cli_out_of_memory();
    learn_examples examples = {set->count, (const void *)set->inputs.data,
                               (const void *)set->targets.data, TARGETS, l->loss};
    double loss =
        learn_fit(perceptron, &examples, (size_t)(j->draws * l->effort * 1e6), LEARNING_RATE);
    cli_note("%s: %zu examples, %.4f bits each", l->name, set->count, loss);
    bool done = save(j, l, learn_network(perceptron));
    learn_destroy(perceptron);
    return done;
}

static bool train(job *j) {
    static const char TRACER[] = "common/contours/tracer.h";
    example_sets sets = {.outlines = j->model == MODEL_OUTLINES,
                         .random = {0, (unsigned short)j->seed, 1}};
    j->recipe.need_holes = sets.outlines;
    const lesson lessons[][4] = {{{"trc_region_walk",
                                   "common/tables/region_walk.c",
                                   TRACER,
                                   &sets.walk,
                                   questions_loss,
                                   {64, 32},
                                   1},
                                  {"trc_region_start",
                                   "common/tables/region_start.c",
                                   TRACER,
                                   &sets.start,
                                   start_loss,
                                   {32, 0},
                                   0.4},
                                  {"trc_boundary_guide",
                                   "encoder/boundaries/guide.c",
                                   "encoder/boundaries/graph.h",
                                   &sets.guide,
                                   guide_loss,
                                   {32, 16},
                                   0.6}},
                                 {{"trc_outline_walk",
                                   "common/tables/outline_walk.c",
                                   TRACER,
                                   &sets.walk,
                                   questions_loss,
                                   {64, 32},
                                   1},
                                  {"trc_outline_start",
                                   "common/tables/outline_start.c",
                                   TRACER,
                                   &sets.start,
                                   start_loss,
                                   {32, 0},
                                   0.6}}};
    bool done = collect_examples(&sets, &j->recipe);
    for (const lesson *l = lessons[j->model]; done && l->name; l++)
        done = teach(j, l);
    free_examples(&sets);
    return done;
}

int main(int argc, char **argv) {
    static const cli_option OPTIONS[] = {
        {"model", "regions|outlines", "which networks to train (default regions)", cli_choice,
         .offset = offsetof(job, model)},
        {"draws", "MILLIONS", "examples to draw for the largest network (default 20)", cli_positive,
         .offset = offsetof(job, draws)},
        {"variants", "N", "views of each real scene (default 12)", cli_int,
         offsetof(job, recipe.variants), .min = 0, .max = 1000},
        {"generated", "N", "frames to generate (default 200)", cli_int,
         offsetof(job, recipe.generated), .min = 0, .max = 100000},
        {"seed", "N", "of every random choice (default 1)", cli_int, offsetof(job, seed), .min = 0,
         .max = 65535},
        {0}};
    job j = {.seed = 1, .draws = 20, .recipe = {.variants = 12, .generated = 200}};
    cli_group groups[] = {{"Options", OPTIONS, &j}, {0}};
    cli_command command = {"train-contours FOLDER",
                           "Learns from FOLDER/SCENE/depth_*.png and from generated scenes, and "
                           "rewrites the\nnetworks' sources. Run it in the project's root.",
                           groups, NULL};
    cli_words operands = {0};
    if (!cli_parse(&command, argc, argv, &operands) ||
        (operands.count != 1 && !cli_usage("name one folder of training scenes")))
        return cli_exit_status(false);
    j.recipe.folder = operands.items[0];
    return cli_exit_status(train(&j));
}
