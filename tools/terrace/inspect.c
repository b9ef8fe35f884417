/* terrace inspect: pictures of what a stream holds, or of plain depth. */
#include "tools/cli/error_amount.h"
#include "tools/cli/frame_info.h"
#include "tools/io/holes.h"
#include "tools/io/names.h"
#include "tools/io/playback.h"
#include "tools/runtime/message.h"
#include "tools/terrace/commands.h"
#include "tools/terrace/compare_geometry.h"
#include "tools/terrace/inspect_page.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Without --frames: a key frame and a few after it. A whole recording's pictures would fill a disk.
 */
enum { DEFAULT_FRAMES = 4 };

typedef struct {
    source_options input;
    cli_words original_words;
    camera_options camera;
    sink_options output;
    value_range range;
    error_amount edge_step;
    bool frames_given;

    inspection_page page;
    progress meter;
    frame_source *original;
    int64_t original_next; /* the number of the frame that it gives next */
    frame_info info;
    double peak; /* the original's, for depth that states none */
    int view_count;
    bool damaged, has_more;
} inspect_job;

#define JOB(field) offsetof(inspect_job, field)

static bool parse_range(const cli_option *option, const char *text, void *field) {
    double ends[2];
    if (!cli_scan_numbers(text, ':', ends, 2) || ends[0] >= ends[1])
        return cli_reject(option, text, "MIN:MAX with MIN below MAX, such as 500:4000");
    *(value_range *)field = (value_range){ends[0], ends[1]};
    return true;
}

static bool parse_frames(const cli_option *option, const char *text, void *field) {
    inspect_job *job = field;
    job->frames_given = true;
    return cli_frames(option, text, &job->input.frames);
}

static bool parse(inspect_job *job, int argc, char **argv) {
    static const cli_option options[] = {
        {"frames", "A:B", "draw the frames from A up to but not including B (default the first 4)",
         parse_frames, .offset = 0},
        {"original", "DEPTH...", "what was encoded: adds the error and the flying pixels", cli_list,
         .offset = JOB(original_words)},
        {"range", "MIN:MAX", "of the depth's colours, in stored units (default each frame's own)",
         parse_range, .offset = JOB(range)},
        {"edge-step", "E",
         "the step that makes a flying pixel, such as 50 or 5cm (default 2% of the peak)",
         cli_error_amount, .offset = JOB(edge_step)},
        {0}};
    cli_group input = cli_input_group(&job->input);
    const cli_group groups[] = {{"Pictures", options, job},
                                cli_output_group(&job->output),
                                input,
                                cli_limits_group(&job->input.limits),
                                cli_threads_group(&job->input.threads),
                                cli_camera_group(&job->camera),
                                {0}};
    const cli_command command = {
        "terrace inspect IN.trc|DEPTH... -o FOLDER/ [--original DEPTH...] [OPTION...]",
        "Draws depth in false colour and shaded. Of a stream it also draws the region map,\n"
        "the sample grid, the prediction, the residual and where the bits went. FOLDER gets\n"
        "the PNGs and index.html, a page that holds them all, with a chart of the bytes.\n"
        "From a damaged stream it draws the good frames, names the others and exits 1.",
        groups,
        "  terrace inspect scan.trc -o look/ --original depth/\n"
        "  terrace inspect scan.trc --frames 100:102 -o look/ --force\n"
        "  terrace inspect depth/0001.png --unit 0.001 -o preview/"};
    if (!cli_parse(&command, argc, argv, &job->input.depth))
        return false;
    if (!job->input.depth.count)
        return cli_usage("name a stream or depth to inspect, before any --original");
    if (!job->output.path || !strcmp(job->output.path, "-"))
        return cli_usage("give -o FOLDER/ for the pictures and their page");
    return true;
}

/* A pipe cannot be looked into and then opened as depth, so it is taken for a stream. */
static bool names_stream(const source_options *options) {
    cli_words words = options->depth;
    const char *path = words.items[0];
    struct stat file;
    if (words.count > 1 || !strcmp(path, "-") || name_ends_with(path, ".trc"))
        return words.count == 1;
    if (stat(path, &file) || !S_ISREG(file.st_mode))
        return path_exists(path) && !path_is_folder(path);
    /* A file that cannot be read is reported when it is opened for good. */
    bool was_muted = cli_mute(true), recognised = false;
    io_input input;
    if (input_open(&input, path)) {
        const uint8_t *magic;
        if (input_is_matroska(&input))
            container_holds_stream(&input, options->view.track, &recognised);
        else
            recognised = input_peek(&input, MAGIC_SIZE, &magic) == MAGIC_SIZE &&
                         stream_format.recognise(magic);
        input_close(&input);
    }
    cli_mute(was_muted);
    return recognised;
}

