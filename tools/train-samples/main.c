/* train-samples: trains a network of the sample pyramid, and writes it as C. */
#include <errno.h>
#include <string.h>

#include "tools/cli/options.h"
#include "tools/learn/perceptron.h"
#include "tools/runtime/message.h"
#include "tools/train-samples/examples.h"

typedef struct {
    const char *output;
    bool inter, resume;
    int rounds, seed;
    double examples, draws, rate; /* the first two in millions */

} job;

static const cli_option OPTIONS[] = {
    {"inter", NULL, "train the network for predicted frames", cli_flag, offsetof(job, inter), 0, 0,
     0},
    {"resume", NULL, "start from the library's network", cli_flag, offsetof(job, resume), 0, 0, 0},
    {"rounds", "N", "of coding frames and learning from them (default 6)", cli_int,
     offsetof(job, rounds), 1, 100, 0},
    {"examples", "M", "millions to keep; a round renews half (default 12)", cli_positive,
     offsetof(job, examples), 0, 0, 0},
    {"draws", "M", "millions of examples to learn from in a round (default 60)", cli_positive,
     offsetof(job, draws), 0, 0, 0},
    {"rate", "R", "of learning, in the first round (default 0.002)", cli_positive,
     offsetof(job, rate), 0, 0, 0},
    {"seed", "N", "(default 1)", cli_int, offsetof(job, seed), 0, 1e9, 0},
    {"output", "FILE", "the C file to write after each round", cli_text, offsetof(job, output), 0,
     0, 'o'},
    {0}};

static bool write_network(const job *j, const trc_network *network) {
    FILE *file = fopen(j->output, "w");
    if (!file)
        return cli_fail("%s: %s", j->output, strerror(errno));
    fprintf(file,
            "/* The sample pyramid's network for frames %s a prediction. Made by train-samples;\n"
            " * docs/codec.md gives the commands. */\n#include \"common/network/network.h\"\n\n",
            j->inter ? "with" : "without");
    learn_write(network, j->inter ? "trc_inter_network" : "trc_intra_network", file);
    return fclose(file) == 0 || cli_fail("%s: %s", j->output, strerror(errno));
}

/* Each round codes new frames with the network so far, since its guesses shape its own inputs. */
static bool train(const job *j, frame_supply *supply, example_store *store, learn_perceptron *p) {
    for (int round = 0; round < j->rounds; round++) {
        if (!examples_gather(store, supply, learn_network(p), store->capacity / 2))
            return false;
        cli_note("gathered");
        learn_examples examples = {store->added < store->capacity ? store->added : store->capacity,
                                   store->inputs, (const float *)store->targets, TARGET_WIDTH,
                                   sample_loss};
        double rate = j->rate * (1 - 0.7 * round / j->rounds);
        double loss = learn_fit(p, &examples, (size_t)(j->draws * 1e6), (float)rate);
        cli_note("round %d: loss %.4f", round + 1, loss);
        if (!write_network(j, learn_network(p)))
            return false;
    }
    return true;
}

/* The network for predicted frames starts as the other one, blind to its further inputs. */
static learn_perceptron *first_perceptron(const job *j) {
    static int16_t weights[TRC_INTER_INPUTS * TRC_NETWORK_MAX_WIDTH];
    int widths[] = {TRC_INTRA_INPUTS, 128, 64, 32, TRC_OUTPUTS};
    if (!j->resume && !j->inter)
        return learn_create(widths, 4, (uint32_t)j->seed);
    trc_network network = j->resume && j->inter ? trc_inter_network : trc_intra_network;
    if (!j->resume) {
        trc_layer *first = network.layers;
        memcpy(weights, first->weights,
               sizeof *weights * (size_t)first->inputs * (size_t)first->outputs);
        first->weights = weights;
        first->inputs = TRC_INTER_INPUTS;
    }
    return learn_create_from(&network, (uint32_t)j->seed);
}

int main(int argc, char **argv) {
    job j = {.rounds = 6, .seed = 1, .examples = 12, .draws = 60, .rate = 0.002};
    cli_group groups[] = {{"Options", OPTIONS, &j}, {0}};
    cli_command command = {"train-samples DATA -o NETWORK.c",
                           "Trains on generated scenes and on DATA/NAME/depth*.png.", groups, NULL};
    cli_words data = {0};
    if (!cli_parse(&command, argc, argv, &data) ||
        ((data.count != 1 || !j.output) && !cli_usage("give one folder and an output")))
        return cli_exit_status(false);
    learn_perceptron *p = first_perceptron(&j);
    frame_supply supply;
    example_store store = {0};
    bool done = frames_open(&supply, data.items[0], (uint32_t)j.seed) &&
                (p || cli_out_of_memory()) &&
                examples_init(&store, j.inter, (size_t)(j.examples * 1e6) + 2) &&
                train(&j, &supply, &store, p);

    frames_close(&supply);
    examples_free(&store);
    learn_destroy(p);
    return cli_exit_status(done);
}
