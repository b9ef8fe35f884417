/* A terrace stream as an input of frames, for comparing, rendering or coding again. */
#include "tools/io/playback.h"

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

static read_result read_stream(frame_reader *reader, io_image *image, bool skip) {
    playback *player = reader->state;
    player->packets.input = &reader->input;
    player->packets.limits = reader->options->limits;
    player->threads = reader->options->threads;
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

static void close_stream(frame_reader *reader) {
    playback_close(reader->state);
}

const file_format stream_format = {.name = "terrace",
                                   .extensions = "trc",
                                   .recognise = recognise,
                                   .state_size = sizeof(playback),
                                   .read = read_stream,
                                   .close = close_stream};
