/* Frames in memory for the library's tests. */
#include "tests/support/clip.h"

#include <stdlib.h>
#include <string.h>

#include "common/format.h"

size_t clip_pixels(const clip *self) {
    return (size_t)self->info.format.width * (size_t)self->info.format.height;
}

size_t clip_stride(const clip *self) {
    return trc_row_bytes(&self->info.format);
}

size_t clip_frame_bytes(const clip *self) {
    return clip_stride(self) * (size_t)self->info.format.height;
}

clip clip_blank(terrace_format format, int frames) {
    clip made = {.info = {.format = format, .fps_numerator = 30, .fps_denominator = 1},
                 .frames = frames};
    made.depth = calloc((size_t)frames, clip_frame_bytes(&made));
    assert_non_null(made.depth);
    return made;
}

void clip_add_color(clip *self) {
    self->color = calloc((size_t)self->frames, 3 * clip_pixels(self));
    assert_non_null(self->color);
}

clip clip_of_scene(scene_settings settings, int frames) {
    scene *world = scene_create(&settings);
    assert_non_null(world);
    const scene_frame *frame = scene_render(world, 0);
    clip made = clip_blank(frame->info.format, frames);
    made.info.camera = frame->info.camera;
    if (settings.color)
        clip_add_color(&made);
    size_t depth_bytes = clip_frame_bytes(&made), color_bytes = 3 * clip_pixels(&made);
    for (int i = 0; i < frames; i++) {
        frame = i ? scene_render(world, i) : frame;
        memcpy(made.depth + i * depth_bytes, frame->image.depth, depth_bytes);
        if (made.color)
            memcpy(made.color + i * color_bytes, frame->image.color, color_bytes);
    }
    scene_destroy(world);
    return made;
}

void clip_free(clip *self) {
    free(self->depth);
    free(self->color);
    *self = (clip){0};
}

terrace_frame clip_frame(const clip *self, int frame) {
    return (terrace_frame){
        .image = {.depth = self->depth + frame * clip_frame_bytes(self),
                  .depth_stride = clip_stride(self),
                  .color = self->color ? self->color + clip_pixels(self) * 3 * frame : NULL,
                  .color_stride = 3 * (size_t)self->info.format.width}};
}

double clip_get(const clip *self, size_t at) {
    return trc_load_value(self->info.format.type, self->depth, at);
}

void clip_set(clip *self, size_t at, double value) {
    terrace_sample_type type = self->info.format.type;
    uint32_t word =
        type == TERRACE_F32 ? (uint32_t)trc_float_pattern((float)value) : (uint32_t)(int64_t)value;
    memcpy(self->depth + at * trc_sample_bytes(type), &word, trc_sample_bytes(type));
}

clip clip_as_floats(const clip *self, double scale) {
    terrace_format format = self->info.format;
    format.type = TERRACE_F32;
    format.max_value = 0;
    clip made = clip_blank(format, self->frames);
    for (size_t i = 0; i < clip_pixels(self) * (size_t)self->frames; i++)
        clip_set(&made, i, scale * clip_get(self, i));
    return made;
}
