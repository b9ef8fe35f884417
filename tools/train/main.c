/* train: trains one of the codec's tables, and writes it as C. docs/training.md is its manual. */
#include <math.h>
#include <string.h>

#include "encoder/boundaries/graph.h"
#include "tools/cli/groups.h"
#include "tools/io/output.h"
#include "tools/runtime/message.h"
#include "tools/train/table.h"

enum { WARM_UP_STEPS = 300, MEASURED_EXAMPLES = 1 << 14 };
static const double RATE_FALL = 0.7; /* the share of the learning rate that goes over all rounds */

typedef struct {
    int rounds;
    double examples, draws; /* in millions */
    double rate;
} schedule;

typedef struct {
    const char *name, *symbol;
    const training_task *task;
    const optimiser *optimiser;
    ptrdiff_t field; /* its offset in trc_model, or -1 for the rate network */
    schedule defaults;
} table_entry;

#define NETWORK(field) &NETWORK_OPTIMISER, offsetof(trc_model, field)
#define PERCEPTRON(field) &PERCEPTRON_OPTIMISER, offsetof(trc_model, field)
// clang-format off
static const table_entry TABLES[] = {
    {"pyramid-intra", "trc_intra_network", &PYRAMID_INTRA_TASK, NETWORK(pyramid_intra), {9, 12, 90, 1}},
    {"pyramid-inter", "trc_inter_network", &PYRAMID_INTER_TASK, NETWORK(pyramid_inter), {4, 12, 90, 0.75}},
    {"region-walk",   "trc_region_walk",   &REGION_WALK_TASK,   NETWORK(region_walk),   {1, 3, 70, 2}},
    {"region-start",  "trc_region_start",  &REGION_START_TASK,  NETWORK(region_start),  {1, 2, 28, 2}},
    {"warped-walk",   "trc_warped_walk",   &WARPED_WALK_TASK,   NETWORK(warped_walk),   {1, 4, 100, 1}},
    {"outline-walk",  "trc_outline_walk",  &OUTLINE_WALK_TASK,  NETWORK(outline_walk),  {1, 2, 30, 2}},
    {"outline-start", "trc_outline_start", &OUTLINE_START_TASK, NETWORK(outline_start), {1, 1, 18, 2}},
    {"boundary-rate", "trc_boundary_rate", &BOUNDARY_RATE_TASK, &NETWORK_OPTIMISER, -1, {1, 3, 42, 2}},
    {"exact-tiny",    "trc_exact_tiny",    &EXACT_TASK,         PERCEPTRON(exact_tiny),  {1, 20, 100, 1}},
    {"exact-small",   "trc_exact_small",   &EXACT_TASK,         PERCEPTRON(exact_small), {1, 20, 160, 1}},
    {"exact-large",   "trc_exact_large",   &EXACT_TASK,         PERCEPTRON(exact_large), {1, 20, 250, 1}},
    {0}};
// clang-format on

typedef struct {
    const table_entry *table;
    const char *data;
    sink_options output;
    bool resume;
    int seed;
    schedule schedule; /* a field of 0 takes the table's default */
} training_job;

static const cli_option OPTIONS[] = {
    {"resume", NULL, "start from the library's weights", cli_flag,
     .offset = offsetof(training_job, resume)},
    {"rounds", "N", "of recording examples and learning from them", cli_int,
     offsetof(training_job, schedule.rounds), .min = 1, .max = 100},
    {"examples", "M", "millions to hold; each of several rounds renews half", cli_number,
     offsetof(training_job, schedule.examples), .min = 0.001, .max = 1000},
    {"draws", "M", "millions of examples to learn from in a round", cli_number,
     offsetof(training_job, schedule.draws), .min = 0.001, .max = 100000},
    {"rate", "X", "a factor on the learning rate", cli_number,
     offsetof(training_job, schedule.rate), .min = 0.001, .max = 10},
    {"seed", "N", "of every random choice (default 1)", cli_int, offsetof(training_job, seed),
     .min = 0, .max = UINT16_MAX},
    {0}};

typedef struct {
    const training_job *job;
    unsigned short random[3];
    frame_loader loader;
    example_set examples;
    trc_model model;
    void *state; /* the optimiser's */
} trainer;

/* The mean loss, over the same examples each time until the set changes. */
static double measure(trainer *t) {
    const table_entry *table = t->job->table;
    const void *batch[MAX_BATCH];
    unsigned short random[3] = {0};
    double loss = 0;
    table->optimiser->weights(t->state);
    for (int n = 0; n < MEASURED_EXAMPLES; n += table->optimiser->batch) {
        examples_draw(&t->examples, random, batch, table->optimiser->batch);
        loss += table->optimiser->measure(t->state, table->task, &t->examples, batch);
    }
    return loss / MEASURED_EXAMPLES;
}

