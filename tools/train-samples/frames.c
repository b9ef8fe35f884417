/* Draws training frames. */
#include "tools/train-samples/frames.h"

#include <glob.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/runtime/message.h"
#include "tools/scene/scene.h"
#include "tools/train-samples/estimate.h"

/* Of stills and of pairs: more fits the few real scenes, fewer our generator. */
static const double RECORDED_SHARES[] = {0.55, 0.3};

static const double ESTIMATED_SHARE = 0.3; /* of recorded stills that have a picture */

/* Reads the picture beside a scene's first depth frame, if there is one. */
static bool read_color(recorded_frame *frame, const char *path, size_t folder_length) {
    char pattern[4096];
    snprintf(pattern, sizeof pattern, "%.*scolor*", (int)folder_length, path);
    glob_t found;
    bool read =
        glob(pattern, 0, NULL, &found) != 0 || image_read_color(found.gl_pathv[0], &frame->color);
    globfree(&found);
    return read;
}

static bool read_all(frame_supply *supply, const glob_t *found) {
    supply->recorded = calloc(found->gl_pathc, sizeof *supply->recorded);
    supply->folder_starts = calloc(found->gl_pathc + 1, sizeof *supply->folder_starts);
    if (!supply->recorded || !supply->folder_starts)
        return cli_out_of_memory();
    for (size_t i = 0; i < found->gl_pathc; i++) {
        const char *path = found->gl_pathv[i];
        size_t folder_length = (size_t)(strrchr(path, '/') + 1 - path);
        supply->recorded[supply->recorded_count++].next = i;
        if (!image_read_depth(path, &supply->recorded[i].image))
            return false;
        if (i && strncmp(path, found->gl_pathv[i - 1], folder_length) == 0)
            supply->recorded[i - 1].next = i;
        else if (read_color(&supply->recorded[i], path, folder_length))
            supply->folder_starts[supply->folder_count++] = i;
        else
            return false;
    }
    supply->folder_starts[supply->folder_count] = found->gl_pathc;
    return true;
}

bool frames_open(frame_supply *supply, const char *folder, uint32_t seed) {
    *supply = (frame_supply){.random = {1, (unsigned short)seed, (unsigned short)(seed >> 16)}};
    for (int i = 0; i < 2; i++) {
        supply->frames[i].samples = calloc((size_t)FRAME_SIDE * FRAME_SIDE, sizeof(int32_t));
        supply->frames[i].holes = calloc(FRAME_SIDE, FRAME_SIDE);
        if (!supply->frames[i].samples || !supply->frames[i].holes)
            return cli_out_of_memory();
    }
    char pattern[4096];
    snprintf(pattern, sizeof pattern, "%s/*/depth*.png", folder);
    glob_t found;
    bool read = glob(pattern, 0, NULL, &found) == 0
                    ? read_all(supply, &found)
                    : cli_fail("%s: no such files; give a folder of scenes", pattern);
    globfree(&found);
    return read;
}

void frames_close(frame_supply *supply) {
    for (size_t i = 0; i < supply->recorded_count; i++) {
        image_free(&supply->recorded[i].image);
        image_free(&supply->recorded[i].color);
    }
    for (int i = 0; i < 2; i++) {
        free(supply->frames[i].samples);
        free(supply->frames[i].holes);
    }
    free(supply->recorded);
    free(supply->folder_starts);
}

static int below(frame_supply *supply, size_t bound) {
    return (int)(erand48(supply->random) * (double)bound);
}

/* A crop of an image, thinned, mirrored and turned. */
typedef struct {
    int left, top, width, height, stride;
    bool mirror_x, mirror_y, transpose;
} view;

static view draw_view(frame_supply *supply, int width, int height, int stride) {
    view v = {.stride = stride,
              .mirror_x = below(supply, 2),
              .mirror_y = below(supply, 4) == 0,
              .transpose = below(supply, 4) == 0};
    int *sides[2] = {&v.width, &v.height}, *starts[2] = {&v.left, &v.top};
    for (int axis = 0; axis < 2; axis++) {
        int whole = axis ? height : width, side = whole / stride;
        side = side < FRAME_SIDE ? side : FRAME_SIDE;
        *sides[axis] = side - below(supply, (size_t)side / 8) / 8 * 8;
        *starts[axis] = below(supply, (size_t)whole - (size_t)*sides[axis] * (size_t)stride + 1);
    }
    return v;
}

