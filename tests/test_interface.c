/* What programs built against an earlier or later header rely on. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "common/terrace.h"

/* A change to any of these needs a new soname. */
static void structs_keep_the_sizes_of_the_first_release(void **state) {
    (void)state;
    if (sizeof(size_t) != 8)
        skip();
    assert_int_equal(sizeof(terrace_error), 200);
    assert_int_equal(sizeof(terrace_format), 20);
    assert_int_equal(sizeof(terrace_stream_info), 360);
    assert_int_equal(sizeof(terrace_frame_tags), 408);
    assert_int_equal(sizeof(terrace_limits), 32);
    assert_int_equal(sizeof(terrace_image), 32);
    assert_int_equal(sizeof(terrace_segment_settings), 120);
    assert_int_equal(sizeof(terrace_settings), 384);
    assert_int_equal(sizeof(terrace_frame), 480);
    assert_int_equal(sizeof(terrace_packet), 88);
    assert_int_equal(sizeof(terrace_packet_info), 912);
}

static terrace_status encode_one(const terrace_stream_info *info, const terrace_settings *settings,
                                 const terrace_frame *frame, terrace_error *error) {
    terrace_encoder *encoder;
    terrace_packet packet;
    terrace_status status = terrace_encoder_create(info, settings, &encoder, error);
    if (!status)
        status = terrace_encode(encoder, frame, &packet, error);
    terrace_encoder_destroy(encoder);
    return status;
}

static void fields_from_a_later_header_are_refused(void **state) {
    (void)state;
    uint8_t depth = 1;
    terrace_stream_info info = {.format = {.width = 1, .height = 1}};
    terrace_frame frame = {.image = {.depth = &depth, .depth_stride = 1}};
    terrace_settings settings;
    terrace_settings_defaults(&settings);
#define LAST_WORD(object) &(object).reserved[sizeof(object).reserved / sizeof(uint64_t) - 1]
    uint64_t *last_words[] = {LAST_WORD(info),
                              LAST_WORD(settings),
                              LAST_WORD(settings.limits),
                              LAST_WORD(settings.segmentation),
                              LAST_WORD(frame),
                              LAST_WORD(frame.tags)};
    for (size_t i = 0; i < sizeof last_words / sizeof *last_words; i++) {
        terrace_error error;
        *last_words[i] = 1;
        assert_int_equal(encode_one(&info, &settings, &frame, &error), TERRACE_ERROR_ARGUMENT);
        assert_non_null(strstr(error.message, "reserved"));
        *last_words[i] = 0;
    }
    assert_int_equal(encode_one(&info, &settings, &frame, NULL), TERRACE_OK);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(structs_keep_the_sizes_of_the_first_release),
        cmocka_unit_test(fields_from_a_later_header_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
