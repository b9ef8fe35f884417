/* terrace decode: a stream in, depth frames out. */
#include "tools/cli/views.h"
#include "tools/runtime/interrupt.h"
#include "tools/runtime/message.h"
#include "tools/runtime/progress.h"
#include "tools/terrace/commands.h"
#include "tools/terrace/decode_output.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>

/* Half a minute of video. Without a limit, one small packet could ask for endless output. */
enum { DEFAULT_CONCEAL_LIMIT = 1000 };

typedef struct {
    cli_words operands;
    decode_options options;

    io_input input;
    playback player;
    io_image image;
    decode_output outputs[TERRACE_MAX_VIEWS]; /* from the chosen view on */
} decode_job;

#define JOB(field) offsetof(decode_job, field)

static const cli_option STREAM_OPTIONS[] = {
    {"frames", "A:B", "only the frames from A up to but not including B", cli_frames,
     .offset = JOB(player.range)},
    {"view", "N", "only this one of several views, counted from 0; %v in OUT writes them all",
     cli_view, .offset = JOB(player.packets.view)},
    {"track", "N", "of a Matroska file that has several streams, counted from 0", cli_track,
     .offset = JOB(player.packets.view.track)},
    {"conceal", NULL, "repeat the last good frame in place of lost ones", cli_flag,
     .offset = JOB(options.conceal)},
    {"conceal-limit", "N", "conceal at most N frames in a row (default 1000)", cli_int,
     JOB(options.conceal_limit), .min = 1, .max = INT_MAX},
    {0}};

static bool parse_packing(const cli_option *option, const char *text, void *field) {
    sink_options *target = field;
    target->packing_given = true;
    return cli_choice(option, text, &target->packing);
}

static const cli_option OUTPUT_OPTIONS[] = {
    {"format", "NAME",
     "such as png, npy, tiff, exr, y4m, mkv or raw, if the extension does not say", cli_text,
     .offset = JOB(options.target.format)},
    {"pix-fmt", "NAME", "of raw or Y4M output; by default gray, but 4:2:0 for .yuv", cli_text,
     .offset = JOB(options.target.pix_fmt)},
    {"packing", PACKING_NAMES, "of depth in the pictures written; by default PNG gets the source's",
     parse_packing, .offset = JOB(options.target)},
    {"keep-names", NULL, "OUT is a folder, where each frame gets the name stored with it", cli_flag,
     .offset = JOB(options.target.keep_names)},
    {"list", "FILE", "also write a list of the files, with their timestamps", cli_text,
     .offset = JOB(options.target.list)},
    {0}};

static bool parse(decode_job *job, int argc, char **argv) {
    const cli_group groups[] = {{"Stream", STREAM_OPTIONS, job},
                                cli_limits_group(&job->player.packets.limits),
                                cli_threads_group(&job->player.threads),
                                cli_output_group(&job->options.target),
                                {NULL, OUTPUT_OPTIONS, job},
                                {0}};
    const cli_command command = {
        "terrace decode IN.trc -o OUT [OPTION...]",
        "Restores depth frames from a .trc or Matroska file. OUT.mkv gets them as FFV1.\n"
        "OUT is a file, a folder/, a %d pattern that takes each frame's number, or -\n"
        "(Y4M, or npy beyond uint16, unless --format says otherwise).\n"
        "From a damaged stream it writes the good frames, names the others and exits 1.",
        groups,
        "  terrace decode scan.trc -o depth/%06d.png\n"
        "  terrace decode scan.trc -o restored --keep-names\n"
        "  terrace decode scan.trc --frames 100:200 -o stack.npy\n"
        "  terrace decode rig.trc -o view%v/%06d.png\n"
        "  terrace decode live.trc --conceal -o - | ffplay -"};
    if (!cli_parse(&command, argc, argv, &job->operands))
        return false;
    if (job->options.conceal && job->options.target.keep_names)
        return cli_usage(
            "--conceal excludes --keep-names, since a lost frame's name is lost with it");
    if (!job->options.target.path)
        return cli_usage("no output; give -o OUT, such as -o depth_%%04d.png");
    view_choice *view = &job->player.packets.view;
    if (!view->given && names_each_view(job->options.target.path))
        *view = (view_choice){.given = true, .later = TERRACE_MAX_VIEWS - 1, .track = view->track};
    if (view->later && job->options.target.list && !names_each_view(job->options.target.list))
        return cli_usage("%s: each view needs its own list; put %%v in the name",
                         job->options.target.list);
    return job->operands.count == 1 ||
           cli_usage(
               "name one stream; to decode several as one: cat A B | terrace decode - -o OUT");
}

