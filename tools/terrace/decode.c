/* terrace decode: a stream in, depth frames out. */
#include "tools/cli/groups.h"
#include "tools/io/playback.h"
#include "tools/runtime/interrupt.h"
#include "tools/runtime/message.h"
#include "tools/runtime/progress.h"
#include "tools/terrace/commands.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <sys/ioctl.h>

/* Half a minute of video. Without a limit, one small packet could ask for endless output. */
enum { DEFAULT_CONCEAL_LIMIT = 1000 };

typedef struct {
    cli_words operands;
    sink_options target;
    bool conceal;
    int conceal_limit;

    io_input input;
    playback player;
    frame_sink *sink;
    io_image image;        /* the last good frame */
    frame_run unfilled;    /* lost since then, and not yet concealed */
    trc_buffer metadata;   /* of that frame */
    terrace_camera camera; /* likewise */
    bool meaning_changed;
    int64_t good, dropped, concealed, gap;
} decode_job;

#define JOB(field) offsetof(decode_job, field)

static const cli_option STREAM_OPTIONS[] = {
    {"frames", "A:B", "only the frames from A up to but not including B", cli_frames,
     .offset = JOB(player.range)},
    {"conceal", NULL, "repeat the last good frame in place of lost ones", cli_flag,
     .offset = JOB(conceal)},
    {"conceal-limit", "N", "conceal at most N frames in a row (default 1000)", cli_int,
     JOB(conceal_limit), .min = 1, .max = INT_MAX},
    {0}};

static bool parse_packing(const cli_option *option, const char *text, void *field) {
    sink_options *target = field;
    target->packing_given = true;
    return cli_choice(option, text, &target->packing);
}

static const cli_option OUTPUT_OPTIONS[] = {
    {"format", "NAME", "such as png, npy, tiff, exr, y4m or raw, if the extension does not say",
     cli_text, .offset = JOB(target.format)},
    {"pix-fmt", "NAME", "of raw or Y4M output; by default gray, but 4:2:0 for .yuv", cli_text,
     .offset = JOB(target.pix_fmt)},
    {"packing", PACKING_NAMES, "of depth in the pictures written; by default PNG gets the source's",
     parse_packing, .offset = JOB(target)},
    {"keep-names", NULL, "OUT is a folder, where each frame gets the name stored with it", cli_flag,
     .offset = JOB(target.keep_names)},
    {"list", "FILE", "also write a list of the files, with their timestamps", cli_text,
     .offset = JOB(target.list)},
    {0}};

static bool parse(decode_job *job, int argc, char **argv) {
    const cli_group groups[] = {{"Stream", STREAM_OPTIONS, job},
                                cli_limits_group(&job->player.packets.limits),
                                cli_threads_group(&job->player.threads),
                                cli_output_group(&job->target),
                                {NULL, OUTPUT_OPTIONS, job},
                                {0}};
    const cli_command command = {
        "terrace decode IN.trc -o OUT [OPTION...]",
        "Restores depth frames. OUT is a file, a folder/, a %d pattern that takes each\n"
        "frame's number, or - (Y4M, or npy for floats, unless --format says otherwise).\n"
        "From a damaged stream it writes the good frames, names the others and exits 1.",
        groups,
        "  terrace decode scan.trc -o depth/%06d.png\n"
        "  terrace decode scan.trc -o restored --keep-names\n"
        "  terrace decode scan.trc --frames 100:200 -o stack.npy\n"
        "  terrace decode live.trc --conceal -o - | ffplay -"};
    if (!cli_parse(&command, argc, argv, &job->operands))
        return false;
    if (job->conceal && job->target.keep_names)
        return cli_usage(
            "--conceal excludes --keep-names, since a lost frame's name is lost with it");
    if (!job->target.path)
        return cli_usage("no output; give -o OUT, such as -o depth_%%04d.png");
    return job->operands.count == 1 ||
           cli_usage(
               "name one stream; to decode several as one: cat A B | terrace decode - -o OUT");
}

static bool repeat(decode_job *job, const io_image *image) {
    frame_run *run = &job->unfilled;
    for (; run->count && job->gap < job->conceal_limit && !interrupted();
         run->count--, job->gap++) {
        sink_frame frame = {image, run->first++, NULL, metadata_of(&job->metadata),
                            .stand_in = true};
        if (!sink_put(job->sink, frame))
            return false;
        job->concealed++;
    }
    if (run->count && job->gap++ == job->conceal_limit)
        cli_warn("%s: concealing stops at frame %" PRId64 ", after %d in a row; --conceal-limit "
                 "raises that",
                 job->input.name, run->first, job->conceal_limit);
    run->count = 0;
    return true;
}

/* Before the first good frame there is nothing to repeat, so the gap is filled with zeros. */
static bool fill_start(decode_job *job) {
    const io_image *first = &job->image;
    io_image blank = {0};
    if (!image_allocate(&blank, first->width, first->height, 1, first->type))
        return false;
    blank.max_value = first->max_value;
    memset(blank.data, 0, image_bytes(&blank));
    bool done = repeat(job, &blank);
    image_free(&blank);
    return done;
}

