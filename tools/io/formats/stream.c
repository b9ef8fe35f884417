/* A terrace stream as an input of frames, for comparing, rendering or coding again. */
#include "tools/io/playback.h"
#include "tools/io/stream_views.h"
#include "tools/runtime/message.h"
#include "tools/runtime/progress.h"

#include <math.h>
#include <string.h>

/* Half a minute of video. Without a limit, one small packet could ask for endless output. */
enum { MAX_CONCEALED = 1000 };

typedef struct {
    playback player;

    /* Used only when concealing. */
    io_image good;     /* the latest frame that decoded */
    bool good_waiting; /* it comes after the owed frames, which have none before them to repeat */
    int64_t owed;      /* lost frames that are yet to be given */
    int64_t good_number;
    int64_t gap;                                  /* frames lost since the last good one */
    terrace_packet_info later[TERRACE_MAX_VIEWS]; /* of each later view's latest good frame */
} stream_state;

static bool recognise(const uint8_t *magic) {
    return terrace_find_packet(magic, MAGIC_SIZE) == 0;
}

static read_result result_of(play_result result) {
    return result == PLAY_FRAME ? READ_FRAME : result == PLAY_END ? READ_END : READ_FAILED;
}

static void describe_frame(frame_reader *reader, const terrace_packet_info *info) {
    reader->info = info->stream;
    reader->peak = info->peak;
    reader->tags = info->tags;
    reader->dropped = info->dropped;
    metadata_copy(&reader->metadata, (byte_span){info->metadata, info->metadata_size});
}

/* Lost frames count too, so that each frame has the number that `decode` gives it. Before the first
 * key frame their size is not known. */
static read_result skip_frame(frame_reader *reader, playback *player, io_image *image) {
    read_result result = result_of(playback_skip(player));
    if (result != READ_FRAME)
        return result;
    describe_frame(reader, &player->info);
    const terrace_format *format = &player->info.stream.format;
    return frame_if(reader_shape(reader, image, format->width ? format->width : 1,
                                 format->height ? format->height : 1, 1, format->type, true));
}

/* Plays on until there is a frame to give, or to repeat for a lost one. */
static read_result play_on(frame_reader *reader, stream_state *state) {
    for (;;) {
        play_result result = playback_next(&state->player, &state->good);
        if (result != PLAY_LOST) {
            state->good_waiting = result == PLAY_FRAME;
            state->good_number =
                result == PLAY_FRAME ? state->player.run.first : state->good_number;
            state->gap = 0;
            if (result == PLAY_END && state->owed)
                return frame_if(input_fail(&reader->input, "no frame could be decoded"));
            return result_of(result);
        }
        state->owed += state->player.run.count;
        state->gap += state->player.run.count;
        if (state->gap > MAX_CONCEALED)
            return frame_if(input_fail(&reader->input,
                                       "over %d frames in a row are lost, too many to conceal",
                                       MAX_CONCEALED));
        if (state->good.data)
            return READ_FRAME;
    }
}

/* A repeated frame keeps its pose, which belongs to its samples. */
static void describe_repeat(frame_reader *reader, terrace_packet_info info) {
    info.tags = (terrace_frame_tags){.has_pose = info.tags.has_pose, .pose = info.tags.pose};
    info.dropped = false;
    info.metadata_size = 0;
    describe_frame(reader, &info);
}

/* Before the first good frame there is nothing to repeat, so lost ones are zeros. */
static read_result read_concealing(frame_reader *reader, stream_state *state, io_image *image) {
    read_result result = state->owed || state->good_waiting ? READ_FRAME : play_on(reader, state);
    if (result != READ_FRAME)
        return result;
    if (!image_copy(image, &state->good))
        return READ_FAILED;
    reader->concealed = state->owed > 0;
    if (reader->concealed) {
        state->owed--;
        describe_repeat(reader, state->player.info);
        if (state->good_waiting)
            memset(image->data, 0, image_bytes(image));
    } else {
        state->good_waiting = false;
        describe_frame(reader, &state->player.info);
    }
    return READ_FRAME;
}

/* A lost frame's colour is looked for where the frame rate puts it. */
static int64_t time_since_good(const frame_reader *reader, const stream_state *state) {
    const terrace_stream_info *info = &reader->info;
    double period = info->fps_numerator ? (double)info->fps_denominator / info->fps_numerator : 0;
    return llround(1e9 * fmin(period, 1) * (double)(reader->frames_read - state->good_number));
}

static read_result play_stream(frame_reader *reader, io_image *image, bool skip) {
    stream_state *state = reader->state;
    playback *player = &state->player;
    player->packets.input = &reader->input;
    player->packets.limits = reader->options->limits;
    player->packets.view = reader->options->view;
    player->packets.shares_pipe = true;
    player->threads = reader->options->threads;
    if (reader->options->conceal && (!skip || state->owed || state->good_waiting))
        return read_concealing(reader, state, image);
    if (skip)
        return skip_frame(reader, player, image);
    play_result result = playback_next(player, image);
    if (player->damaged)
        return frame_if(input_fail(
            &reader->input, "is damaged at frame %lld; 'terrace decode' gives its good frames",
            (long long)reader->frames_read));
    if (result == PLAY_FRAME)
        describe_frame(reader, &player->info);
    return result_of(result);
}

static read_result read_stream(frame_reader *reader, io_image *image, bool skip) {
    const stream_state *state = reader->state;
    read_result result = play_stream(reader, image, skip);
    reader->position = state->player.position;
    if (result == READ_FRAME && reader->concealed)
        reader->position.time += time_since_good(reader, state);
    return result;
}

int stream_view_count(const frame_reader *reader) {
    const stream_state *state = reader->state;
    return reader->format == &stream_format ? state->player.info.view_count : 1;
}

bool stream_read_view(const frame_reader *first, int view, frame_reader *own, io_image *image,
                      bool *is_absent) {
    stream_state *state = first->state;
    int count = stream_view_count(first), place = view - first->options->view.number - 1;
    if (place >= state->player.later.count)
        return cli_fail("%s: view %d cannot be read; the frame has %d view%s, counted from 0",
                        first->input.name, view, count, plural(count));
    const struct later_view *later = &state->player.later.views[place];
    terrace_packet_info *good = &state->later[place];
    if (!later->item.status)
        *good = later->item.info;
    *is_absent = !good->size;
    own->input.name = first->input.name;
    own->position = first->position;
    own->position.view = view;
    own->frames_read = first->frames_read;
    own->concealed = first->concealed || later->item.status;
    if (own->concealed)
        describe_repeat(own, *is_absent ? state->player.info : *good);
    else
        describe_frame(own, good);
    if (!image_copy(image, *is_absent ? &state->good : &later->image))
        return false;
    if (state->good_waiting)
        memset(image->data, 0, image_bytes(image));
    return true;
}

static void close_stream(frame_reader *reader) {
    stream_state *state = reader->state;
    playback_close(&state->player);
    image_free(&state->good);
}

const file_format stream_format = {.name = "terrace",
                                   .extensions = "trc",
                                   .recognise = recognise,
                                   .state_size = sizeof(stream_state),
                                   .read = read_stream,
                                   .close = close_stream};
