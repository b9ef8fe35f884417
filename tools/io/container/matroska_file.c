/* libavformat's Matroska muxer over one of our outputs. */
#include "tools/io/container/muxer.h"

#ifdef WITH_FFMPEG
#include "tools/runtime/message.h"

/* ---- The bytes ---- */

/* The header is gathered in memory, where codecs' names can be changed before it goes out. */
static bool write_to_header(matroska_file *out, const uint8_t *data, size_t size) {
    trc_buffer *header = &out->header;
    size_t offset = (size_t)out->offset, end = offset + size;
    if (end > header->size && !trc_buffer_reserve(header, end - header->size))
        return cli_out_of_memory();
    if (offset > header->size)
        memset(header->data + header->size, 0, offset - header->size);
    memcpy(header->data + offset, data, size);
    header->size = FFMAX(header->size, end);
    return true;
}

static int write_bytes(void *context, written_byte *data, int size) {
    matroska_file *out = context;
    bool done = out->header_written ? output_write(out->output, data, (size_t)size)
                                    : write_to_header(out, data, (size_t)size);
    out->offset += size;
    return done ? size : AVERROR(EIO);
}

static bool move_to(matroska_file *out, int64_t offset) {
    out->offset = offset;
    return !out->header_written ||
           (output_flush(out->output) && !fseeko(out->output->file, offset, SEEK_SET));
}

static int64_t seek_bytes(void *context, int64_t offset, int whence) {
    return whence == SEEK_SET && move_to(context, offset) ? offset : AVERROR(EIO);
}

static bool check(matroska_file *out, int status) {
    return status >= 0 ||
           (!out->output->failed && cli_fail("%s: cannot write Matroska: %s", out->output->name,
                                             ffmpeg_reason(&out->log, status)));
}

/* ---- The file ---- */

bool matroska_can_write(const char *name) {
    return ffmpeg_load(name);
}

bool matroska_file_open(matroska_file *out, io_output *output) {
    out->output = output;
    if (!ffmpeg_load(output->name) ||
        !check(out, ff.avformat_alloc_output_context2(&out->file, NULL, "matroska", NULL)))
        return false;
    out->file->pb = out->io =
        ffmpeg_io_open(out, NULL, write_bytes, output->part_path ? seek_bytes : NULL);
    out->file->opaque = &out->log;
    out->file->flags |= AVFMT_FLAG_BITEXACT; /* no date or random identifier */
    out->file->avoid_negative_ts = 0;
    out->file->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;
    return out->io || cli_out_of_memory();
}

void matroska_file_close(matroska_file *out) {
    if (out->file)
        ff.avformat_free_context(out->file);
    ffmpeg_io_close(&out->io);
    trc_buffer_free(&out->header);
}

/* Setting up the muxer clears most tags of raw video, which are all that says what it is. */
static int write_header(AVFormatContext *file) {
    uint32_t tags[MAX_TRACKS] = {0};
    for (unsigned i = 0; i < file->nb_streams; i++)
        tags[i] = file->streams[i]->codecpar->codec_tag;
    AVDictionary *options = NULL;
    /* Checksums would not survive the change of names, and terrace packets have their own. */
    ff.av_dict_set(&options, "write_crc32", "0", 0);
    ff.av_dict_set(&options, "allow_raw_vfw", "1", 0);
    int status = ff.avformat_init_output(file, &options);
    ff.av_dict_free(&options);
    for (unsigned i = 0; i < file->nb_streams; i++)
        if (file->streams[i]->codecpar->codec_id == AV_CODEC_ID_RAWVIDEO)
            file->streams[i]->codecpar->codec_tag = tags[i];
    return status < 0 ? status : ff.avformat_write_header(file, NULL);
}

bool matroska_file_start(matroska_file *out, const char *const *codec_ids) {
    int status = write_header(out->file);
    ff.avio_flush(out->io);
    if (!check(out, status < 0 ? status : out->io->error))
        return false;
    out->log.has_error = false;
    out->codecs = matroska_scan(metadata_of(&out->header));
    for (int i = 0; i < out->codecs.track_count; i++) {
        byte_span *name = &out->codecs.codec_ids[i];
        if (codec_ids[i]) /* an EBML string may be padded with zeros */
            strncpy((char *)out->header.data + (name->data - out->header.data), codec_ids[i],
                    name->size);
        else
            name->size = 0;
    }
    out->header_written = true;
    return output_write(out->output, out->header.data, out->header.size);
}

bool matroska_file_write(matroska_file *out, AVPacket *packet) {
    if (packet) {
        AVRational unit = out->file->streams[packet->stream_index]->time_base;
        packet->pts = ff.av_rescale_q(packet->pts, NANOSECONDS, unit);
        packet->dts = ff.av_rescale_q(packet->dts, NANOSECONDS, unit);
        packet->duration = ff.av_rescale_q(FFMAX(packet->duration, 0), NANOSECONDS, unit);
    }
    int status = ff.av_write_frame(out->file, packet);
    if (!packet)
        ff.avio_flush(out->io);
    return check(out, status < 0 ? status : out->io->error);
}

/* In a file, the muxer writes its list of tracks a second time. */
bool matroska_file_end(matroska_file *out) {
    if (!check(out, ff.av_write_trailer(out->file)))
        return false;
    for (int i = 0; out->output->part_path && i < out->codecs.track_count; i++) {
        byte_span name = out->codecs.codec_ids[i];
        if (name.size &&
            !(check(out, move_to(out, name.data - out->header.data) ? 0 : AVERROR(EIO)) &&
              output_write(out->output, name.data, name.size)))
            return false;
    }
    return true;
}

#endif
