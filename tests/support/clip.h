/* Frames in memory for the library's tests, and their trip through the public interface. */
#ifndef TESTS_CLIP_H
#define TESTS_CLIP_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "common/buffer.h"
#include "common/terrace.h"
#include "tools/scene/scene.h"

/* Rows and frames are packed. */
typedef struct {
    terrace_stream_info info;
    int frames;
    uint8_t *depth;
    uint8_t *color; /* or NULL */
} clip;

/* All zeros, at 30 frames a second. */
clip clip_blank(terrace_format format, int frames);
clip clip_of_scene(scene_settings settings, int frames);
void clip_add_color(clip *self); /* black */
void clip_free(clip *self);

size_t clip_pixels(const clip *self);
size_t clip_stride(const clip *self);
size_t clip_frame_bytes(const clip *self);
terrace_frame clip_frame(const clip *self, int frame);

/* `at` counts samples from the start of the first frame. */
double clip_get(const clip *self, size_t at);
void clip_set(clip *self, size_t at, double value);

/* The same values times `scale`, as floats. */
clip clip_as_floats(const clip *self, double scale);

typedef struct {
    trc_buffer bytes;
    size_t *starts; /* of each packet, and then the end */
    clip decoded;
    double peak;
    int dropped; /* frames */
    size_t parts[TERRACE_PART_COUNT];
} trip;

/* The defaults, for a clip of known length. */
terrace_settings trip_settings(const clip *source);

/* Encodes and decodes every frame. Asserts that both sides agree and that holes, bounds, PSNR and
 * ceilings hold, measuring them itself. */
trip trip_run(const clip *source, const terrace_settings *settings);

/* The same, but a refusal by the encoder is returned. */
terrace_status trip_try(const clip *source, const terrace_settings *settings, trip *result,
                        terrace_error *error);
void trip_free(trip *self);

/* The size of the stream that trip_run makes. */
size_t trip_bytes(const clip *source, const terrace_settings *settings);

static inline size_t trip_packet_size(const trip *self, int frame) {
    return self->starts[frame + 1] - self->starts[frame];
}

static inline uint8_t *trip_packet(const trip *self, int frame) {
    return self->bytes.data + self->starts[frame];
}

#endif
