/* The file layer where the command line cannot reach: failing allocations, hostile streams, names,
 * and the colour that a source gives. */
#include "common/bitstream/packet.h"
#include "tools/io/names.h"
#include "tools/io/playback.h"
#include "tools/runtime/message.h"

#include <errno.h>
#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

/* ---- Allocation that fails on demand, in libpng, libtiff and the C library too ---- */

#define VISIBLE __attribute__((visibility("default")))
#define FORWARD(name, parameters, arguments)                                                       \
    void *__libc_##name parameters;                                                                \
    __attribute__((weak)) void *__interceptor_##name parameters; /* the sanitizer's */             \
    VISIBLE __attribute__((no_sanitize("address"))) void *name parameters {                        \
        if (allocations_left >= 0 && allocations_left-- == 0)                                      \
            return errno = ENOMEM, NULL;                                                           \
        return __interceptor_##name ? __interceptor_##name arguments : __libc_##name arguments;    \
    }

static volatile int allocations_left = -1;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
FORWARD(malloc, (size_t size), (size))
FORWARD(calloc, (size_t count, size_t size), (count, size))
FORWARD(realloc, (void *block, size_t size), (block, size))
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* ---- Fixtures ---- */

static char folder[] = "/tmp/terrace-test-XXXXXX";

static int enter_folder(void **state) {
    (void)state;
    cli_mute(true);
    return !mkdtemp(folder) || chdir(folder);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static int remove_folder(void **state) {
    (void)state;
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void save(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

static uint16_t words[6] = {0, 1, 1000, 59395, 65535, 7};
static float floats[6] = {0, -1, 1.5f, 1e10f, 3, 7};
static const io_image WORDS = {3, 2, 1, TERRACE_U16, .data = words};
static const io_image FLOATS = {3, 2, 1, TERRACE_F32, .data = floats};

static void append_packet(trc_buffer *stream, uint64_t number, const char *name) {
    trc_packet packet = {.key = true,
                         .frame_number = number,
                         .coding = TRC_CODING_RAW,
                         .stream.format = {.width = 3, .height = 2, .type = TERRACE_U16}};
    packet.sections[TRC_SECTION_EXACT] = (trc_bytes){(const uint8_t *)words, sizeof words};
    snprintf(packet.tags.name, sizeof packet.tags.name, "%s", name);
    trc_packet_write(&packet, stream);
}

static bool copy(const char *from, const char *color, const sink_options *to) {
    char *paths[] = {(char *)from, (char *)color};
    frame_source *source =
        source_open(&(source_options){.depth = {paths, 1}, .color = {paths + 1, color != NULL}});
    frame_sink *sink = source ? sink_open(to) : NULL;
    const source_frame *frame;
    read_result result = READ_FAILED;
    while (sink && (result = source_read(source, &frame)) == READ_FRAME &&
           sink_write(sink, &frame->depth, frame->number, &frame->tags))
        continue;
    bool done = sink_close(sink, result == READ_END);
    source_close(source);
    return done;
}

/* Returns whether the file is still the older, one-pixel image. It does not become an input. */
static bool is_older_or_holds(const char *path, const io_image *expected) {
    const read_options options = {0};
    frame_reader reader;
    io_image image = {0};
    assert_true(reader_open(&reader, path, &options));
    assert_int_equal(reader_read(&reader, &image, false), READ_FRAME);
    if (image.width != 1) {
        assert_int_equal(image_bytes(&image), image_bytes(expected));
        assert_memory_equal(image.data, expected->data, image_bytes(expected));
    }
    reader_close(&reader);
    free(image.data);
    return image.width == 1;
}

/* ---- Tests ---- */

static void fail_each_allocation(const char *from, const char *color, const char *to,
                                 const char *result, const io_image *expected) {
    for (int survivors = 0;; survivors++) {
        save(result, "P2 1 1 9 5", 10);
        cli_fail("%s", "");
        allocations_left = survivors;
        bool done = copy(from, color, &(sink_options){.path = to, .force = true});
        bool failed_one = allocations_left < 0;
        allocations_left = -1;
        if (!done && !(failed_one && *cli_last_failure()))
            fail_msg("%s to %s, allocation %d: \"%s\"", from, to, survivors, cli_last_failure());
        assert_false(is_older_or_holds(result, expected) && done);
        if (!failed_one) {
            assert_true(survivors > 3);
            return;
        }
    }
}

static void each_allocation_may_fail(void **state) {
    (void)state;
    static const char *const extensions[] = {"png", "pgm", "npy", "tif", "y4m", "pfm"};
    for (int i = 0; i < 6; i++) {
        char from[16], to[16];
        const io_image *image = i == 5 ? &FLOATS : &WORDS;
        snprintf(from, sizeof from, "in.%s", extensions[i]);
        snprintf(to, sizeof to, "out.%s", extensions[i]);
        assert_true(image_write(from, image, true));
        fail_each_allocation(from, NULL, to, to, image);
    }
    static uint8_t rgb[6 * 4 * 3];
    static const char list[] = "\xff\xfe"
                               "1\0 \0i\0n\0.\0p\0n\0g\0";
    trc_buffer stream = {0};
    append_packet(&stream, 0, "a.png");
    save("in.trc", stream.data, stream.size);
    trc_buffer_free(&stream);
    save("list.txt", list, sizeof list - 1);
    assert_true(image_write("color_6x4_yuv420p.yuv", &(io_image){6, 4, 3, .data = rgb}, true));
    assert_true(output_make_folder("in") && output_make_folder("out") &&
                image_write("in/1.png", &WORDS, true));
    fail_each_allocation("in", "color_6x4_yuv420p.yuv", "out/", "out/1.png", &WORDS);
    fail_each_allocation("in/%d.png", NULL, "out/%d.png", "out/0.png", &WORDS);
    fail_each_allocation("list.txt", NULL, "out.npy", "out.npy", &WORDS);
    fail_each_allocation("in.trc", NULL, "out/", "out/a.png", &WORDS);
}

static void stored_names_stay_in_their_folder(void **state) {
    (void)state;
    static const char *const names[] = {"../escaped.png",
                                        "sub/../../escaped.png",
                                        "..",
                                        ".profile",

                                        "a\nb.png",
                                        folder};
    assert_true(output_make_folder("jail/sub"));
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        trc_buffer stream = {0};
        append_packet(&stream, 0, names[i]);
        save("named.trc", stream.data, stream.size);
        trc_buffer_free(&stream);
        assert_false(copy("named.trc", NULL,
                          &(sink_options){.path = "jail", .keep_names = true, .force = true}));
        assert_non_null(strstr(cli_last_failure(), "not a plain file name"));
    }
    assert_int_equal(rmdir("jail/sub") || rmdir("jail") || path_exists("escaped.png"), 0);
}

static void assert_color(const char *path, const uint8_t *expected) {
    char *paths[] = {"two.pgm", (char *)path};
    save(paths[0], "P2 2 1 9 1 2", 12);
    frame_source *source =
        source_open(&(source_options){.depth = {paths, 1}, .color = {paths + 1, 1}});
    const source_frame *frame;
    assert_non_null(source);
    assert_int_equal(source_read(source, &frame), READ_FRAME);
    assert_true(frame->has_color);
    const uint8_t *color = frame->color.data;
    for (int i = 0; i < 6; i++)
        assert_in_range(color[i] - expected[i] + 1, 0, 2);
    source_close(source);
}

static void colour_arrives_as_rgb_of_the_depths_size(void **state) {
    (void)state;
    static const char large[] =
        "P3 4 2 1000  1000 0 0 1000 0 0 0 0 0 0 0 800  1000 0 0 1000 0 0 0 0 0 0 0 800";
    static uint8_t red_and_white[] = {255, 0, 0, 255, 255, 255};
    save("large.ppm", large, sizeof large - 1);
    assert_color("large.ppm", (const uint8_t[]){255, 0, 0, 0, 0, 102});
    save("a_2x1_yuv444p.yuv", (const uint8_t[]){81, 235, 90, 128, 240, 128}, 6);
    assert_color("a_2x1_yuv444p.yuv", red_and_white);
    static const char *const written[] = {
        "b_2x1_yuv444p10be.yuv", "b_2x1_bgr24.raw", "b.png", "b.tif", "b.npy", "b.ppm"};
    for (int i = 0; i < 6; i++) {
        assert_true(image_write(written[i], &(io_image){2, 1, 3, .data = red_and_white}, false));
        assert_color(written[i], red_and_white);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_allocation_may_fail),
                                       cmocka_unit_test(stored_names_stay_in_their_folder),
                                       cmocka_unit_test(colour_arrives_as_rgb_of_the_depths_size)};
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
