/* Which of a container's tracks is the depth, and which a view's colour. */
#include "tools/io/container/demuxer.h"

#ifdef WITH_FFMPEG
#include "tools/io/file_list.h"
#include "tools/io/names.h"

/* ---- What a track is ---- */

bool track_is_terrace(const demuxer *in, int track) {
    return in->is_matroska && track < in->track_count &&
           track_of(in, track)->codecpar->codec_tag == TERRACE_FOURCC;
}

bool track_is_video(const demuxer *in, int track) {
    return in->tracks[track].type == AVMEDIA_TYPE_VIDEO && !track_is_terrace(in, track) &&
           !(track_of(in, track)->disposition & AV_DISPOSITION_ATTACHED_PIC);
}

const char *track_tag(const demuxer *in, int track, const char *name) {
    const AVDictionaryEntry *tag = ff.av_dict_get(track_of(in, track)->metadata, name, NULL, 0);
    return tag ? tag->value : "";
}

static const AVPixFmtDescriptor *pixels_of(const demuxer *in, int track) {
    return track_is_video(in, track) ? ff.av_pix_fmt_desc_get(track_of(in, track)->codecpar->format)
                                     : NULL;
}

static bool is_gray(const demuxer *in, int track) {
    const AVPixFmtDescriptor *pixels = pixels_of(in, track);
    return pixels && pixels->nb_components == 1 && !(pixels->flags & AV_PIX_FMT_FLAG_PAL);
}

static name_hint title_hint(const demuxer *in, int track) {
    return hint_of_name(track_tag(in, track, "title"));
}

static bool is_titled_depth(const demuxer *in, int track) {
    return track_is_video(in, track) && title_hint(in, track) == SAYS_DEPTH;
}

/* Grey that is called colour or infrared, or is tagged as colour, is not taken for depth. */
static bool may_be_depth(const demuxer *in, int track) {
    return is_gray(in, track) && title_hint(in, track) == SAYS_NOTHING &&
           !*track_tag(in, track, COLOR_TAG);
}

static bool may_be_color(const demuxer *in, int track) {
    name_hint hint = title_hint(in, track);
    return track_is_video(in, track) &&
           (hint == SAYS_COLOR || (hint == SAYS_NOTHING && !is_gray(in, track)));
}

static bool is_tagged_color(const demuxer *in, int track) {
    return track_is_video(in, track) && *track_tag(in, track, COLOR_TAG);
}

/* ---- Listing ---- */

track_text track_describe(const demuxer *in, int track) {
    const AVCodecParameters *codec = track_of(in, track)->codecpar;
    const track_facts *facts = &in->tracks[track];
    const AVPixFmtDescriptor *pixels = pixels_of(in, track);
    const char *type = ff.av_get_media_type_string(facts->type);
    const char *file = track_tag(in, track, "filename");
    const char *title = *file ? file : track_tag(in, track, "title");
    const char *name = *file                         ? "file"
                       : track_is_terrace(in, track) ? "terrace"
                       : codec->codec_id             ? ff.avcodec_get_name(codec->codec_id)
                       : *facts->codec_id            ? facts->codec_id
                                                     : "unknown";
    char shape[64];
    if (facts->type == AVMEDIA_TYPE_VIDEO && !*file)
        snprintf(shape, sizeof shape, "%dx%d%s%s", codec->width, codec->height, pixels ? " " : "",
                 pixels ? pixels->name : "");
    else
        snprintf(shape, sizeof shape, "%s", *file ? "attached" : type ? type : "data");
    track_text result;
    snprintf(result.text, sizeof result.text, "%d: %.24s %s%s%.48s%s", track, name, shape,
             *title ? " '" : "", title, *title ? "'" : "");
    for (char *c = result.text; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 127)
            *c = '?';
    return result;
}

bool demuxer_fail_listing(demuxer *in, const char *sentence) {
    char list[1800] = "";
    size_t length = 0;
    for (int i = 0; i < in->track_count && length < sizeof list; i++)
        length += (size_t)snprintf(list + length, sizeof list - length, "\n  %s",
                                   track_describe(in, i).text);
    return input_fail(in->input, "%s%s%s", sentence, length ? ". Its tracks:" : "", list);
}

/* ---- Choosing ---- */

typedef bool track_test(const demuxer *in, int track);

