/* Draws the random cases of the samples' tests. */
#include "tests/support/surface_case.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "common/samples.h"

int below(unsigned short *seed, int bound) {
    return (int)(nrand48(seed) % bound);
}

void start_frame(frame *f, int width, int height, int32_t highest) {
    memset(f, 0, sizeof *f);
    f->plane = (trc_plane){width, height, f->samples, f->holes, 1, highest};
}

/* Slopes that run into both ends of the range, with a step, noise, holes and scattered cracks. */
static void fill_frame(frame *f, unsigned short *seed) {
    static const int RARITIES[] = {2, 3, 10, 100, 1 << 30};
    int width = f->plane.width, highest = f->plane.highest,
        noise = 1 + (highest >> below(seed, 21));
    int holes = RARITIES[below(seed, 5)], cracks = RARITIES[below(seed, 5)];
    double slope = highest * (erand48(seed) - 0.5) / 20;
    for (int i = 0; i < width * f->plane.height; i++) {
        int x = i % width, y = i / width;
        double value = slope * (x - y) + highest * (x > 2 * y ? 0.3 : 0.7) + below(seed, noise);
        f->holes[i] = below(seed, holes) == 0;
        f->samples[i] = f->holes[i] ? 0 : (int32_t)trc_clamp((int64_t)value, 1, highest);
        if (!f->holes[i] && x && !f->holes[i - 1] && below(seed, cracks) == 0)
            f->cracks[i] |= TRC_CRACK_LEFT;
        if (!f->holes[i] && y && !f->holes[i - width] && below(seed, cracks) == 0)
            f->cracks[i] |= TRC_CRACK_UP;
    }
}

trc_samples_job random_case(frame *source, frame *predicted, unsigned short *seed) {
    static const int32_t HIGHEST[] = {1, 255, 1023, 65535, (1 << TRC_SURFACE_BITS) - 1};
    int max_side = below(seed, 3) ? SIDE : 5;
    start_frame(source, 1 + below(seed, max_side), 1 + below(seed, max_side),
                HIGHEST[below(seed, 5)]);
    start_frame(predicted, source->plane.width, source->plane.height, source->plane.highest);
    fill_frame(source, seed);
    fill_frame(predicted, seed);
    static int32_t reference[PIXELS], decoded[PIXELS], scratch[PIXELS];
    trc_samples_job job = {.source = &source->plane,
                           .side = {.cracks = source->cracks, .reference = reference},
                           .decoded = decoded,
                           .scratch = scratch};
    job.bridged = below(seed, 3) == 0;
    job.side.prediction = below(seed, 2) ? &predicted->plane : NULL;
    job.side.predicted_cracks = below(seed, 2) ? predicted->cracks : NULL;
    return job;
}

void decode_case(const trc_samples_job *job, const trc_buffer *message, int32_t *samples) {
    static int32_t consumed[PIXELS];
    const trc_side_info *side = &job->side;
    trc_plane plane = *job->source, prediction = side->prediction ? *side->prediction : plane;
    plane.samples = samples;
    prediction.samples = memcpy(consumed, prediction.samples, sizeof consumed);

    trc_samples *decoder = trc_samples_create(trc_latest_model(), plane.width, plane.height);
    assert_int_equal(trc_samples_decode(decoder, message->data, message->size, side->cracks,
                                        side->prediction ? &prediction : NULL,
                                        side->predicted_cracks, &plane),
                     TERRACE_OK);
    trc_samples_destroy(decoder);
    for (size_t i = 0; i < trc_plane_pixels(&plane); i++)
        assert_in_range(samples[i], !plane.holes[i], plane.holes[i] ? 0 : plane.highest);
}
