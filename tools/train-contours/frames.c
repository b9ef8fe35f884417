/* Reads and generates the frames to learn from. */
#include "tools/train-contours/frames.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "tools/io/image.h"
#include "tools/runtime/message.h"
#include "tools/scene/scene.h"

typedef struct {
    unsigned short *random;
    bool (*use)(void *self, const training_frame *frame);
    void *self;
} feed;

/* A way to look at a picture: one of its eight symmetries, at every `pitch` pixels. */
typedef struct {
    int symmetry;
    double pitch;
    bool holes;
} view;

static bool make_plane(const io_image *image, view v, trc_plane *plane) {
    int columns = (int)(image->width / v.pitch), rows = (int)(image->height / v.pitch);
    bool turned = v.symmetry & 4;
    *plane = (trc_plane){.width = turned ? rows : columns, .height = turned ? columns : rows};
    plane->samples = malloc((trc_plane_pixels(plane) + 1) * (sizeof *plane->samples + 1));
    if (!plane->samples)
        return cli_out_of_memory();
    plane->holes = (uint8_t *)(plane->samples + trc_plane_pixels(plane));
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < columns; x++) {
            size_t from_x = (size_t)((v.symmetry & 1 ? columns - 1 - x : x) * v.pitch);
            size_t from_y = (size_t)((v.symmetry & 2 ? rows - 1 - y : y) * v.pitch);
            int32_t sample = (int32_t)image_sample(image, from_y * (size_t)image->width + from_x);
            int to = turned ? x * rows + y : y * columns + x;
            plane->samples[to] = sample;
            plane->highest = sample > plane->highest ? sample : plane->highest;
            plane->holes[to] = v.holes && sample == 0;
        }
    return true;
}

static bool show(const feed *f, const io_image *image, const io_image *earlier, view v) {
    training_frame frame = {0};
    bool done = make_plane(image, v, &frame.plane) &&
                (!earlier || make_plane(earlier, v, &frame.earlier)) && f->use(f->self, &frame);
    free(frame.plane.samples);
    free(frame.earlier.samples);
    return done;
}

static bool show_real(const feed *f, const glob_t *files, int variant) {
    /* Sensors' faults have a direction, so upright views come first. Shrinking changes a contour's
     * steps as turning does not. */
    static const double PITCHES[] = {1, 1, 1, 2, 1, 3};
    enum { PITCH_COUNT = sizeof PITCHES / sizeof *PITCHES };
    view v = {(variant + variant / 8) % 8, variant < 4 ? 1 : PITCHES[variant % PITCH_COUNT], true};
    size_t at = (size_t)nrand48(f->random) % files->gl_pathc;
    bool paired = at > 0 && nrand48(f->random) % 4;
    io_image image = {0}, earlier = {0};
    bool done = image_read_depth(files->gl_pathv[at], &image) &&
                (!paired || image_read_depth(files->gl_pathv[at - 1], &earlier));
    paired = paired && earlier.width == image.width && earlier.height == image.height;
    done = done && show(f, &image, paired ? &earlier : NULL, v);
    image_free(&image);
    image_free(&earlier);
    return done;
}

static bool find(const char *folder, const char *pattern, glob_t *found) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, pattern);
    return glob(path, 0, NULL, found) == 0 || cli_fail("%s: nothing matches", path);
}

static bool each_real(const feed *f, const frame_recipe *recipe) {
    glob_t scenes = {0};
    bool done = find(recipe->folder, "*/", &scenes);
    for (size_t i = 0; done && i < scenes.gl_pathc; i++) {
        glob_t files = {0};
        done = find(scenes.gl_pathv[i], "depth_*.png", &files);
        for (int variant = 0; done && variant < recipe->variants; variant++)
            done = show_real(f, &files, variant);
        globfree(&files);
    }
    globfree(&scenes);
    return done;
}

static io_image render(scene *s, const scene_settings *settings, int number, bool *holes) {
    const scene_frame *frame = scene_render(s, number);
    *holes = frame->info.format.holes == TERRACE_HOLES_ZERO;
    return (io_image){settings->width, settings->height, 1, TERRACE_U16,
                      .data = (void *)frame->values};
}

static bool show_generated(const feed *f, scene_look look) {
    int width = 400 + (int)(nrand48(f->random) % 400);
    scene_settings settings = {.seed = (uint32_t)nrand48(f->random),
                               .width = width,
                               .height = width * 3 / 4,
                               .look = look,
                               .still_camera = nrand48(f->random) % 3 == 0};
    scene *s = scene_create(&settings);
    if (!s)
        return cli_out_of_memory();
    training_frame frame = {0};
    view v = {.pitch = 1};
    int number = (int)(nrand48(f->random) % 60);
    io_image image = render(s, &settings, number + 1, &v.holes);
    bool done = make_plane(&image, v, &frame.plane);
    if (done && nrand48(f->random) % 3 == 0) {
        image = render(s, &settings, number, &v.holes);
        done = make_plane(&image, v, &frame.earlier);
    }
    done = done && f->use(f->self, &frame);
    free(frame.plane.samples);
    free(frame.earlier.samples);
    scene_destroy(s);
    return done;
}

bool each_frame(const frame_recipe *recipe, unsigned short random[3],
                bool (*use)(void *self, const training_frame *frame), void *self) {
    /* Looks with sharp edges come more often: that is where boundaries are used. */
    static const scene_look EDGES[] = {SCENE_CLEAN,     SCENE_INVERSE,   SCENE_STEREO,
                                       SCENE_KINECT,    SCENE_GRAPH_CUT, SCENE_SEGMENTED,
                                       SCENE_ACTIVE,    SCENE_TOF,       SCENE_CLEAN,
                                       SCENE_GRAPH_CUT, SCENE_MONOCULAR};
    static const scene_look HOLES[] = {SCENE_STEREO, SCENE_KINECT, SCENE_ACTIVE, SCENE_TOF,
                                       SCENE_CLEAN,  SCENE_KINECT, SCENE_ACTIVE};
    const scene_look *looks = recipe->need_holes ? HOLES : EDGES;
    size_t count = (recipe->need_holes ? sizeof HOLES : sizeof EDGES) / sizeof *looks;
    feed f = {random, use, self};
    bool done = each_real(&f, recipe);
    for (int i = 0; done && i < recipe->generated; i++)
        done = show_generated(&f, looks[(size_t)i % count]);
    return done;
}
