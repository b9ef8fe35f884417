/* terrace info: what a stream holds and where its bytes went, from the packets' headers alone. */
#include "tools/cli/groups.h"
#include "tools/cli/report.h"
#include "tools/io/names.h"
#include "tools/io/packets.h"
#include "tools/io/text.h"
#include "tools/runtime/message.h"
#include "tools/terrace/commands.h"
#include "tools/terrace/info_stream.h"

#include <inttypes.h>

static const char *const PART_NAMES[TERRACE_PART_COUNT] = {"header",  "holes",    "regions",
                                                           "samples", "residual", "exact"};

/* The markers that are listed, of all that a stream's groups name. */
enum { MAX_MARKERS = 32 };

/* A key frame that describes the stream otherwise than the one before it. */
typedef struct {
    int64_t frame;
    int view;
    stream_difference difference;
    terrace_stream_info stream;
} stream_change;

typedef struct {
    int64_t packets, keys, size;
    terrace_stream_info first, latest; /* of key frames */
    double peak;
} view_totals;

typedef struct {
    cli_words operands;
    bool list_packets;
    report out;
    packet_reader packets;

    view_totals views[TERRACE_MAX_VIEWS];
    int view_count;
    int64_t missing_packets;     /* of later views, in frames whose first view is there */
    int64_t frames, joins, base; /* the last is the number of the current encoder's frame 0 */
    int64_t dropped, named, posed, timed, first_time, last_time;
    uint64_t part_sizes[TERRACE_PART_COUNT], damaged_bytes, size;
    double pixels, frame_pixels;
    double markers[MAX_MARKERS];
    int marker_count;
    trc_buffer changes; /* of stream_change */
} info_job;

static bool parse(info_job *job, int argc, char **argv) {
    static const cli_option options[] = {
        {"json", NULL, "print JSON", cli_flag, .offset = offsetof(info_job, out.json)},
        {"track", "N", "of a Matroska file that has several streams, counted from 0", cli_track,
         .offset = offsetof(info_job, packets.view.track)},
        {"packets", NULL, "also list each frame's offset, size, timestamp, pose and name", cli_flag,
         .offset = offsetof(info_job, list_packets)},
        {0}};
    const cli_group groups[] = {{"Options", options, job}, {0}};
    const cli_command command = {
        "terrace info IN.trc [--json] [--packets]",
        "Prints what a stream holds and where its bytes went. It checks every packet's\n"
        "checksum without decoding, and exits 1 if any is damaged or missing.",
        groups, NULL};
    return cli_parse(&command, argc, argv, &job->operands) &&
           (job->operands.count == 1 || cli_usage("name one stream: %s", command.usage));
}

/* ---- Printing ---- */

static void print_time(report *out, const char *key, int64_t time) {
    short_text seconds = timestamp_text(time);
    report_either(out, key, seconds.text, seconds.text);
}

static void print_packet(report *out, const stream_packet *packet) {
    const terrace_frame_tags *tags = &packet->info.tags;
    if (!out->json) {
        printf("frame %-6" PRId64 " %-5s at %-10" PRId64 " %8zu bytes", packet->number,
               packet->info.key ? "key" : "inter", packet->offset, packet->info.size);
        if (packet->info.view_count > 1)
            printf("  view %d", packet->info.view);
        if (packet->info.dropped)
            printf("  dropped");
        if (tags->has_timestamp)
            printf("  time %s", timestamp_text(tags->timestamp).text);
        if (tags->has_pose)
            printf("  position %g %g %g", tags->pose.position[0], tags->pose.position[1],
                   tags->pose.position[2]);
        fputs(tags->name[0] ? "  " : "", stdout);
        text_print_visible(stdout, tags->name);
        putchar('\n');
        return;
    }
    report_open(out, NULL);
    report_count(out, "frame", packet->number);
    report_count(out, "view", packet->info.view);
    report_flag(out, "key", packet->info.key);
    report_flag(out, "dropped", packet->info.dropped);
    report_count(out, "offset", packet->offset);
    report_count(out, "size", (int64_t)packet->info.size);
    if (tags->has_timestamp)
        print_time(out, "timestamp", tags->timestamp);
    if (tags->has_pose)
        info_print_pose(out, &tags->pose);
    if (tags->name[0])
        report_text(out, "name", tags->name);
    report_close(out);
}

static void print_count_if_any(report *out, const char *key, int64_t count) {
    if (count || out->json)
        report_count(out, key, count);
}

