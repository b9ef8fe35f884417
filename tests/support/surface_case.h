/* Small random frames with holes, cracks and predictions, for the tools of the samples section. */
#ifndef TESTS_SURFACE_CASE_H
#define TESTS_SURFACE_CASE_H

#include "encoder/samples/job.h"

enum { SIDE = 72, PIXELS = SIDE * SIDE };

typedef struct {
    trc_plane plane;
    int32_t samples[PIXELS];
    uint8_t holes[PIXELS], cracks[PIXELS];
} frame;

int below(unsigned short *seed, int bound);
void start_frame(frame *f, int width, int height, int32_t highest);
/* Draws both frames. The job's output and scratch planes are static. */
trc_samples_job random_case(frame *source, frame *predicted, unsigned short *seed);

/* Reads a samples section, and checks that its frame is within the range. */
void decode_case(const trc_samples_job *job, const trc_buffer *message, int32_t *samples);

#endif