static void copy_view(trc_plane *plane, const io_image *image, view v, bool holes) {
    plane->width = v.transpose ? v.height : v.width;
    plane->height = v.transpose ? v.width : v.height;
    plane->lowest = holes;
    plane->highest = (int32_t)image_max_value(image);
    for (int y = 0; y < v.height; y++)
        for (int x = 0; x < v.width; x++) {
            int from_x = v.left + v.stride * (v.mirror_x ? v.width - 1 - x : x);
            int from_y = v.top + v.stride * (v.mirror_y ? v.height - 1 - y : y);
            int to = v.transpose ? x * v.height + y : y * v.width + x;
            size_t from = (size_t)from_y * (size_t)image->width + (size_t)from_x;
            /* Of a picture, the green. */
            plane->samples[to] =
                (int32_t)image_sample(image, image->channels > 1 ? 3 * from + 1 : from);
            plane->holes[to] = holes && !plane->samples[to];
        }
}

static bool draw_recorded(frame_supply *supply, int count) {
    const recorded_frame *frame;
    int tries = 1000;
    do {
        const size_t *start = supply->folder_starts + below(supply, supply->folder_count);
        frame = supply->recorded + start[0] + below(supply, start[1] - start[0]);
    } while (count > 1 && supply->recorded + frame->next == frame && --tries);
    const io_image *image = &frame->image;
    int stride = image->width > FRAME_SIDE && below(supply, 3) == 0 ? 2 : 1;
    view v = draw_view(supply, image->width, image->height, stride);
    int first = count > 1 && below(supply, 2); /* time may run backwards */
    copy_view(&supply->frames[first], image, v, true);
    if (count > 1) {
        copy_view(&supply->frames[!first], &supply->recorded[frame->next].image, v, true);
    } else if (frame->color.width == image->width && frame->color.height == image->height &&
               erand48(supply->random) < ESTIMATED_SHARE) {
        copy_view(&supply->frames[1], &frame->color, v, false);
        return estimate_from(&supply->frames[0], &supply->frames[1], supply->random) ||
               cli_out_of_memory();
    }
    return true;
}

static bool draw_generated(frame_supply *supply, int count) {
    /* Looks that the recorded scenes lack come up more often. */
    static const scene_look MORE[] = {SCENE_CLEAN,     SCENE_PHONE,     SCENE_PHONE,
                                      SCENE_MONOCULAR, SCENE_MONOCULAR, SCENE_MONOCULAR,
                                      SCENE_GRAPH_CUT, SCENE_GRAPH_CUT, SCENE_SEGMENTED};
    int look = below(supply, SCENE_LOOK_COUNT + sizeof MORE / sizeof *MORE);
    look = count > 1 && below(supply, 5) == 0 ? SCENE_PHONE : look;
    int width = 256 + 64 * below(supply, 6);
    scene_settings settings = {.seed = (uint32_t)nrand48(supply->random),
                               .width = width,
                               .height = width * 3 / 4,
                               .look = look < SCENE_LOOK_COUNT ? (scene_look)look
                                                               : MORE[look - SCENE_LOOK_COUNT],
                               .still_camera = below(supply, 4) == 0,
                               .still_objects = below(supply, 3) > 0};
    scene *world = scene_create(&settings);
    if (!world)
        return cli_out_of_memory();
    view v = {.width = settings.width, .height = settings.height, .stride = 1};
    for (int i = 0, gap = 1 + below(supply, 2); i < count; i++) {
        const scene_frame *frame = scene_render(world, i * gap);
        const terrace_format *format = &frame->info.format;
        io_image image = {format->width,
                          format->height,
                          1,
                          format->type,
                          format->max_value,
                          (void *)frame->image.depth,
                          0};
        copy_view(&supply->frames[i], &image, v, format->holes == TERRACE_HOLES_ZERO);
    }
    scene_destroy(world);
    if (count > 1 && (settings.look == SCENE_PHONE || settings.look == SCENE_MONOCULAR) &&
        below(supply, 4))
        estimate_drift(&supply->frames[1], supply->random);
    return true;
}

bool frames_draw(frame_supply *supply, int count) {
    if (erand48(supply->random) >= RECORDED_SHARES[count - 1])
        return draw_generated(supply, count);
    return draw_recorded(supply, count);
}
