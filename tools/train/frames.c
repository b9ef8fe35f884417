/* Reads, augments and generates training frames. */
#include "tools/train/frames.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "common/dsp/minmax.h"
#include "encoder/motion/rig.h"
#include "tools/runtime/message.h"
#include "tools/train/estimate.h"
#include "tools/train/views.h"

enum { MAX_SIDE = 640 /* larger frames are cropped */ };
static const double ESTIMATED_SHARE = 0.3; /* of single recorded frames that have colour */

/* Lists the files that match a pattern under a folder, whose own name is taken literally. */
static bool find(const char *folder, size_t length, const char *pattern, glob_t *found) {
    char path[2 * PATH_MAX + NAME_MAX], *end = path;
    for (size_t i = 0; i < length && i < PATH_MAX; i++) {
        if (strchr("*?[\\", folder[i]))
            *end++ = '\\';
        *end++ = folder[i];
    }
    snprintf(end, NAME_MAX, "/%s", pattern);
    return glob(path, 0, NULL, found) == 0;
}

static bool read_recorded(frame_loader *loader, const glob_t *found) {
    loader->recorded = calloc(found->gl_pathc, sizeof *loader->recorded);
    loader->scene_starts = calloc(found->gl_pathc + 1, sizeof *loader->scene_starts);
    if (!loader->recorded || !loader->scene_starts)
        return cli_out_of_memory();
    for (size_t i = 0; i < found->gl_pathc; i++) {
        const char *path = found->gl_pathv[i];
        size_t length = (size_t)(strrchr(path, '/') - path);
        recorded_frame *frame = &loader->recorded[loader->recorded_count++];
        if (!image_read_depth(path, &frame->depth))
            return false;
        if (frame->depth.type != TERRACE_U8 && frame->depth.type != TERRACE_U16)
            return cli_fail("%s: %s depth; training takes 8 or 16 bits", path,
                            sample_type_name(frame->depth.type));
        if (i && strncmp(path, found->gl_pathv[i - 1], length + 1) == 0) {
            const io_image *a = &frame[-1].depth, *b = &frame->depth;
            frame[-1].has_next = a->width == b->width && a->height == b->height &&
                                 image_max_value(a) == image_max_value(b);
            continue;
        }
        loader->scene_starts[loader->scene_count++] = i;
        glob_t colors = {0};
        bool read = !find(path, length, "color*", &colors) ||
                    image_read_color(colors.gl_pathv[0], &frame->color);
        globfree(&colors);
        if (!read)
            return false;
    }
    loader->scene_starts[loader->scene_count] = found->gl_pathc;
    return true;
}

static bool allocate(trc_plane *plane) {
    plane->samples = calloc((size_t)MAX_SIDE * MAX_SIDE, sizeof *plane->samples);
    plane->holes = calloc(MAX_SIDE, MAX_SIDE);
    return (plane->samples && plane->holes) || cli_out_of_memory();
}

bool frames_open(frame_loader *loader, const char *folder, bool views, unsigned short random[3]) {
    *loader = (frame_loader){.views = views, .random = random};
    if (!allocate(&loader->frame) || !allocate(&loader->previous))
        return false;
    if (!folder)
        return true;
    glob_t found = {0};
    bool read = find(folder, strlen(folder), "*/depth*.png", &found)
                    ? read_recorded(loader, &found)
                    : cli_fail("%s: no SCENE/depth*.png there; give a folder of scenes", folder);
    globfree(&found);
    return read;
}

void frames_close(frame_loader *loader) {
    for (size_t i = 0; i < loader->recorded_count; i++) {
        image_free(&loader->recorded[i].depth);
        image_free(&loader->recorded[i].color);
    }
    free(loader->frame.samples);
    free(loader->frame.holes);
    free(loader->previous.samples);
    free(loader->previous.holes);
    free(loader->recorded);
    free(loader->scene_starts);
}

