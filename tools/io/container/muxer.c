/* Lays our own tracks and the copied ones on one clock, and writes their packets in its order.
 *
 * A reader pairs depth with colour by that clock. So where frames come from containers, or have
 * their colour in one, the first such container's clock is the file's, and the others are shifted
 * to it. */
#include "tools/io/container/muxer.h"

#ifdef WITH_FFMPEG
#include "tools/io/names.h"
#include "tools/runtime/message.h"

#include <inttypes.h>
#include <stdlib.h>

/* A first timestamp beyond this is a date, and no time to start playing at. */
#define MAX_START (24 * 3600 * SECOND)

/* How far a source may store one track behind another. */
#define MAX_LAG SECOND

/* ---- The sources ---- */

static bool add_source(matroska_writer *writer, const track_position *from, track_copier **found) {
    if (!from->path)
        return true;
    for (int i = 0; i < writer->copier_count; i++)
        if (same_file(writer->copiers[i]->path, from->path))
            return (*found = writer->copiers[i]);
    if (!(*found = calloc(1, sizeof **found)))
        return cli_out_of_memory();
    writer->copiers[writer->copier_count++] = *found;
    (*found)->shift = -from->time;
    return copier_open(*found, from->path);
}

static bool add_sources(matroska_writer *writer, const matroska_plan *plan) {
    for (int view = 0; view < plan->view_count; view++) {
        const view_position *from = &plan->views[view];
        view_sources *sources = &writer->views[view];
        if (!add_source(writer, &from->depth, &sources->depth) ||
            !add_source(writer, &from->color, &sources->color))
            return false;
        track_copier *depth = sources->depth, *color = sources->color ? sources->color : depth;
        if (depth) {
            depth->copies_all = true;
            depth->tracks[from->depth.track].is_depth = true;
        }
        int track = sources->color ? from->color.track
                    : depth        ? find_color_track(&depth->in, from->depth.view)
                                   : -1;
        if (track >= 0 && (sources->color || track != from->depth.track))
            color->tracks[track].color_views |= 1u << view;
    }
    return true;
}

/* So far each source has the first frame at 0. The first source gets its own clock back, or a later
 * one if any track would otherwise start before 0. */
static bool settle_clock(matroska_writer *writer, bool starts_late) {
    int64_t lead = FFMAX(-writer->copiers[0]->shift, 0);
    for (int i = 0; i < writer->copier_count; i++) {
        track_copier *copier = writer->copiers[i];
        if (starts_late)
            copier->start = -copier->shift;
        AVPacket *first;
        read_result result = copier_peek(copier, &first);
        if (result == READ_FAILED)
            return false;
        if (result == READ_FRAME && track_is_video(&copier->in, first->stream_index))
            lead = FFMAX(lead, -(first->pts + copier->shift));
    }
    writer->time = lead = clamp_time(lead);
    for (int i = 0; i < writer->copier_count; i++)
        writer->copiers[i]->shift += lead;
    return true;
}

/* ---- The header ---- */

static void set_time_origin(matroska_writer *writer, frame_time first) {
    writer->first_number = first.number;
    writer->is_timed = first.tags->has_timestamp;
    int64_t timestamp = writer->is_timed ? first.tags->timestamp : 0;
    if (!writer->copier_count && timestamp >= 0 && timestamp < MAX_START)
        writer->time = timestamp;
    if (writer->is_timed && __builtin_sub_overflow(timestamp, writer->time, &writer->time_origin))
        writer->is_timed = false;
}

static bool add_own_track(matroska_writer *writer, const matroska_plan *plan, int view,
                          const AVCodecContext *codec) {
    view_sources *sources = &writer->views[view];
    AVStream *track = sources->track = ff.avformat_new_stream(writer->out.file, NULL);
    if (!track || (codec && ff.avcodec_parameters_from_context(track->codecpar, codec) < 0))
        return cli_out_of_memory();
    if (!codec) {
        track->codecpar->codec_type = AVMEDIA_TYPE_VIDEO;
        track->codecpar->codec_tag = TERRACE_FOURCC;
        track->codecpar->width = plan->width;
        track->codecpar->height = plan->height;
    }
    track->avg_frame_rate = writer->rate;
    if (sources->depth &&
        !copy_track_tags(track, track_of(&sources->depth->in, plan->views[view].depth.track)))
        return false;
    ff.av_dict_set(&track->metadata, TIME_ORIGIN_TAG, NULL, 0);
    if (codec && writer->time_origin)
        ff.av_dict_set_int(&track->metadata, TIME_ORIGIN_TAG, writer->time_origin, 0);
    if (writer->copier_count)
        ff.av_dict_set(&track->metadata, "title", "depth", AV_DICT_DONT_OVERWRITE);
    return true;
}

