/* Packet headers, and what the library makes of bytes and settings that it should refuse. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "common/bitstream/header.h"
#include "tests/support/clip.h"

static void fields_return_exactly(void **state) {
    (void)state;
    static const double reals[] = {0,       -0.0,    1,        0.00025,      -42.5, 1e22,
                                   1.0 / 3, DBL_MAX, INFINITY, DBL_TRUE_MIN, 1e-23, 517.306408};
    static const int64_t integers[] = {
        0, 1, -1, INT64_MIN, INT64_MAX, -1000000000000000000, 1305031102175304000};
    uint8_t bytes[256] = {0};
    trc_bits passes[] = {{.out = bytes, .size = sizeof bytes}, {.in = bytes, .size = sizeof bytes}};
    for (trc_bits *bits = passes; bits < passes + 2; bits++) {
        for (size_t i = 0; i < sizeof reals / sizeof *reals; i++) {
            double real = trc_bits_double(bits, bits->out ? reals[i] : 0);
            assert_memory_equal(&real, &reals[i], sizeof real);
        }
        for (size_t i = 0; i < sizeof integers / sizeof *integers; i++)
            assert_int_equal(trc_bits_round_number(bits, bits->out ? integers[i] : 0), integers[i]);
        assert_false(bits->failed);
    }
}

static void plain_headers_are_tiny(void **state) {
    (void)state;
    trc_packet packet = {.key = true, .peak = 255, .stream.format = {.width = 1024, .height = 768}};
    packet.sections[TRC_SECTION_REGIONS].size = 800;
    packet.sections[TRC_SECTION_SAMPLES].size = 700;
    assert_in_range(trc_packet_size(&packet) - 1500, 1, 14);
    packet.stream.camera = (terrace_camera){true, 525, 525, 319.5, 239.5, .unit = 0.001};
    assert_in_range(trc_packet_size(&packet) - 1500, 1, 30);
}

static void metadata_returns_exactly(void **state) {
    (void)state;
    clip source = clip_blank((terrace_format){5, 3, TERRACE_U16, 4095, TERRACE_HOLES_NONE}, 1);
    terrace_pose pose = {{M_PI, 1e-300, -0.0, M_E, 1.0 / 7, 1e300, M_LN2, M_SQRT2, -M_PI},
                         {0.1 + 0.2, -M_E, M_LN10}};
    terrace_camera *camera = &source.info.camera;
    for (int known = 0; known < 2; known++) {
        memset(camera, 0, sizeof *camera);
        camera->has_intrinsics = true;
        camera->fx = 517.306408, camera->fy = M_PI * 100, camera->cx = 318.64304,
        camera->skew = -2.5;
        if (known) {
            camera->meaning = TERRACE_MEANING_LINEAR;
            camera->unit = 0.00025, camera->znear = -42, camera->zfar = INFINITY;
            camera->world_z = camera->has_pose = true;
            camera->pose = pose;
        }
        source.info.fps_numerator = 30000, source.info.fps_denominator = 1001;
        terrace_frame frame = clip_frame(&source, 0);
        frame.tags = (terrace_frame_tags){
            .has_timestamp = true, .timestamp = INT64_MIN + 1, .has_pose = true, .pose = pose};
        memset(frame.tags.name, 0xE9, TERRACE_MAX_NAME);
        terrace_settings settings = trip_settings(&source);
        terrace_encoder *encoder;
        terrace_packet packet;
        terrace_packet_info info;
        assert_false(terrace_encoder_create(&source.info, &settings, &encoder, NULL));
        assert_false(terrace_encode(encoder, &frame, &packet, NULL));
        assert_false(terrace_probe(packet.data, packet.size, &info, NULL));
        assert_memory_equal(&info.stream.format, &source.info.format, sizeof(terrace_format));
        assert_memory_equal(&info.stream.camera, camera, sizeof *camera);
        assert_int_equal(info.stream.fps_denominator, 1001);
        assert_int_equal(info.tags.timestamp, INT64_MIN + 1);
        assert_memory_equal(&info.tags.pose, &pose, sizeof pose);
        assert_string_equal(info.tags.name, frame.tags.name);
        terrace_encoder_destroy(encoder);
    }
    clip_free(&source);
}

static trip small_stream(void) {
    clip source = clip_of_scene((scene_settings){.seed = 1, .width = 40, .height = 30}, 1);
    terrace_settings settings = trip_settings(&source);
    trip result = trip_run(&source, &settings);
    clip_free(&source);
    return result;
}

static terrace_status decode_alone(const uint8_t *data, size_t size, terrace_error *error) {
    terrace_decoder *decoder;
    terrace_packet_info info;
    assert_false(terrace_decoder_create(NULL, &decoder, NULL));
    terrace_status status = terrace_decode(decoder, data, size, &info, error);
    if (status)
        assert_int_equal(terrace_decoder_frame(decoder, &info, 0), TERRACE_ERROR_MISSING_REFERENCE);
    terrace_decoder_destroy(decoder);
    return status;
}

static void what_is_not_a_whole_packet_is_refused(void **state) {
    (void)state;
    static const uint8_t jpeg[] = {0xFF, 0xD8, 0xFF, 0xE0, 0, 16, 'J', 'F', 'I', 'F'};
    assert_int_equal(decode_alone(NULL, 0, NULL), TERRACE_ERROR_TRUNCATED);
    assert_int_equal(decode_alone(jpeg, sizeof jpeg, NULL), TERRACE_ERROR_NOT_A_STREAM);
    trip good = small_stream();
    uint8_t *data = good.bytes.data;
    size_t size = good.bytes.size;
    for (size_t cut = 0; cut < size; cut++) {
        terrace_packet_info info;
        assert_int_equal(terrace_probe(data, cut, &info, NULL), TERRACE_ERROR_TRUNCATED);
        assert_in_range(info.size, cut + 1, size);
        assert_int_equal(terrace_find_packet(data, cut), 0);
    }
    for (size_t bit = 0; bit < 8 * size; bit++) {
        data[bit / 8] ^= 1 << bit % 8;
        assert_int_not_equal(decode_alone(data, size, NULL), TERRACE_OK);
        data[bit / 8] ^= 1 << bit % 8;
    }
    assert_int_equal(decode_alone(data, size, NULL), TERRACE_OK);
    trip_free(&good);
}

static void later_versions_ask_for_an_upgrade(void **state) {
    (void)state;
    /* The header's first byte: Exp-Golomb codes of the version, the model and the tool. */
    static const struct {
        uint8_t byte;
        const char *named;
    } cases[] = {{0xA0, "format version 3"},
                 {0x80, "revision of format version 2"},
                 {0x40, "trained model 2"},
                 {0x37, "coding tool 6"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        uint8_t packet[] = {0xD7, 2, cases[i].byte, 0, 0, 0, 0, 0};
        assert_int_equal(trc_packet_seal(packet, sizeof packet), sizeof packet);
        terrace_error error;
        assert_int_equal(decode_alone(packet, sizeof packet, &error), TERRACE_ERROR_UNSUPPORTED);
        assert_non_null(strstr(error.message, cases[i].named));
        assert_non_null(strstr(error.message, "upgrade"));
    }
}