/* A round codes new frames with the table so far, since the pyramid's outputs shape its inputs. */
static bool run_round(trainer *t, int round) {
    const table_entry *table = t->job->table;
    const schedule *s = &t->job->schedule;
    recorder shared = {.model = &t->model,
                       .weights = table->optimiser->weights(t->state),
                       .examples = &t->examples,
                       .random = t->random};
    if (table->field >= 0)
        memcpy((char *)&t->model + table->field, &shared.weights, sizeof shared.weights);
    if (!record_examples(table->task, &t->loader, shared,
                         t->examples.capacity / (s->rounds > 1 ? 2 : 1)))
        return false;
    double before = measure(t), rate = s->rate * (1 - RATE_FALL * round / s->rounds);
    long steps = lround(s->draws * 1e6 / table->optimiser->batch);
    for (long step = 0; step < steps; step++) {
        const void *batch[MAX_BATCH];
        examples_draw(&t->examples, t->random, batch, table->optimiser->batch);
        table->optimiser->step(t->state, table->task, &t->examples, batch,
                               (double)step / (double)steps,
                               rate * fmin((double)(step + 1) / WARM_UP_STEPS, 1));
    }
    cli_note("round %d: loss %.4f before, %.4f after", round + 1, before, measure(t));
    return true;
}

static bool start(trainer *t) {
    const table_entry *table = t->job->table;
    const void *library = &trc_boundary_rate;
    if (table->field >= 0)
        memcpy(&library, (const char *)&t->model + table->field, sizeof library);
    /* Two networks start as a simpler one, with weights of 0 for their further inputs. */
    const void *first = t->job->resume                       ? library
                        : table->task == &PYRAMID_INTER_TASK ? t->model.pyramid_intra
                        : table->task == &WARPED_WALK_TASK   ? t->model.region_walk
                                                             : NULL;
    /* Weights have a generator of their own, so that --resume sees the same frames. */
    unsigned short random[3] = {2, (unsigned short)t->job->seed, 0};
    t->state = table->optimiser->create(library, first, random);
    return (t->state || cli_out_of_memory()) &&
           frames_open(&t->loader, t->job->data, table->task == &WARPED_WALK_TASK, t->random) &&
           examples_init(&t->examples, table->task->target_size, table->optimiser->inputs(library),
                         (size_t)(t->job->schedule.examples * 1e6));
}

static void write_table(const trainer *t, FILE *file) {
    const training_job *job = t->job;
    const optimiser *o = job->table->optimiser;
    const schedule *s = &job->schedule;
    fprintf(file,
            "/* Trained weights; see docs/training.md. Made by:\n"
            " * train %s%s%s --rounds %d --examples %g --draws %g --rate %g --seed %d */\n"
            "#include \"%s\"\n\n/* clang-format off */\n",
            job->table->name, job->data ? " DATA" : "", job->resume ? " --resume" : "", s->rounds,
            s->examples, s->draws, s->rate, job->seed, o->header);
    o->write(o->weights(t->state), job->table->symbol, file);
    fputs("/* clang-format on */\n", file);
}

static bool train(const training_job *job) {
    io_output output = {0};
    if (!output_open(&output, job->output.path, job->output.force))
        return false;
    trainer t = {job, {1, (unsigned short)job->seed, 0}, .model = *trc_latest_model()};
    bool done = start(&t);
    for (int round = 0; done && round < job->schedule.rounds; round++)
        done = run_round(&t, round);
    if (done)
        write_table(&t, output.file);
    frames_close(&t.loader);
    examples_free(&t.examples);
    free(t.state);
    return output_close(&output, done);
}

static bool complete_job(training_job *job, const cli_words *operands) {
    if (operands->count < 1 || operands->count > 2 || !job->output.path)
        return cli_usage("give a table, at most one folder, and -o FILE; --help says more");
    for (job->table = TABLES; strcmp(job->table->name, operands->items[0]) != 0;)
        if (!(++job->table)->name)
            return cli_usage("%s: no such table; --help lists them", operands->items[0]);
    job->data = operands->count > 1 ? operands->items[1] : NULL;
    schedule s = job->schedule, d = job->table->defaults;
    job->schedule = (schedule){s.rounds ? s.rounds : d.rounds, s.examples ? s.examples : d.examples,
                               s.draws ? s.draws : d.draws, s.rate ? s.rate : d.rate};
    return true;
}

int main(int argc, char **argv) {
    cli_start();
    training_job job = {.seed = 1};
    cli_group groups[] = {{"Options", OPTIONS, &job}, cli_output_group(&job.output), {0}};
    cli_command command = {
        "train TABLE [DATA] -o FILE",
        "Trains a table on generated scenes and on DATA/SCENE/depth*.png, and writes it as C.\n"
        "TABLE is pyramid-intra, pyramid-inter, region-walk, region-start, warped-walk,\n"
        "outline-walk, outline-start, boundary-rate, exact-tiny, exact-small or exact-large.\n"
        "Each has its own default rounds, examples, draws and rate.",
        groups, "train region-walk scenes -o region_walk.c"};
    cli_words operands = {0};
    return cli_exit_status(cli_parse(&command, argc, argv, &operands) &&
                           complete_job(&job, &operands) && train(&job));
}
