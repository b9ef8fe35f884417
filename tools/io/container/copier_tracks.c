/* What a container's header says, copied into that of a Matroska file. */
#include "tools/io/container/copier.h"

#ifdef WITH_FFMPEG
#include "tools/io/names.h"
#include "tools/runtime/message.h"

/* libavformat writes no codec that it does not know, such as an Azure Kinect's S_K4A/IMU. So the
 * track is written as text, and the muxer lays the true name over this one. */
static const char TEXT_CODEC_ID[] = "S_TEXT/UTF8";

static bool copy_tags(AVDictionary **to, const AVDictionary *from) {
    static const char stale[] =
        "ENCODER DURATION BPS NUMBER_OF_FRAMES NUMBER_OF_BYTES _STATISTICS_WRITING_APP "
        "_STATISTICS_WRITING_DATE_UTC _STATISTICS_TAGS handler_name vendor_id " COLOR_TAG;
    for (const AVDictionaryEntry *tag = NULL;
         (tag = ff.av_dict_get(from, "", tag, AV_DICT_IGNORE_SUFFIX));)
        if (!word_is_among(tag->key, stale) &&
            ff.av_dict_set(to, tag->key, tag->value, AV_DICT_DONT_OVERWRITE) < 0)
            return cli_out_of_memory();
    return true;
}

bool copy_track_tags(AVStream *to, const AVStream *from) {
    return copy_tags(&to->metadata, from->metadata);
}

static bool is_attachment(const demuxer *in, int track) {
    return in->tracks[track].type == AVMEDIA_TYPE_ATTACHMENT ||
           track_of(in, track)->disposition & AV_DISPOSITION_ATTACHED_PIC;
}

static bool is_unknown_subtitle(const demuxer *in, int track) {
    return in->tracks[track].type == AVMEDIA_TYPE_SUBTITLE &&
           !track_of(in, track)->codecpar->codec_id && in->is_matroska;
}

const char *copier_codec_id(const track_copier *copier, int track) {
    const char *name = copier->in.tracks[track].codec_id;
    return copier->tracks[track].copy && is_unknown_subtitle(&copier->in, track) && *name &&
                   strlen(name) < sizeof TEXT_CODEC_ID
               ? name
               : NULL;
}

static bool can_copy(const demuxer *in, int track, const AVFormatContext *out) {
    const AVCodecParameters *codec = track_of(in, track)->codecpar;
    if (in->is_matroska)
        return codec->codec_id || is_unknown_subtitle(in, track) ||
               (in->tracks[track].type == AVMEDIA_TYPE_VIDEO && codec->codec_tag);
    if (codec->codec_id == AV_CODEC_ID_RAWVIDEO)
        return codec->codec_tag;
    /* Matroska holds a codec of its own list, or any video that AVI has a tag for. */
    const struct AVCodecTag *const avi_tags[] = {ff.avformat_get_riff_video_tags(), NULL};
    return ff.avformat_query_codec(out->oformat, codec->codec_id, FF_COMPLIANCE_NORMAL) > 0 ||
           (codec->codec_id && ff.av_codec_get_tag(avi_tags, codec->codec_id));
}

static bool tag_as_color(AVStream *copy, uint32_t views) {
    char list[3 * TERRACE_MAX_VIEWS + 1] = "";
    for (int view = 0, length = 0; view < TERRACE_MAX_VIEWS; view++)
        if (views >> view & 1)
            length += sprintf(list + length, length ? " %d" : "%d", view);
    return !views || ff.av_dict_set(&copy->metadata, COLOR_TAG, list, 0) >= 0 ||
           cli_out_of_memory();
}

static bool keep_unknown_subtitle(track_copier *copier, int track) {
    AVStream *copy = copier->tracks[track].copy;
    const char *name = copier->in.tracks[track].codec_id;
    copy->codecpar->codec_id = AV_CODEC_ID_TEXT;
    if (copier_codec_id(copier, track))
        return true;
    cli_warn("%s: track %s is kept as %s, with its own codec in the tag ORIGINAL_CODEC_ID",
             copier->input.name, track_describe(&copier->in, track).text, TEXT_CODEC_ID);
    return ff.av_dict_set(&copy->metadata, "ORIGINAL_CODEC_ID", name, 0) >= 0 ||
           cli_out_of_memory();
}

