/* A program of release 1.0's time, which calls every function of that header. Each struct that the
 * library fills is followed by bytes that it must leave alone. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/compatibility/1.0/terrace.h"

enum { WIDTH = 64, HEIGHT = 48, FRAMES = 3, GUARD = 0x5A };

#define CHECK(condition) check(condition, #condition)

static uint16_t depth[HEIGHT][WIDTH], decoded[HEIGHT][WIDTH], expected[HEIGHT][WIDTH];
static const terrace_stream_info STREAM = {
    .format = {.width = WIDTH, .height = HEIGHT, .type = TERRACE_U16},
    .camera = {.meaning = TERRACE_MEANING_LINEAR, .unit = 0.001},
    .fps_numerator = 30,
    .fps_denominator = 1};

static struct {
    terrace_settings settings;
    uint8_t after_settings;
    terrace_segment_settings segmentation;
    uint8_t after_segmentation;
    terrace_packet packet;
    uint8_t after_packet;
    terrace_packet_info info;
    uint8_t after_info;
    terrace_error error;
    uint8_t after_error;
} out;

static void check(bool holds, const char *condition) {
    if (holds)
        return;
    fprintf(stderr, "not true: %s\n", condition);
    exit(1);
}

static void draw(int number) {
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            depth[y][x] = (uint16_t)(x < y + number ? 1000 + x * y : 3000 - 5 * y);
}

static void send_frame(terrace_encoder *encoder, terrace_decoder *decoder, int number) {
    draw(number);
    terrace_frame frame = {.image = {.depth = depth, .depth_stride = sizeof *depth},
                           .tags = {.has_timestamp = true, .timestamp = number, .name = "frame"}};
    CHECK(!terrace_encode(encoder, &frame, &out.packet, &out.error));
    CHECK(!terrace_encoder_reconstruction(encoder, expected, sizeof *expected));
    const uint8_t *data = out.packet.data;
    size_t size = out.packet.size;
    CHECK(out.packet.valid_pixels == WIDTH * HEIGHT && (number || out.packet.key));
    CHECK(terrace_find_packet(data, size) == 0);
    CHECK(terrace_probe(data, size - 1, &out.info, &out.error) == TERRACE_ERROR_TRUNCATED);
    CHECK(!terrace_decode(decoder, data, size, &out.info, &out.error));
    CHECK(out.info.size == size && out.info.frame_number == (uint64_t)number);
    CHECK(out.info.tags.timestamp == number && !strcmp(out.info.tags.name, "frame"));
    CHECK(out.info.stream.camera.unit == STREAM.camera.unit && out.info.peak == out.packet.peak);
    CHECK(!terrace_decoder_frame(decoder, decoded, sizeof *decoded));
    CHECK(!memcmp(decoded, expected, sizeof decoded));
    for (int i = 0; out.settings.bitrate == 0 && i < WIDTH * HEIGHT; i++)
        CHECK(abs(decoded[i / WIDTH][i % WIDTH] - depth[i / WIDTH][i % WIDTH]) <=
              out.settings.max_error);
}

static void send_stream(double max_error, double bitrate) {
    terrace_settings_defaults(&out.settings);
    CHECK(!terrace_settings_use_color(&out.settings));
    out.settings.max_error = max_error;
    out.settings.bitrate = bitrate;
    terrace_encoder *encoder;
    terrace_decoder *decoder;
    CHECK(!terrace_encoder_create(&STREAM, &out.settings, &encoder, &out.error));
    CHECK(!terrace_decoder_create(NULL, &decoder, &out.error));
    terrace_decoder_set_threads(decoder, 2);
    CHECK(bitrate == 0 || !terrace_encoder_set_bitrate(encoder, 2 * bitrate));
    for (int number = 0; number < FRAMES; number++)
        send_frame(encoder, decoder, number);
    terrace_encoder_destroy(encoder);

    /* A program that transcodes passes on what it was given, with all that it does not know. */
    CHECK(!terrace_encoder_create(&out.info.stream, &out.settings, &encoder, &out.error));
    terrace_encoder_destroy(encoder);
    terrace_decoder_destroy(decoder);
}

int main(void) {
    memset(&out, GUARD, sizeof out);
    send_stream(0, 0);
    send_stream(2, 0);
    send_stream(0, 50);

    double peak;
    CHECK(!terrace_default_peak(&STREAM.format, depth, sizeof *depth, &peak) && peak > 2900);
    int regions;
    terrace_image image = {.depth = depth, .depth_stride = sizeof *depth};
    terrace_segment_defaults(&out.segmentation);
    CHECK(!terrace_segment(&out.segmentation, &STREAM, &image, *decoded, &regions, &out.error));
    CHECK(regions > 1 && *terrace_status_text(TERRACE_ERROR_DAMAGED));
    CHECK(out.after_settings == GUARD && out.after_segmentation == GUARD &&
          out.after_packet == GUARD && out.after_info == GUARD && out.after_error == GUARD);
    puts(terrace_version());
    return 0;
}
