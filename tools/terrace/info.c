/* terrace info: what a stream holds and where its bytes went, from the packets' headers alone. */
#include "tools/cli/groups.h"
#include "tools/cli/report.h"
#include "tools/io/names.h"
#include "tools/io/packets.h"
#include "tools/io/text.h"
#include "tools/runtime/message.h"
#include "tools/terrace/commands.h"

#include <inttypes.h>

static const char *const PART_NAMES[TERRACE_PART_COUNT] = {"header",  "holes",    "regions",
                                                           "samples", "residual", "exact"};

typedef struct {
    cli_words operands;
    bool list_packets;
    report out;
    packet_reader packets;

    terrace_packet_info first_key;
    int64_t keys, named, posed, timed, first_time, last_time;
    uint64_t part_sizes[TERRACE_PART_COUNT], damaged_bytes;
    double pixels, frame_pixels;
    bool mixed; /* key frames differ in size or type */
} info_job;

static bool parse(info_job *job, int argc, char **argv) {
    static const cli_option options[] = {
        {"json", NULL, "print JSON", cli_flag, .offset = offsetof(info_job, out.json)},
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

static void print_pose(report *out, const terrace_pose *pose) {
    report_numbers(out, "rotation", pose->rotation, 9);
    report_numbers(out, "position", pose->position, 3);
}

static void print_time(report *out, const char *key, int64_t time) {
    short_text seconds = timestamp_text(time);
    report_either(out, key, seconds.text, seconds.text);
}

static void print_packet(report *out, const stream_packet *packet) {
    const terrace_frame_tags *tags = &packet->info.tags;
    if (!out->json) {
        printf("frame %-6" PRId64 " %-5s at %-10" PRIu64 " %8zu bytes", packet->number,
               packet->info.key ? "key" : "inter", packet->offset, packet->info.size);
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
    report_flag(out, "key", packet->info.key);
    report_count(out, "offset", (int64_t)packet->offset);
    report_count(out, "size", (int64_t)packet->info.size);
    if (tags->has_timestamp)
        print_time(out, "timestamp", tags->timestamp);
    if (tags->has_pose)
        print_pose(out, &tags->pose);
    if (tags->name[0])
        report_text(out, "name", tags->name);
    report_close(out);
}

static void print_if_known(report *out, const char *key, double number) {
    if (number != 0)
        report_number(out, key, number);
    else
        report_either(out, key, "null", "unknown");
}

static void print_camera(report *out, const terrace_camera *camera) {
    static const char *const meanings[] = {"unknown", "linear", "inverse", "disparity"};
    report_text(out, "meaning", meanings[camera->meaning]);
    if (out->json || camera->meaning != TERRACE_MEANING_INVERSE)
        print_if_known(out, "unit", camera->unit);
    if (camera->meaning == TERRACE_MEANING_INVERSE) {
        report_number(out, "znear", camera->znear);
        report_number(out, "zfar", camera->zfar);
    }
    if (camera->meaning == TERRACE_MEANING_DISPARITY) {
        report_number(out, "baseline", camera->baseline);
        report_number(out, "disparity_offset", camera->disparity_offset);
    }
    if (camera->world_z)
        report_flag(out, "world_z", true);
    if (camera->has_intrinsics) {
        report_open(out, "intrinsics");
        report_number(out, "fx", camera->fx);
        report_number(out, "fy", camera->fy);
        report_number(out, "cx", camera->cx);
        report_number(out, "cy", camera->cy);
        if (camera->skew != 0)
            report_number(out, "skew", camera->skew);
        report_close(out);
    } else {
        report_either(out, "intrinsics", "null", "unknown");
    }
    if (camera->has_pose)
        print_pose(out, &camera->pose);
}

static void print_stream(report *out, const terrace_packet_info *key) {
    static const char *const types[] = {"uint8", "uint16", "float32"};
    const terrace_stream_info *stream = &key->stream;
    const terrace_format *format = &stream->format;
    report_count(out, "width", format->width);
    report_count(out, "height", format->height);
    report_text(out, "type", types[format->type]);
    if (format->type != TERRACE_F32)
        report_count(
            out, "max_value",
            image_max_value(&(io_image){.type = format->type, .max_value = format->max_value}));
    report_text(out, "holes", format->holes == TERRACE_HOLES_ZERO ? "zero" : "none");
    print_if_known(out, "fps",
                   stream->fps_numerator ? (double)stream->fps_numerator / stream->fps_denominator
                                         : 0);
    if (key->peak > 0)
        report_number(out, "peak", key->peak);
    print_camera(out, &stream->camera);
}

static void print_count_if_any(report *out, const char *key, int64_t count) {
    if (count || out->json)
        report_count(out, key, count);
}

static void print_summary(info_job *job) {
    report *out = &job->out;
    const packet_reader *packets = &job->packets;
    const terrace_stream_info *stream = &job->first_key.stream;
    report_text(out, "file", packets->input->name);
    report_count(out, "frames", packets->count);
    report_count(out, "key_frames", job->keys);
    print_count_if_any(out, "missing_frames", packets->next_number - packets->count);
    print_count_if_any(out, "joins", packets->joins);
    if (job->keys)
        print_stream(out, &job->first_key);
    print_count_if_any(out, "named_frames", job->named);
    print_count_if_any(out, "posed_frames", job->posed);
    if (job->timed) {
        print_time(out, "first_timestamp", job->first_time);
        print_time(out, "last_timestamp", job->last_time);
    }
    double size = (double)packets->offset;
    report_count(out, "size", (int64_t)packets->offset);
    print_count_if_any(out, "damaged_bytes", (int64_t)job->damaged_bytes);
    print_count_if_any(out, "ignored_bytes", (int64_t)packets->ignored_bytes);
    if (job->keys)
        report_measure(out, "bpp", 8 * size / job->pixels);
    if (stream->fps_numerator)
        report_measure(out, "kbps",
                       8e-3 * size / (double)packets->count * stream->fps_numerator /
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
}

/* ---- Counting ---- */

static void count_packet(info_job *job, const terrace_packet_info *info) {
    if (info->key) {
        const terrace_format *format = &info->stream.format, *first = &job->first_key.stream.format;
        if (!job->keys++)
            job->first_key = *info;
        job->mixed |= format->width != first->width || format->height != first->height ||
                      format->type != first->type;
        job->frame_pixels = (double)format->width * format->height;
    }
    job->pixels += job->frame_pixels;
    job->named += info->tags.name[0] != 0;
    job->posed += info->tags.has_pose;
    if (info->tags.has_timestamp) {
        job->last_time = info->tags.timestamp;
        job->first_time = job->timed++ ? job->first_time : job->last_time;
    }
    for (int part = 0; part < TERRACE_PART_COUNT; part++)
        job->part_sizes[part] += info->part_sizes[part];
}

static read_result read_packet(info_job *job, stream_packet *packet) {
    read_result result = packets_read(&job->packets, packet);
    if (result != READ_FAILED && packet->damage.size) {
        packets_report(&job->packets, &packet->damage);
        job->damaged_bytes += packet->damage.size;
    }
    return result;
}

static bool describe(info_job *job) {
    stream_packet packet;
    read_result result = read_packet(job, &packet);
    if (result != READ_FRAME)
        return false;
    bool json_list = job->list_packets && job->out.json;
    report_open(&job->out, NULL);
    if (json_list)
        report_open_list(&job->out, "packets");
    for (; result == READ_FRAME && !ferror(stdout); result = read_packet(job, &packet)) {
        count_packet(job, &packet.info);
        if (job->list_packets)
            print_packet(&job->out, &packet);
    }
    if (result == READ_FAILED)
        return false;
    if (json_list)
        report_close_list(&job->out);
    print_summary(job);
    report_close(&job->out);

    const char *name = job->packets.input->name;
    int64_t missing = job->packets.next_number - job->packets.count;
    if (job->mixed)
        cli_warn("%s: its frames differ in size or type; the first are described", name);
    if (missing)
        return cli_fail("%s: %" PRId64
                        " frame%s missing; 'terrace decode' names them and gives the rest",
                        name, missing, missing == 1 ? " is" : "s are");
    return !job->damaged_bytes;
}

bool info_command(int argc, char **argv) {
    io_input input;
    info_job job = {.packets.input = &input};
    if (!parse(&job, argc, argv) || !input_open(&input, job.operands.items[0]))
        return false;
    bool done = describe(&job);
    packets_free(&job.packets);
    input_close(&input);
    return done;
}