static bool add_track(track_copier *copier, int track, AVFormatContext *out) {
    demuxer *in = &copier->in;
    const AVStream *from = track_of(in, track);
    AVStream *copy = copier->tracks[track].copy = ff.avformat_new_stream(out, NULL);
    if (!copy || ff.avcodec_parameters_copy(copy->codecpar, from->codecpar) < 0)
        return cli_out_of_memory();
    AVCodecParameters *codec = copy->codecpar;
    if (codec->codec_id && codec->codec_id != AV_CODEC_ID_RAWVIDEO && !in->is_matroska)
        codec->codec_tag = 0; /* which was the other container's */
    /* Raw samples would get another of Matroska's two forms, which their recorder does not read. */
    if (codec->codec_id == AV_CODEC_ID_RAWVIDEO && codec->codec_tag &&
        !strcmp(in->tracks[track].codec_id, "V_MS/VFW/FOURCC"))
        codec->codec_id = AV_CODEC_ID_NONE;
    copy->avg_frame_rate = in->tracks[track].rate;
    copy->sample_aspect_ratio = from->sample_aspect_ratio;
    copy->disposition = from->disposition;
    uint32_t views = copier->tracks[track].color_views;
    if (codec->codec_type == AVMEDIA_TYPE_VIDEO) /* a player is to show the first view's colour */
        copy->disposition = views & 1 ? AV_DISPOSITION_DEFAULT : 0;
    demuxer_want(in, track);
    return copy_track_tags(copy, from) && tag_as_color(copy, views) &&
           (!is_unknown_subtitle(in, track) || keep_unknown_subtitle(copier, track));
}

bool copier_add_tracks(track_copier *copier, AVFormatContext *out) {
    const demuxer *in = &copier->in;
    for (int i = 0; i < in->track_count; i++) {
        const copied_track *track = &copier->tracks[i];
        if (!track->color_views && (!copier->copies_all || track->is_depth ||
                                    track_is_terrace(in, i) || is_attachment(in, i)))
            continue;
        if (can_copy(in, i, out)) {
            if (!add_track(copier, i, out))
                return false;
        } else if (track->color_views) {
            return cli_fail("%s: Matroska cannot hold track %s; code the colour as H.264, FFV1 or "
                            "the like, or write a .trc file",
                            copier->input.name, track_describe(in, i).text);
        } else {
            cli_warn("%s: track %s cannot be copied, and is left out", copier->input.name,
                     track_describe(in, i).text);
        }
    }
    return true;
}

/* libavformat gives an attached picture as a video track of one packet. */
static bool add_attachment(const AVStream *from, AVFormatContext *out) {
    bool is_picture = from->disposition & AV_DISPOSITION_ATTACHED_PIC;
    const uint8_t *data = is_picture ? from->attached_pic.data : from->codecpar->extradata;
    int size = is_picture ? from->attached_pic.size : from->codecpar->extradata_size;
    AVStream *copy = ff.avformat_new_stream(out, NULL);
    if (!copy ||
        !(copy->codecpar->extradata = ff.av_mallocz((size_t)size + AV_INPUT_BUFFER_PADDING_SIZE)))
        return cli_out_of_memory();
    copy->codecpar->codec_type = AVMEDIA_TYPE_ATTACHMENT;
    copy->codecpar->extradata_size = size;
    if (size)
        memcpy(copy->codecpar->extradata, data, (size_t)size);
    return copy_track_tags(copy, from);
}

static bool add_chapter(const AVChapter *from, int64_t shift, AVFormatContext *out) {
    AVChapter *copy = ff.av_mallocz(sizeof *copy);
    if (!copy || ff.av_dynarray_add_nofree(&out->chapters, (int *)&out->nb_chapters, copy) < 0) {
        ff.av_free(copy);
        return cli_out_of_memory();
    }
    int64_t start = clamp_time(ff.av_rescale_q(from->start, from->time_base, NANOSECONDS)),
            end = clamp_time(ff.av_rescale_q(from->end, from->time_base, NANOSECONDS));
    start = FFMAX(start + shift, 0);
    *copy = (AVChapter){out->nb_chapters, NANOSECONDS, start, FFMAX(end + shift, start), NULL};
    return copy_tags(&copy->metadata, from->metadata);
}

bool copier_add_extras(track_copier *copier, AVFormatContext *out) {
    const demuxer *in = &copier->in;
    if (!copier->copies_all)
        return true;
    for (int i = 0; in->is_matroska && i < in->track_count; i++)
        if (is_attachment(in, i) && !add_attachment(track_of(in, i), out))
            return false;
    for (unsigned i = 0; i < in->file->nb_chapters; i++)
        if (!add_chapter(in->file->chapters[i], copier->shift, out))
            return false;
    return copy_tags(&out->metadata, in->file->metadata);
}

#endif
