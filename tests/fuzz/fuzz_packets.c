/* A good stream's packets, dropped, repeated, cut, damaged and mixed with junk as the input
 * directs. Playback must account for each number once, and give only right frames. */
#include "tools/io/playback.h"
#include "tools/runtime/message.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SIDE = 12, FRAMES = 16, KEYINT = 4 };
enum { WHOLE, CUT, FLIPPED, JUNK, ACTIONS };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static uint8_t frames[FRAMES][SIDE * SIDE];
static trc_buffer packets[FRAMES];

static void encode_frames(void) {
    terrace_settings settings;
    terrace_settings_defaults(&settings);
    settings.keyint = KEYINT;
    settings.effort = 1;
    terrace_encoder *encoder;
    if (terrace_encoder_create(&(terrace_stream_info){.format = {.width = SIDE, .height = SIDE}},
                               &settings, &encoder, NULL))
        abort();
    for (int n = 0; n < FRAMES; n++) {
        for (int i = 0; i < SIDE * SIDE; i++)
            frames[n][i] = (uint8_t)(n % 3 ? n + 1 : i * i * (n + 7));
        terrace_packet packet;
        if (terrace_encode(encoder,
                           &(terrace_frame){.image = {.depth = frames[n], .depth_stride = SIDE}},
                           &packet, NULL))
            abort();
        trc_buffer_append(&packets[n], packet.data, packet.size);
    }
    terrace_encoder_destroy(encoder);
}

static void build_stream(const uint8_t *data, size_t size, trc_buffer *stream) {
    for (size_t i = 0; i + 1 < size; i += 2) {
        const trc_buffer *packet = &packets[data[i] % FRAMES];
        size_t action = data[i] / FRAMES % ACTIONS, place = data[i + 1] % packet->size;
        if (action == JUNK)
            trc_buffer_put(stream, data[i + 1]);
        else
            trc_buffer_append(stream, packet->data, action == CUT ? place : packet->size);
        if (action == FLIPPED)
            stream->data[stream->size - 1 - place] ^= (uint8_t)(1 << data[i] / (FRAMES * ACTIONS));
    }
}

static void play(io_input *input, frame_range range) {
    playback player = {.packets.input = input, .range = range};
    io_image image = {0};
    int64_t next = range.first;
    for (play_result result; (result = playback_next(&player, &image)) > PLAY_END;) {
        if (player.run.first != next || player.run.count < 1 ||
            (result == PLAY_FRAME &&
             memcmp(image.data, frames[player.info.frame_number], sizeof *frames) != 0))
            abort();
        next += player.run.count;
    }
    if (range.end && next > range.end)
        abort();
    playback_close(&player);
    image_free(&image);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 2)
        return 0;
    if (!packets[0].size)
        encode_frames();
    trc_buffer stream = {0};
    build_stream(data + 2, size - 2, &stream);
    char path[32];
    int file = memfd_create("packets", 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    io_input input;
    cli_mute(true);
    if (write(file, stream.data, stream.size) != (ssize_t)stream.size || !input_open(&input, path))
        abort();
    play(&input, (frame_range){data[0], data[1] ? data[0] + data[1] : 0});
    input_close(&input);
    close(file);
    trc_buffer_free(&stream);
    return 0;
}