static bool write_header(matroska_writer *writer, const matroska_plan *plan, frame_time first,
                         const AVCodecContext *codec) {
    AVFormatContext *file = writer->out.file;
    for (int i = 0; i < writer->copier_count; i++)
        if (!copier_add_tracks(writer->copiers[i], file))
            return false;
    if (writer->copier_count && !settle_clock(writer, plan->starts_late))
        return false;
    set_time_origin(writer, first);
    for (int view = 0; view < plan->view_count; view++)
        if (!add_own_track(writer, plan, view, codec))
            return false;
    for (int i = 0; i < writer->copier_count; i++)
        if (!copier_add_extras(writer->copiers[i], file))
            return false;
    if (file->nb_streams > MAX_TRACKS)
        return cli_fail("%s: would have over %d tracks and attachments; write a .trc file",
                        writer->out.output->name, MAX_TRACKS);
    const char *codec_ids[MAX_TRACKS] = {0};
    for (int i = 0; i < writer->copier_count; i++) {
        const track_copier *copier = writer->copiers[i];
        for (int track = 0; track < copier->in.track_count; track++)
            if (copier->tracks[track].copy)
                codec_ids[copier->tracks[track].copy->index] = copier_codec_id(copier, track);
    }
    return matroska_file_start(&writer->out, codec_ids);
}

matroska_writer *muxer_open(io_output *output, const matroska_plan *plan, frame_time first,
                            const AVCodecContext *codec) {
    matroska_writer *writer = calloc(1, sizeof *writer);
    if (!writer) {
        cli_out_of_memory();
        return NULL;
    }
    writer->view_count = plan->view_count;
    bool has_rate =
        plan->fps[0] && plan->fps[1] && plan->fps[0] <= INT_MAX && plan->fps[1] <= INT_MAX;
    writer->rate =
        has_rate ? (AVRational){(int)plan->fps[0], (int)plan->fps[1]} : (AVRational){0, 1};
    writer->period = has_rate ? SECOND * writer->rate.den / writer->rate.num : ASSUMED_PERIOD;
    for (int i = 0; i < MAX_TRACKS; i++)
        writer->last_dts[i] = -MAX_START;
    if (matroska_file_open(&writer->out, output) && add_sources(writer, plan) &&
        write_header(writer, plan, first, codec))
        return writer;
    matroska_free(writer);
    return NULL;
}

void matroska_free(matroska_writer *writer) {
    if (!writer)
        return;
    for (int i = 0; i < writer->copier_count; i++) {
        copier_close(writer->copiers[i]);
        free(writer->copiers[i]);
    }
    matroska_file_close(&writer->out);
    free(writer);
}

/* ---- Copied packets ---- */

/* Matroska stores no decoding times, but libavformat insists that they do not go back. */
static bool copy_packet(matroska_writer *writer, track_copier *copier) {
    AVPacket *packet = queue_pop(&copier->ready);
    packet->stream_index = copier->tracks[packet->stream_index].copy->index;
    int64_t *last_dts = &writer->last_dts[packet->stream_index];
    packet->pts = FFMAX3(packet->pts + copier->shift, *last_dts, 0);
    if (packet->dts != AV_NOPTS_VALUE)
        *last_dts = av_clip64(packet->dts + copier->shift, *last_dts, packet->pts);
    packet->dts = *last_dts;
    packet->flags &= AV_PKT_FLAG_KEY;
    bool done = matroska_file_write(&writer->out, packet);
    ff.av_packet_free(&packet);
    return done;
}

