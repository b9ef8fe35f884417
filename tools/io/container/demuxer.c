/* One open container, read through libavformat. */
#include "tools/io/container/demuxer.h"

#ifdef WITH_FFMPEG
#include "tools/io/names.h"
#include "tools/runtime/interrupt.h"
#include "tools/runtime/message.h"

/* Matroska's list of tracks comes within this many bytes. */
enum { MAX_START = 1 << 20 };

static const char CUT_SHORT[] = "the file is cut short";

/* ---- The bytes ---- */

static int read_bytes(void *context, uint8_t *data, int size) {
    demuxer *in = context;
    size_t count = input_at(in->input, data, (size_t)size, in->offset);
    if (!in->track_count && in->offset == (int64_t)in->start.size && in->offset < MAX_START)
        trc_buffer_append(&in->start, data, count);
    in->offset += (int64_t)count;
    return count ? (int)count : AVERROR_EOF;
}

static int64_t file_size(const demuxer *in) {
    return in->input->size - in->input->position;
}

/* libavformat's I/O layer turns every other seek into one from the start. */
static int64_t seek_bytes(void *context, int64_t offset, int whence) {
    demuxer *in = context;
    if (whence == AVSEEK_SIZE)
        return file_size(in);
    return whence == SEEK_SET && offset >= 0 ? in->offset = offset : AVERROR(EINVAL);
}

static int refuse_to_open(AVFormatContext *file, AVIOContext **io, const char *name, int flags,
                          AVDictionary **options) {
    (void)file, (void)io, (void)name, (void)flags, (void)options;
    return AVERROR(EPERM);
}

/* ---- Opening ---- */

bool container_probe(io_input *input) {
    bool was_muted = cli_mute(true), loaded = ffmpeg_load(input->name);
    cli_mute(was_muted);
    uint8_t padded[INPUT_BUFFER_SIZE + AVPROBE_PADDING_SIZE] = {0};
    const uint8_t *start;
    size_t size = input_peek(input, INPUT_BUFFER_SIZE, &start);
    memcpy(padded, start, size);
    AVProbeData data = {.filename = "", .buf = padded, .buf_size = (int)size};
    int score = 0;
    return loaded && ff.av_probe_input_format3(&data, true, &score) && score > AVPROBE_SCORE_RETRY;
}

static const AVInputFormat *find_format(demuxer *in) {
    const AVInputFormat *format = NULL;
    char name[16]; /* whose extension settles doubts */
    snprintf(name, sizeof name, ".%s", path_extension(in->input->path));
    if (in->is_matroska) /* a probe would wait for more than a live pipe's first frame */
        format = ff.av_find_input_format("matroska");
    else
        ff.av_probe_input_buffer2(in->io, &format, name, NULL, 0, 0);
    if (!format)
        input_fail(in->input, "is no video that FFmpeg knows; it is damaged or misnamed");
    else if (format->flags & AVFMT_NOFILE || word_is_among(format->name, "hls dash concat sdp imf"))
        input_fail(in->input,
                   "is a playlist (%s), and what it names is not opened; name the video "
                   "file itself",
                   format->name);
    else
        return format;
    return NULL;
}

static void list_tracks(demuxer *in) {
    matroska_header header = {0};
    if (in->is_matroska)
        header = matroska_scan(metadata_of(&in->start));
    in->stated_end = header.end;
    in->track_count = (int)in->file->nb_streams;
    int entries = 0;
    for (int i = 0; i < in->track_count; i++) {
        AVStream *track = track_of(in, i);
        in->tracks[i] = (track_facts){track->codecpar->codec_type, track->avg_frame_rate, ""};
        entries += in->tracks[i].type != AVMEDIA_TYPE_ATTACHMENT &&
                   !(track->disposition & AV_DISPOSITION_ATTACHED_PIC);
        track->discard = AVDISCARD_ALL;
    }
    for (int i = 0; entries == header.track_count && i < entries; i++)
        snprintf(in->tracks[i].codec_id, sizeof in->tracks[i].codec_id, "%.*s",
                 (int)header.codec_ids[i].size, (const char *)header.codec_ids[i].data);
    trc_buffer_free(&in->start);
}