static void later_metadata_is_passed_over(void **state) {
    (void)state;
    static const uint8_t samples[] = {7, 9};
    trc_packet packet = {.key = true,
                         .coding = TRC_CODING_RAW,
                         .stream.format = {.width = 2, .height = 1},
                         .annex_padding = 100,
                         .sections[TRC_SECTION_EXACT] = {samples, sizeof samples}};
    trc_buffer bytes = {0};
    trc_packet_write(&packet, &bytes);
    assert_in_range(bytes.size, 100, 120);
    terrace_packet_info info;
    assert_false(trc_packet_read(bytes.data, bytes.size, &packet, &info, NULL));
    assert_int_equal(packet.sections[TRC_SECTION_EXACT].size, sizeof samples);
    assert_memory_equal(packet.sections[TRC_SECTION_EXACT].data, samples, sizeof samples);
    trc_buffer_free(&bytes);
}

static void frames_beyond_the_limits_are_refused(void **state) {
    (void)state;
    static const terrace_format formats[] = {{.width = 16385, .height = 1},
                                             {.width = 16000, .height = 8001}};
    terrace_settings settings;
    terrace_settings_defaults(&settings);
    terrace_encoder *encoder;
    terrace_error error;
    trc_buffer bytes = {0};
    for (int i = 0; i < 2; i++) {
        trc_packet packet = {.key = true, .coding = TRC_CODING_EXACT, .stream.format = formats[i]};
        assert_int_equal(terrace_encoder_create(&packet.stream, &settings, &encoder, NULL),
                         TERRACE_ERROR_LIMIT);
        trc_buffer_clear(&bytes);
        trc_packet_write(&packet, &bytes);
        assert_int_equal(decode_alone(bytes.data, bytes.size, &error), TERRACE_ERROR_LIMIT);
        assert_non_null(strstr(error.message, i ? "128000000" : "16384"));
    }
    trc_buffer_free(&bytes);
    settings.limits.max_side = 20000;
    assert_false(terrace_encoder_create(&(terrace_stream_info){.format = formats[0]}, &settings,
                                        &encoder, NULL));
    terrace_encoder_destroy(encoder);

    trip good = small_stream();
    terrace_decoder *decoder;
    terrace_packet_info info;
    assert_false(terrace_decoder_create(&(terrace_limits){.max_pixels = 1199}, &decoder, NULL));
    assert_int_equal(terrace_decode(decoder, good.bytes.data, good.bytes.size, &info, NULL),
                     TERRACE_ERROR_LIMIT);
    terrace_decoder_destroy(decoder);
    trip_free(&good);
}