static bool write_frame(decode_job *job) {
    const playback *player = &job->player;
    bool done = decode_output_frame(job->outputs, &job->image, player->run.first, &player->info,
                                    player->position);
    for (int i = 0; done && i < player->later.count; i++) {
        const struct later_view *view = &player->later.views[i];
        decode_output *output = &job->outputs[i + 1];
        done = view->item.status ? decode_output_loss(output, player->run)
                                 : decode_output_frame(output, &view->image, player->run.first,
                                                       &view->item.info, player->position);
    }
    return done;
}

/* Until a frame has decoded, the stream may have any number of views. */
static bool note_loss(decode_job *job) {
    const playback *player = &job->player;
    int later = job->outputs->good ? player->later.count : player->packets.view.later;
    for (int i = 0; i <= later; i++)
        if (!decode_output_loss(&job->outputs[i], player->run))
            return false;
    return true;
}

static bool play(decode_job *job, progress *meter) {
    for (;;) {
        play_result result = playback_next(&job->player, &job->image);
        if (result == PLAY_END || result == PLAY_FAILED)
            return result == PLAY_END;
        if (!(result == PLAY_FRAME ? write_frame(job) : note_loss(job)))
            return false;
        const frame_range *range = &job->player.range;
        const stream_packet *packet = &job->player.packet;
        /* An estimate, from the bytes. */
        if (result == PLAY_FRAME && job->input.size > 0 && !range->first && !range->end)
            meter->total = llround((double)job->outputs->good * (double)job->input.size /
                                   (double)(packet->offset + packet->info.size));
        progress_update(meter, job->outputs->good);
    }
}

static bool fail_without_frames(const decode_job *job) {
    int64_t count = job->player.packets.next_number;
    if (interrupted())
        return cli_fail("interrupted before the first frame");
    if (job->player.damaged)
        return cli_fail("%s: no frame could be decoded", job->input.name);
    return cli_fail("%s: has %" PRId64 " frame%s, so --frames selects none; the first is 0",
                    job->input.name, count, plural(count));
}

static bool decode_all(decode_job *job) {
    progress meter = progress_start("frames", 0);
    job->player.packets.input = &job->input;
    /* From a pipe, each frame is to be in its file before the next packet is waited for. */
    job->options.target.threads = job->input.size >= 0 ? job->player.threads : 1;
    job->options.target.ends_early = job->player.range.end;
    const sink_options *target = &job->options.target;
    job->player.packets.shares_pipe =
        (target->format ? format_named(target->format) : format_of_path(target->path)) ==
        &matroska_format;
    job->options.stream_name = job->input.name;
    for (int i = 0; i < TERRACE_MAX_VIEWS; i++)
        job->outputs[i] =
            (decode_output){&job->options, .view = job->player.packets.view.number + i};
    bool played = decode_output_open(job->outputs);
    interrupt_catch();
    played = played && play(job, &meter);
    playback_report(&job->player);
    for (int i = 0; i < TERRACE_MAX_VIEWS; i++)
        played &= !job->outputs[i].sink || sink_flush(job->outputs[i].sink);
    played = played && (job->outputs->good || fail_without_frames(job));

    decode_outcome outcome = {played, job->player.damaged, interrupted(), progress_finish(&meter)};
    bool placed = played;
    for (int i = 0; i < TERRACE_MAX_VIEWS; i++)
        placed &= decode_output_close(&job->outputs[i], outcome);
    playback_close(&job->player);
    if (placed && outcome.damaged)
        return false;
    if (played && interrupted() && (job->input.size >= 0 || !placed))
        interrupt_pass_on();
    return placed;
}

bool decode_command(int argc, char **argv) {
    decode_job job = {.options.conceal_limit = DEFAULT_CONCEAL_LIMIT,
                      .player.other_remedy = ", or put %v in the output's name for all"};
    if (!parse(&job, argc, argv) || !output_protect(job.operands.items[0]) ||
        !input_open(&job.input, job.operands.items[0]))
        return false;
    bool done = decode_all(&job);
    image_free(&job.image);
    input_close(&job.input);
    return done;
}