static void print_markers(info_job *job) {
    report *out = &job->out;
    if (!out->json) {
        if (job->marker_count)
            report_numbers(out, "nodata", job->markers, job->marker_count);
        return;
    }
    report_open_list(out, "nodata");
    for (int i = 0; i < job->marker_count; i++)
        report_number(out, NULL, job->markers[i]);
    report_close_list(out);
}

static void print_changes(info_job *job) {
    report *out = &job->out;
    const stream_change *changes = (const stream_change *)job->changes.data;
    size_t count = job->changes.size / sizeof *changes;
    if (out->json)
        report_open_list(out, "changes");
    for (size_t i = 0; i < count; i++) {
        report_open(out, out->json ? NULL : "change");
        report_count(out, "from_frame", changes[i].frame);
        if (job->view_count > 1)
            report_count(out, "view", changes[i].view);
        report_text(out, "differs_in", changes[i].difference.text);
        info_print_stream(out, &changes[i].stream, 0);
        report_close(out);
    }
    if (out->json)
        report_close_list(out);
}

static void print_views(info_job *job) {
    report *out = &job->out;
    if (out->json)
        report_open_list(out, "views");
    for (int i = 0; i < job->view_count; i++) {
        const view_totals *view = &job->views[i];
        char title[24];
        snprintf(title, sizeof title, "view %d", i);
        report_open(out, out->json ? NULL : title);
        report_count(out, "frames", view->packets);
        report_count(out, "size", view->size);
        if (view->keys)
            info_print_view(out, &view->first, view->peak > 0 ? view->peak : job->views->peak);
        report_close(out);
    }
    if (out->json)
        report_close_list(out);
}

static void print_tracks(report *out, const track_stream *tracks) {
    track_text track;
    if (out->json)
        report_open_list(out, "tracks");
    for (int i = 0; track_stream_describe(tracks, i, &track); i++)
        report_text(out, out->json ? NULL : "track", track.text);
    if (out->json)
        report_close_list(out);
}

static void print_summary(info_job *job) {
    report *out = &job->out;
    const packet_reader *packets = &job->packets;
    const terrace_stream_info *stream = &job->views->first;
    report_text(out, "file", packets->input->name);
    if (packets->tracks)
        print_tracks(out, packets->tracks);
    report_count(out, "frames", job->frames);
    report_count(out, "key_frames", job->views->keys);
    if (out->json || job->view_count > 1)
        report_count(out, "view_count", job->view_count);
    print_count_if_any(out, "missing_frames", packets->next_number - job->frames);
    if (job->view_count > 1)
        print_count_if_any(out, "missing_view_packets", job->missing_packets);
    print_count_if_any(out, "joins", job->joins);
    print_count_if_any(out, "dropped_frames", job->dropped);
    if (job->views->keys)
        info_print_stream(out, stream, job->views->peak);
    print_markers(job);
    print_count_if_any(out, "named_frames", job->named);
    print_count_if_any(out, "posed_frames", job->posed);
    if (job->timed) {
        print_time(out, "first_timestamp", job->first_time);
        print_time(out, "last_timestamp", job->last_time);
    }
    double size = (double)job->size;
    report_count(out, "size", (int64_t)job->size);
    print_count_if_any(out, "damaged_bytes", (int64_t)job->damaged_bytes);
    print_count_if_any(out, "ignored_bytes", packets->ignored_bytes);
    if (job->views->keys)
        report_measure(out, "bpp", 8 * size / job->pixels);
    if (stream->fps_numerator)
        report_measure(out, "kbps",
                       8e-3 * size / (double)job->frames * stream->fps_numerator /
                           stream->fps_denominator);
    report_open(out, "bytes");
    for (int part = 0; part < TERRACE_PART_COUNT; part++) {
        char json[24], text[48];
        snprintf(json, sizeof json, "%" PRIu64, job->part_sizes[part]);
        snprintf(text, sizeof text, "%-10s %5.1f%%", json,
                 100 * (double)job->part_sizes[part] / size);
        report_either(out, PART_NAMES[part], json, text);
    }
    report_close(out);
    if (out->json || job->view_count > 1)
        print_views(job);
    print_changes(job);
}

/* ---- Counting ---- */

static void count_key(info_job *job, const stream_packet *packet) {
    const terrace_stream_info *stream = &packet->info.stream;
    view_totals *view = &job->views[packet->info.view];
    stream_change change = {packet->number, packet->info.view,
                            info_compare_streams(&view->latest, stream), *stream};
    if (!view->keys++)
        view->first = *stream;
    else if (*change.difference.text)
        trc_buffer_append(&job->changes, &change, sizeof change);
    view->latest = *stream;
    job->frame_pixels = (double)stream->format.width * stream->format.height;
}