bool demuxer_open(demuxer *in, io_input *input) {
    in->input = input;
    in->is_matroska = input_is_matroska(input);
    if (!ffmpeg_load(input->name) || !input_share(input))
        return false;
    if (!(in->io = ffmpeg_io_open(in, read_bytes, NULL, input->size >= 0 ? seek_bytes : NULL)))
        return cli_out_of_memory();
    const AVInputFormat *format = find_format(in);
    if (!format)
        return false;
    AVDictionary *options = NULL;
    /* Some demuxers open a protocol without asking io_open. No protocol has this name. */
    if (ff.av_dict_set(&options, "protocol_whitelist", "none", 0) < 0 ||
        !(in->file = ff.avformat_alloc_context())) {
        ff.av_dict_free(&options);
        return cli_out_of_memory();
    }
    in->file->pb = in->io;
    in->file->io_open = refuse_to_open;
    in->file->opaque = &in->log;
    in->file->max_streams = MAX_TRACKS;
    int status = ff.avformat_open_input(&in->file, "", format, &options);
    ff.av_dict_free(&options);
    if (status < 0)
        return input_fail(input, "its header is damaged or cut short: %s",
                          ffmpeg_reason(&in->log, status));
    in->log.has_error = false;
    in->is_bare = format->flags & AVFMT_NOTIMESTAMPS ||
                  word_is_among(format->name, "h264 hevc av1 obu m4v mpegvideo");
    list_tracks(in);
    return !input->failed;
}

void demuxer_close(demuxer *in) {
    if (in->file)
        ff.avformat_close_input(&in->file);
    ffmpeg_io_close(&in->io);
    trc_buffer_free(&in->start);
}

static int64_t max_pixels(const terrace_limits *limits) {
    int64_t pixels = limits->max_pixels ? limits->max_pixels : TERRACE_DEFAULT_MAX_PIXELS;
    /* Decoders count the padding of their frames too, so the exact limit is checked elsewhere. */
    return FFMIN(2 * pixels + (1 << 16), INT_MAX);
}

/* The search would go on for megabytes to learn of a codec that it does not know, so such a track
 * is passed off as data meanwhile. */
static int find_stream_info(demuxer *in, const terrace_limits *limits) {
    AVDictionary *options[MAX_TRACKS] = {0};
    AVCodecParameters *stated[MAX_TRACKS] = {0};
    int status = 0;
    for (int i = 0; i < in->track_count && status >= 0; i++) {
        AVStream *track = track_of(in, i);
        track->discard = AVDISCARD_DEFAULT;
        status = ff.av_dict_set_int(&options[i], "max_pixels", max_pixels(limits), 0);
        if (status < 0 || !in->is_matroska || track->codecpar->codec_id != AV_CODEC_ID_NONE)
            continue;
        stated[i] = ff.avcodec_parameters_alloc();
        status =
            stated[i] ? ff.avcodec_parameters_copy(stated[i], track->codecpar) : AVERROR(ENOMEM);
        track->codecpar->codec_type = AVMEDIA_TYPE_DATA;
    }
    if (in->is_matroska)
        in->file->fps_probe_size = 0;
    if (status >= 0)
        status = ff.avformat_find_stream_info(in->file, options);
    for (int i = 0; i < in->track_count; i++) {
        if (stated[i] && status >= 0)
            status = ff.avcodec_parameters_copy(track_of(in, i)->codecpar, stated[i]);
        ff.avcodec_parameters_free(&stated[i]);
        ff.av_dict_free(&options[i]);
    }
    return status;
}

bool demuxer_study(demuxer *in, const terrace_limits *limits) {
    int status = find_stream_info(in, limits);
    if (status < 0)
        return input_fail(in->input, "is damaged: %s", ffmpeg_reason(&in->log, status));
    /* The clock of a broadcast format starts anywhere. */
    if (in->file->iformat->flags & AVFMT_TS_DISCONT && in->file->start_time != AV_NOPTS_VALUE)
        in->origin = clamp_time(ff.av_rescale_q(in->file->start_time, AV_TIME_BASE_Q, NANOSECONDS));
    in->track_count = (int)in->file->nb_streams;
    for (int i = 0; i < in->track_count; i++) {
        AVStream *track = track_of(in, i);
        track->discard = AVDISCARD_ALL;
        if (in->is_matroska) /* which states a rate if it has one */
            continue;
        in->tracks[i].type = track->codecpar->codec_type;
        in->tracks[i].rate = ff.av_guess_frame_rate(in->file, track, NULL);
    }
    return !in->input->failed;
}

/* ---- Packets ---- */

static int64_t in_nanoseconds(int64_t time, AVRational unit, int64_t origin) {
    return time == AV_NOPTS_VALUE
               ? time
               : clamp_time(clamp_time(ff.av_rescale_q(time, unit, NANOSECONDS)) - origin);
}

static void note_damage(demuxer *in, int status) {
    snprintf(in->fault_text, sizeof in->fault_text, "the file is damaged or cut short: %s",
             ffmpeg_reason(&in->log, status));
    in->fault = in->fault_text;
}

/* How long the header, or an index such as MP4's, says that the file is. */
static int64_t stated_size(const demuxer *in) {
    int64_t size = in->stated_end;
    for (int i = 0; i < in->track_count; i++) {
        const AVIndexEntry *last = ff.avformat_index_get_entry_from_timestamp(
            track_of(in, i), INT64_MAX, AVSEEK_FLAG_BACKWARD | AVSEEK_FLAG_ANY);
        if (last && last->pos < INT64_MAX - INT_MAX)
            size = FFMAX(size, last->pos + last->size);
    }
    return size;
}