/* Reads on until each source is past `reach`, and copies the packets that are decoded by `end`. */
static bool copy_until(matroska_writer *writer, int64_t reach, int64_t end) {
    for (;;) {
        track_copier *earliest = NULL;
        int64_t time = reach;
        for (int i = 0; i < writer->copier_count; i++) {
            track_copier *copier = writer->copiers[i];
            AVPacket *packet;
            read_result result = copier_peek(copier, &packet);
            if (result == READ_FAILED)
                return false;
            if (result == READ_FRAME && decoding_time(packet) + copier->shift <= time) {
                earliest = copier;
                time = decoding_time(packet) + copier->shift - 1;
            }
        }
        if (!earliest)
            return true;
        if (time >= end)
            queue_drop(&earliest->ready, 1);
        else if (!copy_packet(writer, earliest))
            return false;
    }
}

/* ---- Our own packets ---- */

/* A frame that has no place in a container follows its own timestamp or number. */
static int64_t own_time(const matroska_writer *writer, frame_time frame) {
    int64_t time;
    if (writer->is_timed && frame.tags->has_timestamp &&
        !__builtin_sub_overflow(frame.tags->timestamp, writer->time_origin, &time))
        return clamp_time(time);
    if (writer->is_timed || writer->copier_count)
        return clamp_time(writer->time + writer->period);
    AVRational period = writer->rate.num ? av_inv_q(writer->rate) : (AVRational){1, 30};
    return clamp_time(ff.av_rescale_q(frame.number - writer->first_number, period, NANOSECONDS));
}

/* Every source must put the frame at the same time, or its colour would be another frame's. */
static bool follow_source(const matroska_writer *writer, const track_copier *copier,
                          const track_position *from, int64_t *time) {
    if (!copier || !from->path)
        return true;
    int64_t own = clamp_time(from->time + copier->shift);
    *time = *time == INT64_MIN ? own : *time;
    return 2 * llabs(own - *time) < track_period(&copier->in, from->track) ||
           cli_fail("%s: is %.3f s out of step with the other inputs at frame %" PRId64
                    ", so they cannot share a file; give them one frame rate, or write a .trc file",
                    copier->input.name, (double)llabs(own - *time) / SECOND, writer->frames);
}

bool muxer_begin_frame(matroska_writer *writer, frame_time frame) {
    int64_t time = INT64_MIN;
    for (int view = 0; view < writer->view_count; view++) {
        const view_sources *sources = &writer->views[view];
        if (!follow_source(writer, sources->depth, &frame.views[view].depth, &time) ||
            !follow_source(writer, sources->color, &frame.views[view].color, &time))
            return false;
    }
    time = time == INT64_MIN ? own_time(writer, frame) : time;
    /* Frames are told apart by their times, which are stored in milliseconds. */
    if (writer->frames++)
        writer->time = FFMAX(time, writer->time + MILLISECOND);
    return copy_until(writer, writer->time, writer->time);
}

bool muxer_write_view(matroska_writer *writer, int view, byte_span bytes, bool key) {
    AVPacket *packet = ff.av_packet_alloc();
    if (!packet)
        return cli_out_of_memory();
    packet->data = (uint8_t *)bytes.data;
    packet->size = (int)bytes.size;
    packet->stream_index = writer->views[view].track->index;
    packet->pts = packet->dts = writer->time;
    packet->duration = writer->rate.num ? writer->period : 0;
    packet->flags = key ? AV_PKT_FLAG_KEY : 0;
    bool done = matroska_file_write(&writer->out, packet) &&
                (view + 1 < writer->view_count || matroska_file_write(&writer->out, NULL));
    ff.av_packet_free(&packet);
    return done;
}

bool matroska_finish(matroska_writer *writer, bool whole) {
    /* The last frame's colour may be shown a little after it. */
    int64_t end = clamp_time(writer->time + writer->period * 3 / 4);
    if (!(whole ? copy_until(writer, INT64_MAX, INT64_MAX)
                : copy_until(writer, end + MAX_LAG, end)))
        return false;
    for (int i = 0; whole && i < writer->copier_count; i++)
        if (writer->copiers[i]->in.fault)
            return demuxer_fail(&writer->copiers[i]->in);
    return matroska_file_end(&writer->out);
}

#endif