static int below(frame_loader *loader, int bound) {
    return (int)random_below(loader->random, (size_t)bound);
}

/* A crop of an image, subsampled, mirrored and transposed. Arrays hold x, then y. */
typedef struct {
    int start[2], size[2], stride;
    bool mirror[2], transpose;
} crop;

/* Sensors' faults have a direction, so most crops stay upright. */
static crop draw_crop(frame_loader *loader, const io_image *image, int max_stride) {
    crop c = {.stride = below(loader, 2) ? 1 : 1 + below(loader, max_stride)};
    c.stride = trc_min(c.stride, trc_min(image->width, image->height));
    c.transpose = below(loader, 4) == 0;
    for (int axis = 0; axis < 2; axis++) {
        int whole = axis ? image->height : image->width;
        int side = trc_min(whole / c.stride, MAX_SIDE);
        c.size[axis] = side - below(loader, side / 8) / 8 * 8;
        c.start[axis] = below(loader, whole - c.size[axis] * c.stride + 1);
        c.mirror[axis] = below(loader, axis ? 4 : 2) == 0;
    }
    return c;
}

/* Of a colour image, this takes the green. */
static void copy_crop(trc_plane *plane, const io_image *image, crop c, bool zero_is_hole) {
    plane->width = c.size[c.transpose];
    plane->height = c.size[!c.transpose];
    plane->lowest = zero_is_hole;
    plane->highest = (int32_t)image_max_value(image);
    for (int y = 0; y < c.size[1]; y++)
        for (int x = 0; x < c.size[0]; x++) {
            int from_x = c.start[0] + c.stride * (c.mirror[0] ? c.size[0] - 1 - x : x);
            int from_y = c.start[1] + c.stride * (c.mirror[1] ? c.size[1] - 1 - y : y);
            int to = c.transpose ? x * c.size[1] + y : y * c.size[0] + x;
            size_t from = (size_t)from_y * (size_t)image->width + (size_t)from_x;
            plane->samples[to] =
                (int32_t)image_sample(image, image->channels > 1 ? 3 * from + 1 : from);
            plane->holes[to] = zero_is_hole && !plane->samples[to];
        }
}

/* Every scene is as likely, whatever its length. Returns NULL if no frame suits. */
static const recorded_frame *pick_recorded(frame_loader *loader) {
    enum { SENSOR_ODDS = 8 }; /* against taking 16-bit depth for views, which mostly have 8 */
    for (int tries = 0; loader->scene_count && tries < 1000; tries++) {
        const size_t *start =
            loader->scene_starts + random_below(loader->random, loader->scene_count);
        const recorded_frame *frame =
            loader->recorded + start[0] + random_below(loader->random, start[1] - start[0]);
        if (loader->views ? frame->depth.type == TERRACE_U8 || !below(loader, SENSOR_ODDS)
                          : !loader->paired || frame->has_next)
            return frame;
    }
    return NULL;
}

/* The other view samples the scene at other places, so it is cropped at another phase. */
static bool draw_recorded_views(frame_loader *loader, const io_image *image, crop c) {
    for (int axis = 0; axis < 2; axis++)
        c.size[axis] -= c.size[axis] > 1;
    copy_crop(&loader->frame, image, c, true);
    c.start[c.transpose] += below(loader, c.stride) * (c.size[c.transpose] > 1);
    copy_crop(&loader->previous, image, c, true);
    return imitate_view(&loader->previous, &loader->frame, &loader->warp, loader->random) ||
           cli_out_of_memory();
}