static void count_marker(info_job *job, double marker) {
    for (int i = 0; i < job->marker_count; i++)
        if (job->markers[i] == marker)
            return;
    if (job->marker_count < MAX_MARKERS)
        job->markers[job->marker_count++] = marker;
}

static void count_packet(info_job *job, const stream_packet *packet) {
    const terrace_packet_info *info = &packet->info;
    view_totals *view = &job->views[info->view];
    view->packets++;
    view->size += packet->size;
    if (info->key && info->stream.format.width)
        count_key(job, packet);
    if (view->peak == 0)
        view->peak = info->peak;
    for (int i = 0; i < info->stream.nodata_count; i++)
        count_marker(job, info->stream.nodata[i]);
    job->pixels += job->frame_pixels;
    for (int part = 0; part < TERRACE_PART_COUNT; part++)
        job->part_sizes[part] += info->part_sizes[part];
    if (job->list_packets)
        print_packet(&job->out, packet);
}

/* `first` is the frame's first view, whose tags are counted. */
static void count_frame(info_job *job, const stream_packet *first) {
    const terrace_packet_info *info = &first->info;
    int64_t base = first->number - (int64_t)info->frame_number;
    job->joins += base != job->base;
    job->base = base;
    job->frames++;
    job->dropped += info->dropped;
    job->named += info->tags.name[0] != 0;
    job->posed += info->tags.has_pose;
    if (info->tags.has_timestamp) {
        job->last_time = info->tags.timestamp;
        job->first_time = job->timed++ ? job->first_time : job->last_time;
    }
    if (info->view_count > job->view_count)
        job->view_count = info->view_count;
    count_packet(job, first);
    for (int view = 1; view < info->view_count; view++) {
        stream_packet packet = packets_view(&job->packets, view);
        if (packet.kind == TERRACE_ITEM_FRAME)
            count_packet(job, &packet);
        else
            job->missing_packets++;
    }
}

static read_result read_packet(info_job *job, stream_packet *packet) {
    read_result result;
    while ((result = packets_read(&job->packets, packet)) == READ_FRAME &&
           packet->kind == TERRACE_ITEM_GAP) {
        if (packet->size || !packet->count)
            packets_report(&job->packets, packet);
        job->damaged_bytes += (uint64_t)packet->size;
    }
    job->size = (uint64_t)packet->offset;
    return result;
}

static bool describe(info_job *job) {
    stream_packet packet = {0};
    read_result result = read_packet(job, &packet);
    if (result != READ_FRAME)
        return false;
    bool json_list = job->list_packets && job->out.json;
    report_open(&job->out, NULL);
    if (json_list)
        report_open_list(&job->out, "packets");
    for (; result == READ_FRAME && !ferror(stdout); result = read_packet(job, &packet))
        count_frame(job, &packet);
    if (result == READ_FAILED)
        return false;
    if (job->changes.failed)
        return cli_out_of_memory();
    if (json_list)
        report_close_list(&job->out);
    print_summary(job);
    report_close(&job->out);

    const char *name = job->packets.input->name;
    int64_t missing = job->packets.next_number - job->frames;
    const stream_change *change = (const stream_change *)job->changes.data;
    if (job->changes.size)
        cli_warn("%s: its frames differ in %s from frame %" PRId64 " on", name,
                 change->difference.text, change->frame);
    if (missing)
        return cli_fail("%s: %" PRId64
                        " frame%s missing; 'terrace decode' names them and gives the rest",
                        name, missing, missing == 1 ? " is" : "s are");
    if (job->missing_packets)
        return cli_fail("%s: lacks %" PRId64
                        " packet%s of later views; 'terrace decode' names them",
                        name, job->missing_packets, plural(job->missing_packets));
    return !job->damaged_bytes && !job->packets.cut_reported;
}

bool info_command(int argc, char **argv) {
    io_input input;
    info_job job = {
        .packets = {.input = &input, .view.later = TERRACE_MAX_VIEWS - 1, .packets_only = true}};
    if (!parse(&job, argc, argv) || !input_open(&input, job.operands.items[0]))
        return false;
    bool done = describe(&job);
    packets_free(&job.packets);
    trc_buffer_free(&job.changes);
    input_close(&input);
    return done;
}