static void wrong_settings_are_refused_by_name(void **state) {
    (void)state;
    static const struct {
        terrace_settings settings;
        const char *named;
    } cases[] = {
        {{.effort = 10, .keyint = 1}, "effort"},
        {{.effort = 5, .keyint = -1}, "key-frame interval"},
        {{.effort = 5, .keyint = 1, .psnr = NAN}, "PSNR"},
        {{.effort = 5, .keyint = 1, .max_error = -1}, "maximum error"},
        {{.effort = 5, .keyint = 1, .bpp = 1, .psnr = 40}, "cannot be combined"},
        {{.effort = 5, .keyint = 1, .bpp = 1, .bitrate = 1}, "not both"},
        {{.effort = 5, .keyint = 1, .bitrate = 100}, "frame rate"},
        {{.effort = 5, .keyint = 1, .grid = 12}, "power of two"},
        {{.effort = 5, .keyint = 1, .grid = 2, .residual = TERRACE_RESIDUAL_JPEG2000}, "4 or more"},
    };
    terrace_stream_info info = {.format = {.width = 8, .height = 8}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        terrace_encoder *encoder;
        terrace_error error;
        assert_int_equal(terrace_encoder_create(&info, &cases[i].settings, &encoder, &error),
                         TERRACE_ERROR_ARGUMENT);
        assert_null(encoder);
        assert_non_null(strstr(error.message, cases[i].named));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_return_exactly),
        cmocka_unit_test(plain_headers_are_tiny),
        cmocka_unit_test(metadata_returns_exactly),
        cmocka_unit_test(what_is_not_a_whole_packet_is_refused),
        cmocka_unit_test(later_versions_ask_for_an_upgrade),
        cmocka_unit_test(later_metadata_is_passed_over),
        cmocka_unit_test(frames_beyond_the_limits_are_refused),
        cmocka_unit_test(wrong_settings_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
