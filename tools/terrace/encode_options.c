/* The command line of terrace encode. */
#include "tools/terrace/encode_options.h"

#include "tools/io/format.h"
#include "tools/runtime/message.h"

#include <math.h>

#define OPTION(field) offsetof(encode_options, field)

static const cli_option QUALITY_OPTIONS[] = {
    {"lossless", NULL, "every sample exact: the default", cli_flag, .offset = OPTION(lossless)},
    {"round-to-float32", NULL, "let lossless coding round 64-bit floats to 32 bits first", cli_flag,
     .offset = OPTION(round_to_float32)},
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
    {"hole-error", "P%",
     "up to P% of each frame's pixels may become holes or be filled, to save bytes",
     cli_error_bound, .offset = OPTION(hole_error)},
    {0}};

static const cli_option INPUT_OPTIONS[] = {
    {"format", "NAME", "of the depth, such as raw; by default its content and name decide",
     cli_text, .offset = OPTION(input.format)},
    {0}};

static const cli_option CAMERA_OPTIONS[] = {
    {"target-camera", "FILE[:NAME]", "a view to be rendered, in place of --shift; may be repeated",
     cli_target, .offset = OPTION(targets)},
    {"coded-color", "COLOR...", "the colour as the receiver will decode it, for --tune synthesis",
     cli_list, .offset = OPTION(input.coded_color)},
    {0}};

static const cli_option OUTPUT_OPTIONS[] = {
    {"output-format", "trc|mkv", "if OUT's extension does not say; by default trc", cli_text,
     .offset = OPTION(target.format)},
    {"keep-names", NULL, "store each file's name, for decoding into a folder", cli_flag,
     .offset = OPTION(input.keep_names)},
    {0}};

static bool check_views(const encode_options *options) {
    const view_list *views = &options->views;
    bool for_synthesis = options->targets.count || options->settings.shift != 0;
    if (views->count > TERRACE_MAX_VIEWS)
        return cli_usage("a stream holds at most %d views, not %d", TERRACE_MAX_VIEWS,
                         views->count);
    for (const view_files *view = views->files; view < views->files + views->count; view++) {
        if (views->count > 1 && !view->depth.count)
            return cli_usage("--next-view needs a view's depth before it and after it");
        if (view->coded_color.count && !view->color.count)
            return cli_usage("--coded-color needs the view's original too; give --color");
        for_synthesis |= view->coded_color.count > 0;
    }
    if (for_synthesis && options->settings.tune != TERRACE_TUNE_SYNTHESIS)
        cli_note(
            "--coded-color, --shift and --target-camera take effect only with --tune synthesis");
    return true;
}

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
    if (options->hole_error.value > 0 && options->hole_error.kind != AMOUNT_FRACTION)
        return cli_usage("--hole-error takes a percentage of the pixels, such as 2%%");
    if (options->lossless && options->hole_error.value > 0)
        return cli_usage("--lossless excludes --hole-error; give one");
    const sink_options *target = &options->target;
    const file_format *format =
        target->format ? format_named(target->format) : format_of_path(target->path);
    options->matroska = format == &matroska_format;
    if (target->format && !options->matroska && format != &stream_format)
        return cli_usage("--output-format takes trc or mkv, not '%s'", target->format);
    return format_check_name(options->matroska ? format : &stream_format, target->path);
}

/* Until the unit is known the errors are as they were typed, which is enough to tell the mode. */
static void complete_options(encode_options *options) {
    terrace_settings *settings = &options->settings;
    settings->max_error = options->max_error.value;
    settings->rms_error = options->rms_error.value;
    settings->hole_error = options->hole_error.value;
    settings->relative_error =
        options->max_error.kind == AMOUNT_FRACTION && settings->max_error > 0;
    settings->limits = options->input.limits;
    settings->only_named_nodata = options->input.nodata.only_named;
    options->input.allow_changes = true;
    options->camera.shared = options->views.count > 1;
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
                                cli_views_group(&options->views, &options->input, &options->camera),
                                {NULL, CAMERA_OPTIONS, options},
                                cli_output_group(&options->target),
                                {NULL, OUTPUT_OPTIONS, options},
                                {0}};
    const cli_command command = {
        "terrace encode DEPTH... -o OUT.trc [--color COLOR...] [OPTION...]",
        "Compresses depth frames. DEPTH is files, a folder, a %d pattern, a list or -,\n"
        "in PNG, PGM, PFM, npy, TIFF, OpenEXR, Y4M, raw or video form. Colour guides the\n"
        "lossy modes. It is stored only if it is a video and OUT is a .mkv file.\n"
        "Ctrl-C ends a recording and leaves a valid file.",
        groups,
        "  terrace encode depth/ -o scan.trc --unit 0.001 --keep-names\n"
        "  terrace encode depth/ -o scan.trc --unit 0.001 --max-error 2mm\n"
        "  terrace encode depth.txt --color rgb.txt -o scan.trc --psnr 50\n"
        "  terrace encode kinect.mkv --unit 0.001 -o smaller.mkv\n"
        "  terrace encode l/ --camera l.yml --next-view r/ --camera r.yml -o pair.trc\n"
        "  terrace encode - --size 640x480 --pix-fmt gray16le --effort 1 -o live.trc"};
    if (!cli_parse(&command, argc, argv, &options->input.depth) ||
        !view_list_end(&options->views) || !check_options(options) || !check_views(options))
        return false;
    complete_options(options);
    return true;
}

/* The views share one bound, so the view with the largest unit sets it. */
static bool resolve_error(const error_amount *amount, const terrace_stream_info *infos, int views,
                          const char *path, double *error) {
    for (int view = 0; view < views; view++) {
        double own = *error;
        if (!error_amount_resolve(amount, &infos[view].camera, path, &own))
            return false;
        *error = view ? fmin(*error, own) : own;
    }
    return true;
}

bool encode_options_resolve(const encode_options *options, const terrace_stream_info *infos,
                            const char *path, terrace_settings *settings) {
    *settings = options->settings;
    int views = options->views.count;
    if (!resolve_error(&options->max_error, infos, views, path, &settings->max_error) ||
        !resolve_error(&options->rms_error, infos, views, path, &settings->rms_error))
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