/* ---- One frame ---- */

static bool open_original(inspect_job *job) {
    source_options options = job->input;
    options.depth = job->original_words;
    if (!options.depth.count)
        return true;
    if (!names_stream(&options))
        options.view = (view_choice){0};
    job->original_next = options.frames.first;
    return (job->original = source_open(&options)) != NULL;
}

/* Gives the frame its original, whose markers join those in `info`. */
static bool pair_with_original(inspect_job *job, int64_t number, double peak,
                               terrace_stream_info *info, inspected_frame *frame) {
    const char *name = job->original_words.items[0];
    const source_frame *original;
    read_result result = number > job->original_next
                             ? source_skip(job->original, number - job->original_next, 1)
                             : READ_FRAME;
    if (result == READ_FRAME)
        result = source_read(job->original, &original);
    if (result != READ_FRAME)
        return result == READ_END &&
               cli_fail("%s: has no frame %" PRId64 "; choose the common ones with --frames", name,
                        number);
    job->original_next = number + 1;
    const io_image *a = frame->original = &original->depth, *b = frame->depth;
    if (a->width != b->width || a->height != b->height ||
        (a->type == TERRACE_F32) != (b->type == TERRACE_F32))
        return cli_fail("%s: is %dx%d %s, so it is not the original of a frame of %dx%d %s", name,
                        a->width, a->height, sample_type_name(a->type), b->width, b->height,
                        sample_type_name(b->type));
    for (int i = 0; i < original->info.nodata_count; i++)
        add_marker(info, original->info.nodata[i]);
    terrace_stream_info of_original = *info;
    of_original.format.type = a->type;
    of_original.format.max_value = a->max_value;
    if (peak == 0 && job->peak == 0 &&
        terrace_stream_peak(&of_original, a->data, image_stride(a), &job->peak))
        return cli_out_of_memory();
    if (!error_amount_resolve(&job->edge_step, &info->camera, name, &frame->flying_step))
        return false;
    if (frame->flying_step == 0)
        frame->flying_step = DEFAULT_EDGE_SHARE * (peak > 0 ? peak : job->peak);
    return true;
}

/* Plain depth has neither a reader nor a packet. */
static bool inspect_frame(inspect_job *job, const source_frame *source,
                          const terrace_reader *reader, const terrace_packet_info *packet) {
    if (!frame_info_update(&job->info, source))
        return false;
    terrace_stream_info info = job->info.applied;
    inspected_frame frame = {&info, &source->depth, .reader = reader,
                             .packet_size = packet ? packet->size : 0, .range = job->range};
    progress_update(&job->meter, job->page.frames);
    return (!job->original ||
            pair_with_original(job, source->number, source->peak, &info, &frame)) &&
           page_add_frame(&job->page, source->number, source->tags.name, packet, &frame);
}

static bool wants_pictures(const inspect_job *job) {
    return job->frames_given || job->page.frames < DEFAULT_FRAMES;
}

/* ---- The two kinds of input ---- */

static bool preview_depth(inspect_job *job) {
    frame_source *source = source_open(&job->input);
    const source_frame *frame;
    read_result result = source && page_open(&job->page, job->output.path, job->output.force)
                             ? source_read(source, &frame)
                             : READ_FAILED;
    while (result == READ_FRAME && wants_pictures(job))
        result = inspect_frame(job, frame, NULL, NULL) ? source_read(source, &frame) : READ_FAILED;
    job->has_more = result == READ_FRAME;
    source_close(source);
    return result != READ_FAILED;
}

static void chart_item(inspect_job *job, const stream_packet *item, frame_run run) {
    chart_entry entry = {run.first, run.count, .lost = item->status != TERRACE_OK};
    if (item->kind == TERRACE_ITEM_FRAME) {
        entry.key = item->info.key;
        entry.dropped = item->info.dropped;
        memcpy(entry.part_sizes, item->info.part_sizes, sizeof entry.part_sizes);
    }
    page_add_to_chart(&job->page, entry);
}