/* No output format states what its samples mean, so a change would go unseen. */
static void check_meaning(decode_job *job, const terrace_camera *now) {
    const terrace_camera *before = &job->camera;
    if (job->good && !job->meaning_changed &&
        (now->meaning != before->meaning || now->unit != before->unit ||
         now->znear != before->znear || now->zfar != before->zfar)) {
        cli_warn("%s: the samples' unit or range changes at frame %" PRId64 ", and they are "
                 "written as stored; 'terrace info' shows each",
                 job->input.name, job->player.run.first);
        job->meaning_changed = true;
    }
    job->camera = *now;
}

static bool write_frame(decode_job *job) {
    const terrace_packet_info *info = &job->player.info;
    check_meaning(job, &info->stream.camera);
    sink_set_rate(job->sink, info->stream.fps_numerator, info->stream.fps_denominator);
    metadata_copy(&job->metadata, (byte_span){info->metadata, info->metadata_size});
    if (job->metadata.failed)
        return cli_out_of_memory();
    if (!job->good && job->unfilled.count && !fill_start(job))
        return false;
    job->good++;
    job->dropped += info->dropped;
    job->gap = 0;
    return sink_put(job->sink, (sink_frame){&job->image, job->player.run.first, &info->tags,
                                            .metadata = metadata_of(&job->metadata)});
}

static bool conceal(decode_job *job) {
    if (!sink_mark_loss(job->sink))
        return false;
    if (!job->conceal)
        return true;
    if (!job->unfilled.count)
        job->unfilled.first = job->player.run.first;
    job->unfilled.count += job->player.run.count;
    return !job->good || repeat(job, &job->image);
}

static bool play(decode_job *job, progress *meter) {
    for (;;) {
        play_result result = playback_next(&job->player, &job->image);
        if (result == PLAY_END || result == PLAY_FAILED)
            return result == PLAY_END;
        if (!(result == PLAY_FRAME ? write_frame(job) : conceal(job)))
            return false;
        const frame_range *range = &job->player.range;
        const stream_packet *packet = &job->player.packet;
        /* An estimate, from the bytes. */
        if (result == PLAY_FRAME && job->input.size > 0 && !range->first && !range->end)
            meter->total = llround((double)job->good * (double)job->input.size /
                                   (double)(packet->offset + packet->info.size));
        progress_update(meter, job->good);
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

/* Ctrl-C is how a live pipe ends well. Bytes that were already waiting are unfinished work. */
static bool left_input_unread(const io_input *input) {
    int waiting = 0;
    return interrupted() && (input->size >= 0 || input->start < input->end ||
                             (!ioctl(input->descriptor, FIONREAD, &waiting) && waiting > 0));
}

static bool decode_all(decode_job *job) {
    progress meter = progress_start("frames", 0);
    job->player.packets.input = &job->input;
    /* From a pipe, each frame is to be in its file before the next packet is waited for. */
    job->target.threads = job->input.size >= 0 ? job->player.threads : 1;
    if (!(job->sink = sink_open(&job->target)))
        return false;
    interrupt_catch();
    bool played = play(job, &meter), damaged = job->player.damaged;
    playback_close(&job->player);
    played = sink_flush(job->sink) && played && (job->good || fail_without_frames(job));

    /* The good frames of a damaged or unfinished stream are delivered, but never over an older
     * file. */
    char layout[32], dropped[80] = "";
    snprintf(layout, sizeof layout, "%s", sink_layout(job->sink));
    job->concealed -= sink_files_spared(job->sink);
    bool unread = left_input_unread(&job->input);
    bool placed = played && (damaged || unread) ? sink_close_incomplete(job->sink)
                                                : sink_close(job->sink, played);
    const char *name = strcmp(job->target.path, "-") ? job->target.path : "standard output";
    if (job->dropped)
        snprintf(dropped, sizeof dropped, ", %" PRId64 " dropped by the encoder", job->dropped);
    if (placed && damaged)
        return cli_fail(
            "%s: has %" PRId64 " good frame%s%s; %" PRId64 " lost, %" PRId64 " concealed", name,
            job->good, plural(job->good), dropped, job->player.lost, job->concealed);
    if (placed)
        cli_note("%s: %" PRId64 " frame%s of %dx%d %s%s, %.2f s%s", name, job->good,
                 plural(job->good), job->image.width, job->image.height,
                 *layout ? layout : sample_type_name(job->image.type), dropped,
                 progress_finish(&meter), interrupted() ? ", interrupted" : "");
    if (played && interrupted() && (job->input.size >= 0 || !placed))
        interrupt_pass_on();
    return placed;
}

bool decode_command(int argc, char **argv) {
    decode_job job = {.conceal_limit = DEFAULT_CONCEAL_LIMIT};
    if (!parse(&job, argc, argv) || !output_protect(job.operands.items[0]) ||
        !input_open(&job.input, job.operands.items[0]))
        return false;
    bool done = decode_all(&job);
    image_free(&job.image);
    trc_buffer_free(&job.metadata);
    input_close(&job.input);
    return done;
}
