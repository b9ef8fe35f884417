/* Random labels: rectangles and slanted bands, painted over each other. */
#include <stdlib.h>

#include "common/labels.h"
#include "tests/random/sections/sections.h"

static void paint_shape(choices *c, const trc_plane *plane, int16_t label, int16_t *labels) {
    int mask = -(1 << from_to(c, 0, TRC_MAX_ALIGNMENT));
    int left = from_to(c, 0, plane->width - 1) & mask,
        top = from_to(c, 0, plane->height - 1) & mask;
    int width = 1 + (int)any_size(c, (uint64_t)plane->width),
        height = 1 + (int)any_size(c, (uint64_t)plane->height);
    int slant = one_in(c, 2) ? 0 : from_to(c, -12, 12);
    for (int y = top; y < top + height && y < plane->height; y++) {
        int start = left + slant * (y - top) / 4;
        for (int x = start < 0 ? 0 : start; x < start + width && x < plane->width; x++)
            labels[(size_t)y * (size_t)plane->width + (size_t)x] = label;
    }
}

/* It passes through a level somewhere in the plane, and may leave their range elsewhere. */
static trc_ramp any_ramp(choices *c, const trc_plane *plane, int levels) {
    enum { PHASE = 1 << (TRC_RAMP_BITS - TRC_PHASE_BITS) };
    trc_ramp ramp = {0};
    for (int axis = 0; axis < 2; axis++) {
        int32_t size = (int32_t)any_size(c, (1 << TRC_SLOPE_DIGITS) - 1);
        size &= -(1 << from_to(c, 0, 6));
        ramp.slopes[axis] = one_in(c, 2) ? size : -size;
    }
    int x = from_to(c, 0, plane->width - 1), y = from_to(c, 0, plane->height - 1);
    ramp.origin =
        (from_to(c, 0, levels << TRC_PHASE_BITS) - trc_ramp_at(&ramp, x, y) / PHASE) * PHASE;
    return ramp;
}

static void write_labels(choices *c, canvas *on, trc_buffer *out) {
    uint64_t highest = (uint64_t)trc_clamp(on->plane.highest, 1, 1 << 30);
    int16_t *labels = must(calloc(trc_plane_pixels(&on->plane), sizeof *labels));
    enum { RAMPS = 6 };
    trc_ramp ramps[TRC_FIRST_RAMP + RAMPS];
    trc_label_picture picture = {.labels = labels, .pitch = on->plane.width, .ramps = ramps};
    picture.levels.count = 1 + (int)any_size(c, TRC_MAX_LEVELS_IN_USE - 1);
    picture.levels.base = (uint32_t)any_size(c, highest / 2);
    picture.levels.step = 1 + (uint32_t)any_size(c, highest / (uint64_t)picture.levels.count);
    for (int i = 0; i < RAMPS; i++)
        ramps[TRC_FIRST_RAMP + i] = any_ramp(c, &on->plane, picture.levels.count);
    for (int shapes = from_to(c, 0, 40); shapes > 0; shapes--) {
        int label = on->prediction && one_in(c, 4) ? TRC_COPY
                    : one_in(c, 3)                 ? TRC_FIRST_RAMP + from_to(c, 0, RAMPS - 1)
                                                   : from_to(c, 0, picture.levels.count - 1);
        paint_shape(c, &on->plane, (int16_t)label, labels);
    }
    trc_coder coder = trc_coder_writer(out);
    trc_buffer memory = {0};
    if (!trc_code_labels(&coder, &picture, on->prediction, &on->plane, &memory))
        must(NULL);
    trc_buffer_free(&memory);
    trc_coder_finish(&coder);
    free(labels);
}

static bool read_labels(const choices *c, trc_bytes section, canvas *on) {
    (void)c;
    trc_coder coder = trc_coder_reader(section.data, section.size);
    trc_buffer memory = {0};
    bool read = trc_code_labels(&coder, NULL, on->prediction, &on->plane, &memory);
    trc_buffer_free(&memory);
    return read;
}

const section_tool LABELS_TOOL = {write_labels, read_labels};