static bool draw_recorded(frame_loader *loader, const frame_mix *mix, const recorded_frame *frame) {
    crop c = draw_crop(loader, &frame->depth, mix->max_stride);
    if (loader->views)
        return draw_recorded_views(loader, &frame->depth, c);
    int later = loader->paired && below(loader, 2); /* time may run backwards */
    copy_crop(&loader->frame, &frame[later].depth, c, true);
    if (loader->paired) {
        copy_crop(&loader->previous, &frame[!later].depth, c, true);
    } else if (mix->imitate_estimates && frame->color.width == frame->depth.width &&
               frame->color.height == frame->depth.height &&
               erand48(loader->random) < ESTIMATED_SHARE) {
        copy_crop(&loader->previous, &frame->color, c, false);
        return estimate_from(&loader->frame, &loader->previous, loader->random) ||
               cli_out_of_memory();
    }
    return true;
}

static scene_look draw_look(frame_loader *loader, const int *weights) {
    int total = 0, look = 0;
    for (int i = 0; i < SCENE_LOOK_COUNT; i++)
        total += weights[i];
    for (int rest = below(loader, total); rest >= weights[look]; look++)
        rest -= weights[look];
    return (scene_look)look;
}

static const scene_frame *render(scene *world, int number, trc_plane *plane) {
    const scene_frame *frame = scene_render(world, number);
    const terrace_format *f = &frame->info.format;
    io_image image = {f->width, f->height,    1,
                      f->type,  f->max_value, .data = (void *)frame->image.depth};
    copy_crop(plane, &image, (crop){.size = {f->width, f->height}, .stride = 1},
              f->holes == TERRACE_HOLES_ZERO);
    return frame;
}

static bool draw_generated_views(frame_loader *loader, scene_settings settings) {
    static const double MAX_BASELINE = 0.4; /* metres */
    scene *own = scene_create(&settings);
    settings.sideways = MAX_BASELINE * (2 * erand48(loader->random) - 1);
    scene *other = scene_create(&settings);
    if (own && other) {
        const scene_frame *to = render(own, 0, &loader->frame),
                          *from = render(other, 0, &loader->previous);
        loader->warp = trc_warp_of_rig(&(trc_view_camera){&from->info, from->pose},
                                       &(trc_view_camera){&to->info, to->pose},
                                       &(trc_picture){.plane = loader->previous}, TRC_WARP_STEP);
    }
    scene_destroy(own);
    scene_destroy(other);
    return (own && other &&
            imitate_disagreement(&loader->previous, &loader->frame, loader->warp.linear,
                                 loader->random)) ||
           cli_out_of_memory();
}

static bool draw_generated(frame_loader *loader, const frame_mix *mix) {
    scene_settings settings = {.seed = (uint32_t)nrand48(loader->random)};
    settings.width = MAX_SIDE - 64 * below(loader, 7);
    settings.height = settings.width * 3 / 4;
    settings.look = draw_look(loader, mix->look_weights);
    settings.still_camera = below(loader, 4) == 0;
    settings.still_objects = below(loader, 3) > 0;
    if (loader->views)
        return draw_generated_views(loader, settings);
    scene *world = scene_create(&settings);
    if (!world)
        return cli_out_of_memory();
    if (loader->paired)
        render(world, 0, &loader->previous);
    render(world, 1 + below(loader, 2), &loader->frame);
    scene_destroy(world);
    bool estimated = settings.look == SCENE_PHONE || settings.look == SCENE_MONOCULAR;
    if (mix->imitate_estimates && loader->paired && estimated && below(loader, 4))
        estimate_drift(&loader->frame, loader->random);
    return true;
}

bool frames_draw(frame_loader *loader, const frame_mix *mix) {
    loader->paired = erand48(loader->random) < mix->pair_share;
    const recorded_frame *frame =
        erand48(loader->random) < mix->recorded_share ? pick_recorded(loader) : NULL;
    return frame ? draw_recorded(loader, mix, frame) : draw_generated(loader, mix);
}

double frame_mean(const trc_plane *frame) {
    double sum = 0, valid = 0;
    for (size_t i = 0; i < trc_plane_pixels(frame); i++) {
        sum += frame->samples[i];
        valid += !frame->holes[i];
    }
    return valid ? sum / valid : 0;
}
