/* terrace encode: depth frames in, a stream out. */
#include "tools/camera/camera.h"
#include "tools/camera/target.h"
#include "tools/cli/groups.h"
#include "tools/io/output.h"
#include "tools/runtime/interrupt.h"
#include "tools/runtime/message.h"
#include "tools/runtime/progress.h"
#include "tools/terrace/commands.h"
#include "tools/terrace/encode_workers.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    source_options input;
    camera_options camera;
    sink_options target;
    terrace_settings settings;
    bool lossless, keep_names, zero_error;
    const char *poses_path, *target_camera;

    frame_source *source;
    const char *path; /* of the first frame */
    trajectory *poses;
    terrace_stream_info info;
    io_output output;
    progress meter;

    int64_t frames, valid_pixels;
    uint64_t bytes;
    double peak, squared_error, worst_error;
} encode_job;

/* ---- Options ---- */

static bool parse_max_error(const cli_option *option, const char *text, void *field) {
    encode_job *job = field;
    char *end;
    double bound = strtod(text, &end);
    bool relative = !strcmp(end, "%");
    if (end == text || (*end && !relative) || !(bound >= 0) || bound >= (relative ? 100 : INFINITY))
        return cli_reject(option, text,
                          "stored units such as 2, or a share under 100% such as 0.5%");
    job->settings.max_error = relative ? bound / 100 : bound;
    job->settings.relative_error = relative && bound > 0;
    job->zero_error = bound == 0;
    return true;
}

#define JOB(field) offsetof(encode_job, field)

static const cli_option QUALITY_OPTIONS[] = {
    {"lossless", NULL, "every sample exact: the default", cli_flag, .offset = JOB(lossless)},
    {"max-error", "E|E%", "no valid sample moves by more than E stored units, or E% of itself",
     parse_max_error, .offset = 0},
    {"psnr", "DB", "at least this PSNR in each key-frame group; combines with --max-error",
     cli_positive, .offset = JOB(settings.psnr)},
    {"bpp", "R", "the best quality within R bits a pixel, all bytes counted", cli_positive,
     .offset = JOB(settings.bpp)},
    {"bitrate", "KBPS", "the best quality within this many kilobits a second", cli_positive,
     .offset = JOB(settings.bitrate)},
    {0}};

static const cli_option INPUT_OPTIONS[] = {
    {"format", "NAME", "of the depth, such as raw; by default its content and name decide",
     cli_text, .offset = JOB(input.format)},
    {0}};

static const cli_option CAMERA_OPTIONS[] = {
    {"poses", "FILE", "a trajectory, to store a pose with each frame", cli_text,
     .offset = JOB(poses_path)},
    {"target-camera", "FILE[:NAME]", "the farthest view to be rendered, in place of --shift",
     cli_text, .offset = JOB(target_camera)},
    {0}};

static const cli_option OUTPUT_OPTIONS[] = {{"keep-names", NULL,
                                             "store each file's name, for decoding into a folder",
                                             cli_flag, .offset = JOB(keep_names)},
                                            {0}};

static bool check_options(encode_job *job) {
    terrace_settings *settings = &job->settings;
    bool rate = settings->bpp > 0 || settings->bitrate > 0;
    if (!job->target.path)
        return cli_usage("no output; give -o OUT.trc");
    if (job->lossless && (rate || settings->psnr > 0 || settings->max_error > 0))
        return cli_usage("--lossless excludes --max-error, --psnr, --bpp and --bitrate; give one");
    if (settings->bpp > 0 && settings->bitrate > 0)
        return cli_usage("--bpp and --bitrate are both ceilings; give one");
    if (rate && (job->zero_error || settings->psnr > 0 || settings->max_error > 0))
        return cli_usage("--bpp and --bitrate exclude --max-error and --psnr, since both promises "
                         "cannot be kept; give a ceiling or a quality");
    if (job->zero_error) /* which the library would read as no bound */
        settings->psnr = 0;
    settings->limits = job->input.limits;
    job->input.read_ahead = settings->threads > 1;
    job->input.skip_color = !terrace_settings_use_color(settings);
    return true;
}

