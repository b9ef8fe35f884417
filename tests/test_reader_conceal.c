/* A stream with losses as another command's input, with the lost frames concealed. */
#include "tools/io/format.h"
#include "tools/runtime/message.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

/* Frames of one pixel, whose sample is the frame's number and one. Those that are not listed are
 * lost. */
static void write_frames(int file, const int *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        terrace_settings settings;
        terrace_settings_defaults(&settings);
        settings.first_frame = numbers[i];
        terrace_stream_info info = {.format = {.width = 1, .height = 1}};
        uint8_t sample = (uint8_t)(numbers[i] + 1);
        terrace_frame frame = {.image = {.depth = &sample, .depth_stride = 1}};
        terrace_encoder *encoder;
        terrace_packet packet;
        assert_int_equal(terrace_encoder_create(&info, &settings, &encoder, NULL), TERRACE_OK);
        assert_int_equal(terrace_encode(encoder, &frame, &packet, NULL), TERRACE_OK);
        assert_int_equal(write(file, packet.data, packet.size), packet.size);
        terrace_encoder_destroy(encoder);
    }
}

static void lost_frames_repeat_the_last_good_one_up_to_a_limit(void **state) {
    (void)state;
    static const int numbers[] = {2, 3, 6, 5000}, samples[] = {0, 0, 3, 4, 4, 4, 7};
    int file = memfd_create("stream", 0);
    write_frames(file, numbers, sizeof numbers / sizeof *numbers);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    read_options options = {.conceal = true};
    frame_reader reader;
    io_image image = {0};
    cli_mute(true);
    assert_true(reader_open(&reader, path, &options));
    for (int n = 0; n < (int)(sizeof samples / sizeof *samples); n++) {
        assert_int_equal(reader_read(&reader, &image, false), READ_FRAME);
        assert_int_equal(image_sample(&image, 0), samples[n]);
        assert_int_equal(reader.concealed, samples[n] != n + 1);
    }
    assert_int_equal(reader_read(&reader, &image, false), READ_FAILED);
    reader_close(&reader);
    image_free(&image);
    close(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lost_frames_repeat_the_last_good_one_up_to_a_limit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
