/* mkscene: writes a generated RGB-D sequence with its camera. */
#include "tools/cli/groups.h"
#include "tools/io/output.h"
#include "tools/runtime/message.h"
#include "tools/runtime/progress.h"
#include "tools/scene/scene.h"

#include <limits.h>
#include <stdio.h>

typedef struct {
    scene_settings settings;
    int size[2], frames;
    bool labels;
    sink_options output;
} scene_job;

#define JOB(field) offsetof(scene_job, field)

static const cli_option OPTIONS[] = {
    {"seed", "N", "picks the world and the camera (default 1)", cli_int, JOB(settings.seed),
     .min = 0, .max = INT_MAX},
    {"look", SCENE_LOOK_NAMES, "the kind of depth to imitate (default clean)", cli_choice,
     .offset = JOB(settings.look)},
    {"size", "WxH", "default 640x480", cli_size, .offset = JOB(size)},
    {"frames", "N", "at 30 a second (default 1)", cli_int, JOB(frames), .min = 1, .max = 1000000},
    {"sideways", "METRES", "stand this far to the right: a rectified second view", cli_number,
     JOB(settings.sideways), .min = -100, .max = 100},
    {"still-camera", NULL, "only objects move", cli_flag, .offset = JOB(settings.still_camera)},
    {"still-objects", NULL, "only the camera moves", cli_flag,
     .offset = JOB(settings.still_objects)},
    {"labels", NULL, "also write labels_N.png, with a label for each face", cli_flag,
     .offset = JOB(labels)},
    {0}};

enum { MOST_PIXELS = 1 << 25, NAME_ROOM = 32 };

static bool write_image(const scene_job *job, const char *kind, int number, int channels,
                        terrace_sample_type type, const void *samples) {
    char path[PATH_MAX + NAME_ROOM];
    snprintf(path, sizeof path, "%s/%s_%03d.png", job->output.path, kind, number);
    io_image image = {job->size[0], job->size[1], channels, type, .data = (void *)samples};
    return image_write(path, &image, job->output.force);
}

static bool open_text(const scene_job *job, const char *name, io_output *output) {
    char path[PATH_MAX + NAME_ROOM];
    snprintf(path, sizeof path, "%s/%s", job->output.path, name);
    return output_open(output, path, job->output.force);
}

/* Middlebury's file is the one that can say what a disparity means; the others get a bare matrix.
 * Standard output has the options that say the rest. */
static void describe(FILE *file, const terrace_stream_info *info) {
    const terrace_camera *camera = &info->camera;
    bool stereo = camera->meaning == TERRACE_MEANING_DISPARITY;
    fprintf(file, stereo ? "cam0=[%.9g 0 %g; 0 %.9g %g; 0 0 1]\n" : "%.9g 0 %g\n0 %.9g %g\n0 0 1\n",
            camera->fx, camera->cx, camera->fy, camera->cy);
    if (stereo)
        fprintf(file, "doffs=%.9g\nbaseline=%.9g\n", camera->disparity_offset, camera->baseline);
    printf("--holes %s", info->format.holes == TERRACE_HOLES_ZERO ? "zero" : "none");
    if (camera->meaning == TERRACE_MEANING_INVERSE)
        printf(" --znear %.9g --zfar %.9g", camera->znear, camera->zfar);
    else if (camera->meaning != TERRACE_MEANING_UNKNOWN)
        printf(" --unit %.9g", camera->unit);
    putchar('\n');
}

static bool write_frame(const scene_job *job, const scene_frame *frame, int number, FILE *poses) {
    for (int row = 0; row < 3; row++) {
        const double *turn = frame->pose.rotation + 3 * row;
        fprintf(poses, "%.9g %.9g %.9g %.9g%c", turn[0], turn[1], turn[2],
                frame->pose.position[row], row == 2 ? '\n' : ' ');
    }
    return write_image(job, "depth", number, 1, frame->info.format.type, frame->image.depth) &&
           write_image(job, "color", number, 3, TERRACE_U8, frame->image.color) &&
           (!job->labels || write_image(job, "labels", number, 1, TERRACE_U16, frame->labels));
}

static bool write_scene(const scene_job *job, scene *world) {
    io_output camera = {0}, poses = {0};
    bool ok = output_make_folder(job->output.path) && open_text(job, "camera.txt", &camera) &&
              open_text(job, "poses.txt", &poses);
    progress meter = progress_start("frames", job->frames);
    for (int i = 0; ok && i < job->frames; i++) {
        const scene_frame *frame = scene_render(world, i);
        if (i == 0)
            describe(camera.file, &frame->info);
        ok = write_frame(job, frame, i, poses.file);
        progress_update(&meter, i + 1);
    }
    progress_finish(&meter);
    return output_close(&poses, output_close(&camera, ok));
}

static bool run(scene_job *job) {
    if (!job->output.path)
        return cli_usage("give the folder to write with -o; --help says more");
    if ((int64_t)job->size[0] * job->size[1] > MOST_PIXELS)
        return cli_usage("--size: at most %d pixels", MOST_PIXELS);
    job->settings.width = job->size[0];
    job->settings.height = job->size[1];
    scene *world = scene_create(&job->settings);
    bool ok = world ? write_scene(job, world) : cli_out_of_memory();
    scene_destroy(world);
    return ok;
}

int main(int argc, char **argv) {
    scene_job job = {.settings = {.seed = 1, .color = true}, .size = {640, 480}, .frames = 1};
    cli_group groups[] = {{"Scene", OPTIONS, &job}, cli_output_group(&job.output), {0}};
    cli_command command = {
        "mkscene -o FOLDER",
        "Generates a moving scene: depth_N.png, color_N.png, camera.txt and poses.txt. Prints the\n"
        "options that tell terrace what the depth's values mean.",
        groups, "mkscene --seed 7 --look kinect --frames 30 -o scene"};
    return cli_exit_status(cli_parse(&command, argc, argv, NULL) && run(&job));
}