static read_result end_packets(demuxer *in, int status) {
    if (in->input->failed)
        return READ_FAILED;
    if (interrupted())
        return READ_END;
    if (in->input->size >= 0 ? file_size(in) < stated_size(in)
                             : in->io->eof_reached && in->offset < stated_size(in))
        in->fault = CUT_SHORT;
    else if (status != AVERROR_EOF || in->log.has_error)
        note_damage(in, status);
    return READ_END;
}

read_result demuxer_read(demuxer *in, AVPacket **next) {
    AVPacket *packet = ff.av_packet_alloc();
    if (!packet)
        return frame_if(cli_out_of_memory());
    int status;
    while ((status = ff.av_read_frame(in->file, packet)) >= 0 &&
           (packet->stream_index >= in->track_count ||
            track_of(in, packet->stream_index)->discard == AVDISCARD_ALL))
        ff.av_packet_unref(packet);
    /* Where a signal ends the bytes, other formats give what they have of a packet. */
    if (status < 0 || (interrupted() && in->io->eof_reached && !in->is_matroska)) {
        ff.av_packet_free(&packet);
        return end_packets(in, status);
    }
    /* An error may have been logged while the demuxer read ahead of this packet. */
    in->damaged =
        packet->flags & AV_PKT_FLAG_CORRUPT || (in->log.has_error && packet->pos >= in->log.offset);
    if (in->damaged)
        note_damage(in, AVERROR_INVALIDDATA);
    AVRational unit = track_of(in, packet->stream_index)->time_base;
    packet->pts = in_nanoseconds(packet->pts, unit, in->origin);
    packet->dts = in_nanoseconds(packet->dts, unit, in->origin);
    packet->duration = in_nanoseconds(packet->duration, unit, 0);
    *next = packet;
    return READ_FRAME;
}

bool demuxer_fail(demuxer *in) {
    bool needs_index = in->input->size < 0 && strstr(in->file->iformat->name, "mp4");
    return input_fail(in->input, "%s%s", in->fault,
                      needs_index ? "; an MP4 whose index is at its end cannot be piped" : "");
}

bool demuxer_seek(demuxer *in, int track, int64_t time) {
    int64_t ticks = ff.av_rescale_q(time, NANOSECONDS, track_of(in, track)->time_base);
    bool done = ff.av_seek_frame(in->file, track, ticks, AVSEEK_FLAG_BACKWARD) >= 0;
    in->log.has_error = false;
    in->fault = NULL;
    return done;
}

/* ---- A track's frames ---- */

int64_t track_period(const demuxer *in, int track) {
    AVRational rate = in->tracks[track].rate;
    return rate.num > 0 && rate.den > 0 ? av_clip64(SECOND * rate.den / rate.num, 1, 3600 * SECOND)
                                        : ASSUMED_PERIOD;
}

bool track_reorders(const demuxer *in, int track) {
    const AVCodecDescriptor *codec =
        ff.avcodec_descriptor_get(track_of(in, track)->codecpar->codec_id);
    return codec && codec->props & AV_CODEC_PROP_REORDER;
}

/* An MPEG program stream stamps only some of its frames, and AVI only the order of decoding. */
bool track_is_untimed(const demuxer *in, const AVPacket *first) {
    return in->is_bare || first->pts == AV_NOPTS_VALUE ||
           (word_is_among(in->file->iformat->name, "mpeg avi") &&
            track_reorders(in, first->stream_index));
}

AVCodecContext *track_open_decoder(demuxer *in, int track, int threads, bool frame_threads,
                                   const terrace_limits *limits, ffmpeg_log *log) {
    const AVCodecParameters *parameters = track_of(in, track)->codecpar;
    const AVCodec *codec = ff.avcodec_find_decoder(parameters->codec_id);
    AVCodecContext *decoder = codec ? ff.avcodec_alloc_context3(codec) : NULL;
    int status = codec ? AVERROR(ENOMEM) : AVERROR_DECODER_NOT_FOUND;
    if (decoder && (status = ff.avcodec_parameters_to_context(decoder, parameters)) >= 0) {
        decoder->opaque = log;
        decoder->max_pixels = max_pixels(limits);
        decoder->err_recognition = AV_EF_CRCCHECK;
        decoder->thread_count = av_clip(threads, 1, 16);
        decoder->thread_type = FF_THREAD_SLICE | (frame_threads ? FF_THREAD_FRAME : 0);
        status = ff.avcodec_open2(decoder, codec, NULL);
    }
    if (status >= 0)
        return decoder;
    ff.avcodec_free_context(&decoder);
    input_fail(in->input, "cannot decode track %s: %s", track_describe(in, track).text,
               ffmpeg_reason(log, status));
    return NULL;
}

#endif
