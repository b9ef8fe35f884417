/* Turns pictures into examples: mirrored, and coded losslessly, within bounds or flattened. */
#include "tools/train-exact/examples.h"

#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/exact/syntax.h"
#include "encoder/exact/ranking.h"
#include "encoder/merge/region_merging.h"
#include "tools/io/image.h"
#include "tools/runtime/message.h"
#include "tools/scene/scene.h"

enum {
    /* Each variant gives the examples of about this many bytes, because a scene's score is its size
     * relative to other codecs', whether it is large or small. */
    BYTES_PER_VARIANT = 3000,
    REAL_VARIANTS = 16,
    GENERATED_PER_LOOK = 28
};

typedef struct {
    example_set *set;
    uint32_t bytes; /* of the whole variant */
} recorder;

static void record(void *context, const int16_t *inputs, trc_outcome outcome) {
    recorder *self = context;
    if (example_draw(self->set, self->bytes) < BYTES_PER_VARIANT) {
        trc_buffer_append(&self->set->rows, inputs, (size_t)self->set->width * sizeof *inputs);
        trc_buffer_append(&self->set->rows, &outcome, sizeof outcome);
    }
}

static bool record_plane(example_set *set, const trc_plane *plane, uint32_t max_error) {
    static const int16_t zeros[TRC_LEARNER_INPUTS * TRC_QUESTIONS];
    trc_exact *exact = trc_exact_create(trc_latest_model(), plane->width, plane->height);
    trc_learned *model = trc_learned_create(plane->width);
    trc_ranker *ranker = trc_ranker_create();
    trc_plane ranks = *plane;
    ranks.samples = malloc(trc_plane_pixels(plane) * sizeof *ranks.samples);
    trc_buffer out = {0};
    bool ready = exact && model && ranker && ranks.samples &&
                 trc_rank(ranker, plane, &(trc_exact_request){.max_error = max_error},
                          &exact->levels, ranks.samples);
    if (ready) {
        trc_exact_write(exact, (trc_exact_mode){.model = TRC_MODEL_FAST}, &ranks, NULL, SIZE_MAX,
                        &out);
        trc_learned_settings settings = {
            .size = set->size,
            .study = TRC_MOST_STUDY,
            .limit = SIZE_MAX,
            .perceptron = &(trc_perceptron){1, {set->width, TRC_QUESTIONS}, zeros, false},
            .sink = record,
            .context = &(recorder){set, (uint32_t)out.size}};
        trc_coder coder = trc_coder_writer(&out);
        ready = trc_learned_code(model, exact->simd, &settings, &exact->band, &ranks, &coder);
    }
    trc_buffer_free(&out);
    free(ranks.samples);
    trc_ranker_destroy(ranker);
    trc_learned_destroy(model);
    trc_exact_destroy(exact);
    return ready && !set->rows.failed;
}

/* Lays the image out in one of its eight orientations. Returns the mean sample. */
static double orient(const io_image *image, uint32_t orientation, bool zero_is_hole,
                     trc_plane *plane) {
    bool transposed = orientation & 4;
    plane->width = transposed ? image->height : image->width;
    plane->height = transposed ? image->width : image->height;
    double sum = 0, count = 1;
    for (size_t i = 0; i < image_pixels(image); i++) {
        size_t column = i % (size_t)plane->width, row = i / (size_t)plane->width;
        size_t x = transposed ? row : column, y = transposed ? column : row;
        x = orientation & 1 ? (size_t)image->width - 1 - x : x;
        y = orientation & 2 ? (size_t)image->height - 1 - y : y;
        sum += plane->samples[i] = (int32_t)image_sample(image, y * (size_t)image->width + x);
        plane->holes[i] = zero_is_hole && !plane->samples[i];
        count += !plane->holes[i];
    }
    return sum / count;
}

/* Replaces the samples by a flattened copy, if they are terraces. */
static bool flatten(example_set *set, const trc_plane *plane) {
    size_t pixels = trc_plane_pixels(plane);
    trc_region_merger *flattener = trc_region_merger_create(plane->width, plane->height);
    trc_exact_encoder *exact =
        trc_exact_encoder_create(trc_latest_model(), plane->width, plane->height);
    int32_t *flattened = malloc(pixels * sizeof *flattened);
    trc_merge_request request = {
        .effort = 1, .squared_error = (double)pixels * exp(example_draw(set, 300) / 100.0 - 2)};
    trc_buffer out = {0};
    bool ready = flattener && exact && flattened;
    if (ready && trc_merging_suits(plane) &&
        trc_encode_merged(flattener, exact, plane, &request, &out, flattened))
        memcpy(plane->samples, flattened, pixels * sizeof *flattened);
    trc_buffer_free(&out);
    free(flattened);
    trc_exact_encoder_destroy(exact);
    trc_region_merger_destroy(flattener);
    return ready;
}

static bool add_variant(example_set *set, const io_image *image, bool zero_is_hole, int variant) {
    trc_plane plane = {.samples = calloc(image_pixels(image), sizeof(int32_t)),
                       .holes = calloc(image_pixels(image), 1),
                       .highest = UINT16_MAX};
    bool done = plane.samples && plane.holes;
    if (done) {
        /* Sensors' faults have a direction, so most variants keep rows as rows. */
        double mean = orient(image, example_draw(set, variant % 3 ? 4 : 8), zero_is_hole, &plane);
        double bound = fmax(mean / 1000, 0.7) * (1 + example_draw(set, 500) / 100.0);
        bool flattened = variant % 4 == 3 && mean < 256;
        done = (!flattened || flatten(set, &plane)) &&
               record_plane(set, &plane, variant % 2 && !flattened ? (uint32_t)lround(bound) : 0);
    }
    free(plane.samples);
    free(plane.holes);
    return done || cli_out_of_memory();
}

bool examples_from_folder(example_set *set, const char *folder) {
    char *pattern;
    if (asprintf(&pattern, "%s/*/depth_000.png", folder) < 0)
        return cli_out_of_memory();
    glob_t found = {0};
    io_image image = {0};
    bool done = !glob(pattern, 0, NULL, &found) || cli_fail("no file matches %s", pattern);
    for (size_t n = 0; done && n < found.gl_pathc; n++) {
        done = image_read_depth(found.gl_pathv[n], &image);
        for (int variant = 0; done && variant < REAL_VARIANTS; variant++)
            done = add_variant(set, &image, true, variant);
    }
    image_free(&image);
    globfree(&found);
    free(pattern);
    return done;
}

bool examples_from_generator(example_set *set) {
    bool done = true;
    for (int n = 0; done && n < GENERATED_PER_LOOK * SCENE_LOOK_COUNT; n++) {
        int width = 400 + 80 * (n % 5), variant = n / SCENE_LOOK_COUNT;
        scene_settings settings = {.seed = 7000 + (uint32_t)n,
                                   .width = width,
                                   .height = width * 3 / 4,
                                   .look = (scene_look)(n % SCENE_LOOK_COUNT)};
        scene *world = scene_create(&settings);
        if (!world)
            return cli_out_of_memory();
        const scene_frame *frame = scene_render(world, 0);
        io_image image = {
            settings.width, settings.height, 1, TERRACE_U16, 0, (void *)frame->values, 0};
        done = add_variant(set, &image, frame->info.format.holes == TERRACE_HOLES_ZERO, variant);
        scene_destroy(world);
    }
    return done;
}
