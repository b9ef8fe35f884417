/* The command line of terrace encode. */
#include "tools/terrace/encode_options.h"

#include "tools/io/format.h"
#include "tools/runtime/message.h"

#include <math.h>

#define OPTION(field) offsetof(encode_options, field)

static const cli_option QUALITY_OPTIONS[] = {
    {"lossless", NULL, "every sample exact: the default", cli_flag, .offset = OPTION(lossless)},
    {"max-error", "E|E%",
     "no valid sample moves by more than E (stored units, or 5mm), or E% of itself",
     cli_error_bound, .offset = OPTION(max_error)},
    {"rms-error", "E", "at most this RMS error in each key-frame group; combines with --max-error",
     cli_error_amount, .offset = OPTION(rms_error)},
    {"psnr", "DB", "at least this PSNR in each key-frame group; combines with --max-error",
     cli_positive, .offset = OPTION(settings.psnr)},
    {"bpp", "R", "the best quality within R bits a pixel, all bytes counted", cli_positive,
     .offset = OPTION(settings.bpp)},
    {"bitrate", "KBPS", "the best quality within this many kilobits a second; may drop frames",
     cli_positive, .offset = OPTION(settings.bitrate)},
    {0}};

static const cli_option INPUT_OPTIONS[] = {
    {"format", "NAME", "of the depth, such as raw; by default its content and name decide",
     cli_text, .offset = OPTION(input.format)},
    {0}};

static const cli_option CAMERA_OPTIONS[] = {
    {"poses", "FILE", "a trajectory, to store a pose with each frame", cli_text,
     .offset = OPTION(poses_path)},
    {"target-camera", "FILE[:NAME]", "the farthest view to be rendered, in place of --shift",
     cli_text, .offset = OPTION(target_camera)},
    {0}};

static const cli_option OUTPUT_OPTIONS[] = {{"keep-names", NULL,
                                             "store each file's name, for decoding into a folder",
                                             cli_flag, .offset = OPTION(input.keep_names)},
                                            {0}};

static bool check_options(encode_options *options) {
    terrace_settings *settings = &options->settings;
    bool rate = settings->bpp > 0 || settings->bitrate > 0;
    bool mean_error = settings->psnr > 0 || options->rms_error.text;
    if (!options->target.path)
        return cli_usage("no output; give -o OUT.trc");
    if (options->lossless && (rate || mean_error || options->max_error.value > 0))
        return cli_usage(
            "--lossless excludes --max-error, --rms-error, --psnr, --bpp and --bitrate; give one");
    if (settings->psnr > 0 && options->rms_error.text)
        return cli_usage("--psnr and --rms-error both set the mean error; give one");
    if (settings->bpp > 0 && settings->bitrate > 0)
        return cli_usage("--bpp and --bitrate are both ceilings; give one");
    if (rate && (mean_error || options->max_error.text))
        return cli_usage("--bpp and --bitrate exclude --max-error, --rms-error and --psnr, since "
                         "both promises cannot be kept; give a ceiling or a quality");
    return format_check_name(&stream_format, options->target.path);
}

/* Until the unit is known the errors are as they were typed, which is enough to tell the mode. */
static void complete_options(encode_options *options) {
    terrace_settings *settings = &options->settings;
    settings->max_error = options->max_error.value;
    settings->rms_error = options->rms_error.value;
    settings->relative_error =
        options->max_error.kind == AMOUNT_FRACTION && settings->max_error > 0;
    settings->limits = options->input.limits;
    settings->only_named_nodata = options->input.nodata.only_named;
    options->input.allow_changes = true;
    options->input.read_ahead = settings->threads > 1;
    options->input.skip_color = !terrace_settings_use_color(settings);
    options->input.fps[0] = options->camera.fps[0];
    options->input.fps[1] = options->camera.fps[1];
}

bool encode_options_parse(encode_options *options, int argc, char **argv) {
    cli_group input = cli_input_group(&options->input),
              coding = cli_encoder_group(&options->settings);
    const cli_group groups[] = {{"Quality", QUALITY_OPTIONS, options},
                                input,
                                {NULL, INPUT_OPTIONS, options},
                                cli_color_group(&options->input),
                                cli_limits_group(&options->input.limits),
                                coding,
                                cli_threads_group(&options->settings.threads),
                                cli_segmentation_group(&options->settings.segmentation),
                                cli_camera_group(&options->camera),
                                {NULL, CAMERA_OPTIONS, options},
                                cli_output_group(&options->target),
                                {NULL, OUTPUT_OPTIONS, options},
                                {0}};
    const cli_command command = {
        "terrace encode DEPTH... -o OUT.trc [--color COLOR...] [OPTION...]",
        "Compresses depth frames. DEPTH is files, a folder, a %d pattern, a list or -,\n"
        "in PNG, PGM, PFM, npy, TIFF, OpenEXR, Y4M or raw form. Colour guides the lossy\n"
        "modes and is not stored. Ctrl-C ends a recording and leaves a valid file.",
        groups,
        "  terrace encode depth/ -o scan.trc --unit 0.001 --keep-names\n"
        "  terrace encode depth/ -o scan.trc --unit 0.001 --max-error 2mm\n"
        "  terrace encode depth.txt --color rgb.txt -o scan.trc --psnr 50\n"
        "  terrace encode - --size 640x480 --pix-fmt gray16le --effort 1 -o live.trc"};
    if (!cli_parse(&command, argc, argv, &options->input.depth) || !check_options(options))
        return false;
    complete_options(options);
    return true;
}

bool encode_options_resolve(const encode_options *options, const terrace_camera *camera,
                            const char *path, terrace_settings *settings) {
    *settings = options->settings;
    if (!error_amount_resolve(&options->max_error, camera, path, &settings->max_error) ||
        !error_amount_resolve(&options->rms_error, camera, path, &settings->rms_error))
        return false;
    /* These packings hold whole numbers as floats. Rounding them again on output can take an error
     * up to the next whole number, which at worst doubles it. */
    depth_packing packing = options->input.channels.packing;
    if (packing == PACKING_CARLA || packing == PACKING_RGB24)
        settings->max_error =
            settings->relative_error ? settings->max_error / 2 : floor(settings->max_error);
    /* The library reads a bound of 0 as no bound, and is lossless only without other targets. */
    if (options->max_error.text && settings->max_error == 0)
        settings->psnr = settings->rms_error = 0;
    return true;
}