static bool parse(encode_job *job, int argc, char **argv) {
    cli_group input = cli_input_group(&job->input), coding = cli_encoder_group(&job->settings);
    const cli_group groups[] = {{"Quality", QUALITY_OPTIONS, job},
                                input,
                                {NULL, INPUT_OPTIONS, job},
                                cli_color_group(&job->input),
                                cli_limits_group(&job->input.limits),
                                coding,
                                cli_threads_group(&job->settings.threads),
                                cli_segmentation_group(&job->settings.segmentation),
                                cli_camera_group(&job->camera),
                                {NULL, CAMERA_OPTIONS, job},
                                cli_output_group(&job->target),
                                {NULL, OUTPUT_OPTIONS, job},
                                {0}};
    const cli_command command = {
        "terrace encode DEPTH... -o OUT.trc [--color COLOR...] [OPTION...]",
        "Compresses depth frames. DEPTH is files, a folder, a %d pattern, a list or -,\n"
        "in PNG, PGM, PFM, npy, TIFF, Y4M or raw form. Colour guides the lossy modes and\n"
        "is not stored. Ctrl-C ends a recording and leaves a valid file.",
        groups,
        "  terrace encode depth/ -o scan.trc --unit 0.001 --keep-names\n"
        "  terrace encode depth/ -o scan.trc --max-error 2\n"
        "  terrace encode depth.txt --color rgb.txt -o scan.trc --psnr 50\n"
        "  terrace encode - --size 640x480 --pix-fmt gray16le --effort 1 -o live.trc"};
    return cli_parse(&command, argc, argv, &job->input.depth) && check_options(job);
}

/* ---- Setting up ---- */

static bool find_shift(encode_job *job, const source_frame *first) {
    terrace_settings *settings = &job->settings;
    const char *spec = job->target_camera;
    bool used = settings->tune == TERRACE_TUNE_SYNTHESIS;
    if (!used && (spec || settings->shift != 0))
        cli_note("--shift and --target-camera take effect only with --tune synthesis");
    if (!used || settings->shift != 0 || !spec)
        return true;
    terrace_frame_tags tags = first->tags;
    if (job->poses && !trajectory_tag(job->poses, first->number, &tags))
        return false;
    terrace_stream_info posed = camera_at_frame(&job->info, &tags);
    terrace_camera target;
    return camera_can_project(first->path, &posed.camera) &&
           camera_read_target(spec, &posed, &target) &&
           camera_typical_shift(spec, &posed, &target, &first->depth, &settings->shift);
}

static bool prepare(encode_job *job, const source_frame *first) {
    job->path = first->path;
    job->info = *source_info(job->source);
    job->settings.frame_count = source_count(job->source);
    if (!camera_options_apply(&job->camera, &job->info) ||
        (job->poses_path && !(job->poses = trajectory_read(job->poses_path))) ||
        !find_shift(job, first))
        return false;
    if (job->settings.bitrate > 0 && !job->info.fps_numerator)
        return cli_usage("%s: states no frame rate, which --bitrate needs; give --fps",
                         first->path);
    return true;
}

static bool create_encoder(const void *context, const terrace_settings *settings,
                           terrace_encoder **encoder) {
    const encode_job *job = context;
    terrace_error error;
    terrace_status status = terrace_encoder_create(&job->info, settings, encoder, &error);
    if (status == TERRACE_ERROR_ARGUMENT)
        return cli_usage("%s", error.message);
    return !status || cli_fail("%s: %s", job->path, error.message);
}

/* ---- Encoding ---- */