static bool draw_stream(inspect_job *job, playback *player) {
    source_frame frame = {0};
    play_result result = PLAY_FRAME;
    frame_run lost = {0};
    terrace_error cause = {{0}};
    while (wants_pictures(job) && (result == PLAY_FRAME || result == PLAY_LOST)) {
        result = playback_next(player, &frame.depth);
        if (result == PLAY_LOST && !lost.count) {
            lost.first = player->run.first;
            cause = player->packet.cause;
        } else if (result != PLAY_LOST && lost.count) {
            page_add_loss(&job->page, lost.first, lost.count, cause.message);
        }
        lost.count = result == PLAY_LOST ? lost.count + player->run.count : 0;
        if (result == PLAY_FRAME || result == PLAY_LOST)
            chart_item(job, &player->packet, player->run);
        if (result != PLAY_FRAME)
            continue;
        const terrace_packet_info *packet = &player->info;
        frame = (source_frame){.depth = frame.depth,
                               .number = player->run.first,
                               .tags = packet->tags,
                               .info = packet->stream,
                               .peak = packet->peak};
        job->view_count = packet->view_count;
        if (!inspect_frame(job, &frame, player->packets.reader, packet))
            result = PLAY_FAILED;
    }
    image_free(&frame.depth);
    return result != PLAY_FAILED;
}

/* The frames that are not drawn are only checked, and not decoded. */
static bool chart_the_rest(inspect_job *job, packet_reader *packets) {
    stream_packet item;
    read_result result;
    while ((result = packets_read(packets, &item)) == READ_FRAME) {
        if (item.kind == TERRACE_ITEM_GAP && (item.size || !item.count))
            packets_report(packets, &item);
        if (item.count)
            chart_item(job, &item, (frame_run){item.number, item.count});
        job->damaged |= item.status != TERRACE_OK;
        job->has_more = true;
    }
    return result == READ_END;
}

static bool inspect_stream(inspect_job *job) {
    const char *path = job->input.depth.items[0];
    io_input input;
    if (!output_protect(path) || !input_open(&input, path))
        return false;
    /* The player itself keeps to one thread: with more, decoders other than the reader's would run.
     */
    playback player = {.packets = {.input = &input,
                                   .limits = job->input.limits,
                                   .threads = job->input.threads,
                                   .view = job->input.view},
                       .range = job->input.frames};
    bool done = packets_seek(&player.packets, player.range.first);
    terrace_reader_keep_layers(player.packets.reader, true);
    done = done && page_open(&job->page, job->output.path, job->output.force) &&
           draw_stream(job, &player);
    terrace_reader_keep_layers(player.packets.reader, false);
    done = done && (wants_pictures(job) || chart_the_rest(job, &player.packets));
    job->damaged |= player.damaged;
    if (done && !job->page.packets.size)
        done = cli_fail("%s: has %" PRId64 " frame%s, so --frames selects none; the first is 0",
                        input.name, player.packets.next_number, plural(player.packets.next_number));
    playback_close(&player);
    input_close(&input);
    return done;
}

bool inspect_command(int argc, char **argv) {
    inspect_job job = {0};
    if (!parse(&job, argc, argv))
        return false;
    job.input.find_nodata = job.input.allow_changes = true;
    job.meter = progress_start("frames", 0);
    job.info = (frame_info){.camera = &job.camera, .input = &job.input};
    bool done = open_original(&job) &&
                (names_stream(&job.input) ? inspect_stream(&job) : preview_depth(&job));
    progress_finish(&job.meter);
    source_close(job.original);

    inspection_page *page = &job.page;
    const char *name = input_name(job.input.depth.items[0]);
    char view[48] = "", summary[200];
    if (job.view_count > 1)
        snprintf(view, sizeof view, " of view %d of %d", job.input.view.number, job.view_count);
    snprintf(summary, sizeof summary, "%" PRId64 " picture%s of %s%" PRId64 " frame%s%s%s.",
             page->pictures, plural(page->pictures), job.has_more ? "the first " : "", page->frames,
             plural(page->frames), view, job.has_more ? "; --frames chooses others" : "");
    done = page_close(page, done, *path_name(name) ? path_name(name) : name, summary);
    if (done)
        cli_note("%s: %.*s", page->path, (int)strlen(summary) - 1, summary);
    if (done && job.damaged)
        done = cli_fail("%s: is damaged; the page marks any lost frames", name);
    free(page->path);
    return done;
}
