/* The command line of terrace render. */
#include "tools/terrace/render_options.h"

#include "tools/io/names.h"
#include "tools/runtime/message.h"

#include <math.h>
#include <string.h>

static bool parse_move(const cli_option *option, const char *text, void *field) {
    return cli_scan_numbers(text, ',', field, 3) ||
           cli_reject(option, text, "right,down,forward, such as 0.05,0,0");
}

static bool parse_positions(const cli_option *option, const char *text, void *field) {
    position_list *list = field;
    list->count = 1;
    for (const char *comma = text; (comma = strchr(comma, ',')); comma++)
        list->count++;
    if (list->count > MAX_TARGETS)
        return cli_usage("at most %d positions are rendered in one run", MAX_TARGETS);
    return cli_scan_numbers(text, ',', list->values, list->count) ||
           cli_reject(option, text, "a number, or several such as 0.25,0.5,0.75");
}

#define OPTION(field) offsetof(render_options, field)

static const cli_option VIEW_OPTIONS[] = {
    {"conceal", NULL, "repeat a stream's last good depth in place of lost frames", cli_flag,
     .offset = OPTION(input.conceal)},
    {0}};

static const cli_option FURTHER_VIEW_OPTIONS[] = {
    {"second", "DEPTH...", "the depth of a second view, in place of --next-view", cli_list,
     .offset = OPTION(second.depth)},
    {"second-color", "COLOR...", "its colour", cli_list, .offset = OPTION(second.color)},
    {"second-camera", "FILE[:NAME]", "its camera", cli_text, .offset = OPTION(second.camera)},
    {0}};

static const cli_option TARGET_OPTIONS[] = {
    {"target-camera", "FILE[:NAME]", "the camera to render for; may be repeated", cli_target,
     .offset = OPTION(cameras)},
    {"position", "T,...",
     "0 is the first view, and 1 the target camera or else the second view (default halfway "
     "along the views). For several pictures, put %v in OUT",
     parse_positions, .offset = OPTION(positions)},
    {"move", "X,Y,Z", "move the camera right, down and forward, in the depth's unit of length",
     parse_move, .offset = OPTION(move)},
    {"shift", "PX",
     "rectified views: pixels that one stored unit moves a point to the left, in the second view "
     "if there is one",
     cli_number, .offset = OPTION(shift)},
    {"offset", "PX", "with --shift: pixels that every point moves as well", cli_number,
     .offset = OPTION(offset)},
    {0}};

static const cli_option OUTPUT_OPTIONS[] = {
    {"format", "NAME", "png, ppm, y4m, raw or ply, if OUT does not say", cli_text,
     .offset = OPTION(output.format)},
    {"output-pix-fmt", "NAME", "of Y4M and raw output", cli_text, .offset = OPTION(output.pix_fmt)},
    {"reference", "COLOR...", "the real pictures from the target: print the PSNR against them",
     cli_list, .offset = OPTION(reference)},
    {0}};

static bool parse_words(render_options *options, int argc, char **argv) {
    cli_group groups[] = {cli_input_group(&options->input),
                          cli_color_group(&options->input),
                          {NULL, VIEW_OPTIONS, options},
                          cli_limits_group(&options->input.limits),
                          cli_threads_group(&options->threads),
                          cli_camera_group(&options->camera),
                          cli_views_group(&options->views, &options->input, &options->camera),
                          {NULL, FURTHER_VIEW_OPTIONS, options},
                          {"The view to render", TARGET_OPTIONS, options},
                          cli_output_group(&options->output),
                          {NULL, OUTPUT_OPTIONS, options},
                          {0}};
    cli_command command = {
        "terrace render DEPTH... --color COLOR... -o OUT",
        "Renders a virtual view from one or more views with depth, or writes them as a\n"
        "PLY point cloud. DEPTH may be a stream, whose camera is then used. A Matroska file may\n"
        "hold the colour too. If it has\n"
        "several views, put %v in COLOR, or add --next-view --color COLOR for each.",
        groups,
        "terrace render depth.trc --color color.png --move 0.05,0,0 -o view.png\n"
        "terrace render l.trc --color l.png --second r.trc --second-color r.png -o middle.png\n"
        "terrace render pair.trc --color l.png --next-view --color r.png -o middle.png\n"
        "terrace render disparity.png --color color.png --shift 0.25 -o view.png\n"
        "terrace render depth.trc --color color.png -o cloud.ply"};
    return cli_parse(&command, argc, argv, &options->input.depth) && view_list_end(&options->views);
}

static bool check_views(render_options *options) {
    const view_files *second = &options->second;
    bool has_second = second->depth.count || second->color.count || second->camera;
    if (has_second && options->views.count > 1)
        return cli_usage("give further views with --next-view or with --second, not both");
    if (has_second && !view_list_add(&options->views, *second))
        return false;
    for (int i = 0; i < options->views.count; i++) {
    }
    return true;
}

bool render_options_aim(render_options *options) {
    position_list *positions = &options->positions;
    int cameras = options->cameras.count;
    bool shifted = !isnan(options->shift), aimed = cameras || !isnan(options->move[0]);
    if (!shifted && options->offset != 0)
        return cli_usage("--offset needs --shift");
    if (options->cloud)
        return !(shifted || aimed || positions->count || options->reference.count) ||
               cli_usage("a point cloud has no viewpoint; leave out the view to render");
    if (shifted && aimed)
        return cli_usage("--shift uses no cameras; leave out --target-camera and --move");
    if (options->views.count == 1 && !shifted && !cameras && !(aimed && !positions->count))
        return cli_usage("say which view to render: --target-camera, --move, --shift or --second");
    if (!positions->count)
        *positions = (position_list){
            1, {options->views.count > 1 && !cameras ? (options->views.count - 1) / 2.0 : 1}};
    options->target_count = positions->count * (cameras ? cameras : 1);
    if (options->target_count > MAX_TARGETS)
        return cli_usage("at most %d pictures are rendered for each frame", MAX_TARGETS);
    if (options->target_count > 1 && !names_each_view(options->output.path))
        return cli_usage("%s: %d views are to be rendered; put %%v in the name for their numbers, "
                         "and write fractions with a point",
                         options->output.path, options->target_count);
    return options->target_count == 1 || !options->reference.count ||
           cli_usage("--reference scores one view; give one camera and one position");
}

bool render_options_parse(render_options *options, int argc, char **argv) {
    *options = (render_options){.shift = NAN, .move = {NAN}};
    if (!parse_words(options, argc, argv))
        return false;
    const sink_options *output = &options->output;
    if (!options->views.files->depth.count || !output->path)
        return cli_usage("give the depth, and the output with -o");
    options->cloud =
        word_is_among(output->format ? output->format : path_extension(output->path), "ply");
    options->input.inner_color = options->cloud ? INNER_COLOR_IF_ALIKE : INNER_COLOR_NEEDED;
    return check_views(options);
}