static bool encode_frame(const void *context, terrace_encoder *encoder, const source_frame *from,
                         terrace_packet *packet) {
    const encode_job *job = context;
    terrace_frame frame = {.image = source_image(from), .tags = from->tags};
    if (!job->keep_names)
        memset(frame.tags.name, 0, sizeof frame.tags.name);
    else if (!frame.tags.name[0])
        return cli_usage("%s: has no name to keep; leave out --keep-names", from->path);
    if (job->poses && !trajectory_tag(job->poses, from->number, &frame.tags))
        return false;
    terrace_error error;
    terrace_status status = terrace_encode(encoder, &frame, packet, &error);
    if (status)
        return cli_fail(
            "%s: frame %" PRId64 ": %s%s", from->path, from->number, error.message,
            status != TERRACE_ERROR_RATE ? ""
            : job->info.format.holes == TERRACE_HOLES_ZERO
                ? "; raise the ceiling, or give --holes none if zeros need not stay exact"
                : "; raise the ceiling");
    return true;
}

static bool write_packet(void *context, const terrace_packet *packet) {
    encode_job *job = context;
    progress_update(&job->meter, ++job->frames);
    job->bytes += packet->size;
    job->peak = packet->peak;
    job->valid_pixels += packet->valid_pixels;
    job->squared_error += packet->squared_error;
    job->worst_error = fmax(job->worst_error, packet->worst_error);
    return output_write(&job->output, packet->data, packet->size) && output_end_frame(&job->output);
}

static void summarise(const encode_job *job, double seconds) {
    const terrace_format *format = &job->info.format;
    double frames = (double)job->frames, bits = 8 * (double)job->bytes;
    double bpp = bits / (frames * format->width * format->height);
    char rate[48] = "", psnr[64] = "", quality[128] = "lossless";
    if (job->info.fps_numerator && job->frames > 1)
        snprintf(rate, sizeof rate, ", %.1f kbit/s",
                 bits / frames * job->info.fps_numerator / job->info.fps_denominator / 1000);
    if (job->peak > 0 && job->squared_error > 0)
        snprintf(psnr, sizeof psnr, "PSNR %.2f dB at peak %.7g, ",
                 10 * log10(job->peak * job->peak * (double)job->valid_pixels / job->squared_error),
                 job->peak);
    if (job->worst_error > 0)
        snprintf(quality, sizeof quality, "%sworst error %.6g", psnr, job->worst_error);
    else if (job->peak > 0 && job->settings.psnr > 0)
        snprintf(quality, sizeof quality, "exact (peak %.7g)", job->peak);
    cli_note("%s: %" PRId64 " frame%s of %dx%d, %s, %.4g bpp (%.1f:1)%s, %s, %.2f s%s",
             job->output.name, job->frames, plural(job->frames), format->width, format->height,
             bytes_text(job->bytes).text, bpp, 8 * (double)sample_size(format->type) / bpp, rate,
             quality, seconds, interrupted() ? ", interrupted" : "");
}

static bool encode_all(encode_job *job) {
    job->meter = progress_start("frames", 0);
    if (!(job->source = source_open(&job->input)))
        return false;
    job->meter.total = source_count(job->source);
    interrupt_catch();
    if (!prepare(job, source_first(job->source)) ||
        !output_open(&job->output, job->target.path, job->target.force))
        return false;
    encode_plan plan = {job->source,    &job->info,   job->settings, job,
                        create_encoder, encode_frame, write_packet};
    if (!output_close(&job->output, encode_in_workers(&plan)))
        return false;
    summarise(job, progress_finish(&job->meter));
    /* Ctrl-C is how a live recording ends well. Files left unread are unfinished work. */
    if (interrupted() && job->frames < job->meter.total)
        interrupt_pass_on();
    return true;
}

bool encode_command(int argc, char **argv) {
    encode_job job = {0};
    bool done = parse(&job, argc, argv) && encode_all(&job);
    trajectory_free(job.poses);
    source_close(job.source);
    return done;
}