static int count_tracks(const demuxer *in, track_test *test) {
    int count = 0;
    for (int i = 0; i < in->track_count; i++)
        count += test(in, i);
    return count;
}

static int nth_track(const demuxer *in, track_test *test, int n) {
    for (int i = 0; i < in->track_count; i++)
        if (test(in, i) && !n--)
            return i;
    return -1;
}

static int only_track(const demuxer *in, track_test *test) {
    return count_tracks(in, test) == 1 ? nth_track(in, test, 0) : -1;
}

static int given_track(demuxer *in, int track, const char *option) {
    if (track < in->track_count && track_is_video(in, track))
        return track;
    char sentence[80];
    snprintf(sentence, sizeof sentence, "%s %d names no video track that can be used", option,
             track);
    demuxer_fail_listing(in, sentence);
    return -1;
}

int choose_depth_track(demuxer *in, track_choice choice) {
    if (choice.given)
        return given_track(in, choice.number, "--track");
    int track = only_track(in, count_tracks(in, is_titled_depth) ? is_titled_depth
                               : count_tracks(in, may_be_depth)  ? may_be_depth
                                                                 : track_is_video);
    if (track < 0)
        demuxer_fail_listing(in, count_tracks(in, track_is_video)
                                     ? "does not show which track is the depth; give --track N"
                                     : "has no video track");
    return track;
}

/* Where a remuxer has dropped the tags, the colour tracks are in the order of the views. */
int find_color_track(const demuxer *in, int view) {
    char number[12];
    snprintf(number, sizeof number, "%d", view);
    for (int i = 0; i < in->track_count; i++)
        if (track_is_video(in, i) && word_is_among(number, track_tag(in, i, COLOR_TAG)))
            return i;
    int views = count_tracks(in, track_is_terrace);
    if (views && count_tracks(in, is_tagged_color))
        return -1;
    if (views)
        return count_tracks(in, may_be_color) == views ? nth_track(in, may_be_color, view) : -1;
    return only_track(in, may_be_color);
}

int choose_color_track(demuxer *in, const view_choice *view) {
    if (view->color_track.given)
        return given_track(in, view->color_track.number, "--color-track");
    int track = find_color_track(in, view->number);
    if (track < 0 && !count_tracks(in, track_is_terrace))
        track = only_track(in, track_is_video);
    char sentence[120];
    snprintf(sentence, sizeof sentence,
             "does not show which track is the colour of view %d; give --color-track N",
             view->number);
    if (track < 0)
        demuxer_fail_listing(in, count_tracks(in, track_is_video) ? sentence : "has no colour");
    return track;
}

/* ---- Summaries ---- */

static bool holds_stream(const demuxer *in, track_choice choice) {
    return choice.given && !choice.unless_stream ? track_is_terrace(in, choice.number)
                                                 : count_tracks(in, track_is_terrace);
}

bool container_holds_stream(io_input *input, track_choice track, bool *holds) {
    demuxer in = {0};
    bool done = demuxer_open(&in, input);
    *holds = done && holds_stream(&in, track);
    demuxer_close(&in);
    return done;
}

static bool has_alike_color(const demuxer *in, int view) {
    int track = find_color_track(in, view);
    for (int i = 0; track >= 0 && i < in->track_count; i++) {
        const AVCodecParameters *color = track_of(in, track)->codecpar,
                                *other = track_of(in, i)->codecpar;
        if ((track_is_terrace(in, i) || is_gray(in, i)) && i != track &&
            same_aspect(color->width, color->height, other->width, other->height))
            return true;
    }
    return false;
}

static bool has_color(const demuxer *in, const view_choice *view, bool alike) {
    if (view->color_track.given)
        return true;
    if (count_tracks(in, track_is_video) + count_tracks(in, track_is_terrace) < 2)
        return false;
    return alike ? has_alike_color(in, view->number)
                 : count_tracks(in, may_be_color) || count_tracks(in, is_tagged_color);
}

bool container_has_color(const char *path, const view_choice *view, bool alike) {
    io_input input;
    demuxer in = {0};
    if (!input_open(&input, path))
        return false;
    bool found = demuxer_open(&in, &input) && demuxer_study(&in, &(terrace_limits){0}) &&
                 has_color(&in, view, alike);
    demuxer_close(&in);
    input_close(&input);
    return found;
}

#endif
