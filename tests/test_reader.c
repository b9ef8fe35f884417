/* The library's reader: items in order, the index, and that the two agree under any damage. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#include "common/bitstream/packet.h"
#include "common/terrace.h"

/* Noise of this size makes packets that are long enough to be indexed without their checksums. */
enum { SIDE = 48, PIXELS = SIDE * SIDE, FRAMES = 12, KEYINT = 4, TICK = 1000 };

static uint8_t frames[FRAMES][PIXELS];
static trc_buffer packets[FRAMES];

static uint32_t next_random(uint32_t *seed) {
    *seed = *seed * 1664525 + 1013904223;
    return *seed >> 8;
}

static int encode_frames(void **state) {
    (void)state;
    terrace_settings settings;
    terrace_settings_defaults(&settings);
    settings.keyint = KEYINT;
    settings.effort = 1;
    terrace_encoder *encoder;
    terrace_stream_info info = {.format = {.width = SIDE, .height = SIDE}};
    assert_int_equal(terrace_encoder_create(&info, &settings, &encoder, NULL), TERRACE_OK);
    uint32_t seed = 1;
    for (int n = 0; n < FRAMES; n++) {
        for (int i = 0; i < PIXELS; i++)
            frames[n][i] = (uint8_t)(1 + next_random(&seed) % 100);
        terrace_frame frame = {.image = {.depth = frames[n], .depth_stride = SIDE},
                               .tags = {.has_timestamp = true, .timestamp = (int64_t)n * TICK}};
        terrace_packet packet;
        assert_int_equal(terrace_encode(encoder, &frame, &packet, NULL), TERRACE_OK);
        assert_int_equal(packet.key, n % KEYINT == 0);
        assert_true(packet.size > 1024);
        trc_buffer_append(&packets[n], packet.data, packet.size);
    }
    terrace_encoder_destroy(encoder);
    return 0;
}

static int free_frames(void **state) {
    (void)state;
    for (int n = 0; n < FRAMES; n++)
        trc_buffer_free(&packets[n]);
    return 0;
}

/* ---- Sources ---- */

typedef enum { MEMORY, FILE_LIKE, PIPE_LIKE, SOURCE_KINDS } source_kind;

typedef struct {
    trc_buffer bytes;
    size_t taken; /* by all reads together */
    bool broken;
} test_file;

static ptrdiff_t read_bytes(void *context, void *data, size_t size, int64_t offset) {
    test_file *file = context;
    if (file->broken)
        return -1;
    size_t left = file->bytes.size - (size_t)offset;
    size = size < left ? size : left;
    memcpy(data, file->bytes.data + offset, size);
    file->taken += size;
    return (ptrdiff_t)size;
}

static ptrdiff_t read_few_bytes(void *context, void *data, size_t size, int64_t offset) {
    return read_bytes(context, data, size < 100 ? size : 100, offset);
}

static terrace_reader *open_view(test_file *file, source_kind kind, int view, int later_views) {
    terrace_source source = {.context = file, .size = (int64_t)file->bytes.size};
    source.data = kind == MEMORY ? file->bytes.data : NULL;
    source.read = kind == MEMORY ? NULL : kind == FILE_LIKE ? read_bytes : read_few_bytes;
    source.sequential = kind == PIPE_LIKE;
    terrace_reader *reader;
    terrace_reader_options options = {.view = view, .later_views = later_views};
    assert_int_equal(terrace_reader_create(&source, &options, &reader, NULL), TERRACE_OK);
    return reader;
}

static terrace_reader *open_reader(test_file *file, source_kind kind) {
    return open_view(file, kind, 0, 0);
}

static void append_frames(test_file *file, int first, int end) {
    for (int n = first; n < end; n++)
        trc_buffer_append(&file->bytes, packets[n % FRAMES].data, packets[n % FRAMES].size);
}

/* Returns the frame's own number, having checked its samples, or -1 if it does not decode. */
static int read_frame(terrace_reader *reader, int64_t number) {
    terrace_packet_info info;
    uint8_t depth[PIXELS];
    if (terrace_reader_read(reader, number, &info, NULL))
        return -1;
    assert_int_equal(terrace_reader_frame(reader, depth, SIDE), TERRACE_OK);
    assert_memory_equal(depth, frames[info.frame_number], PIXELS);
    return (int)info.frame_number;
}

/* ---- Tests ---- */

static void frames_come_in_any_order_from_the_index(void **state) {
    (void)state;
    enum { COUNT = 20 * FRAMES };
    test_file file = {0};
    append_frames(&file, 0, COUNT);
    terrace_reader *first = open_reader(&file, FILE_LIKE), *reader;
    assert_int_equal(terrace_reader_clone(first, &reader, NULL), TERRACE_OK);
    terrace_reader_destroy(first);
    int64_t count, key;
    assert_int_equal(terrace_reader_count(reader, &count, NULL), TERRACE_OK);
    assert_int_equal(count, COUNT);
    assert_in_range(file.taken, 1, COUNT * 1200); /* only the headers were read */
    uint32_t seed = 2;
    for (int i = 0; i < 200; i++) {
        int number = (int)(next_random(&seed) % COUNT);
        file.taken = 0;
        assert_int_equal(read_frame(reader, number), number % FRAMES);
        assert_in_range(file.taken, 0, 20000);
        assert_int_equal(terrace_reader_find_key(reader, number, &key, NULL), TERRACE_OK);
        assert_int_equal(key, number - number % KEYINT);
    }
    terrace_packet_info info;
    assert_int_equal(terrace_reader_read(reader, COUNT, &info, NULL), TERRACE_ERROR_ARGUMENT);
    assert_int_equal(terrace_reader_read(reader, -1, &info, NULL), TERRACE_ERROR_ARGUMENT);
    file.broken = true;
    assert_int_equal(terrace_reader_read(reader, 6, &info, NULL), TERRACE_ERROR_READ);
    file.broken = false;
    assert_int_equal(read_frame(reader, 6), 6);
    terrace_reader_destroy(reader);
    trc_buffer_free(&file.bytes);
}

static void a_flipped_bit_costs_only_the_rest_of_its_group(void **state) {
    (void)state;
    test_file file = {0};
    append_frames(&file, 0, 2 * FRAMES);
    size_t start = 0;
    for (int hit = 0; hit < 2 * FRAMES; start += packets[hit++ % FRAMES].size) {
        if (hit != 0 && hit != 5 && hit != FRAMES - 1 && hit != FRAMES && hit != 2 * FRAMES - 1)
            continue;
        for (size_t bit = 0; bit < 160; bit++) {
            uint8_t *byte = &file.bytes.data[start + bit / 8];
            *byte ^= (uint8_t)(1 << bit % 8);
            terrace_reader *reader = open_reader(&file, (source_kind)(bit % SOURCE_KINDS));
            for (int n = 0; n < 2 * FRAMES; n++) {
                bool lost = n >= hit && n / KEYINT == hit / KEYINT;
                assert_int_equal(read_frame(reader, n), lost ? -1 : n % FRAMES);
            }
            terrace_reader_destroy(reader);
            *byte ^= (uint8_t)(1 << bit % 8);
        }
    }
    trc_buffer_free(&file.bytes);
}

/* Mostly the next packet, and now and then a loss, a repeat, a cut, a flipped bit or junk. */
static void append_mishaps(test_file *file, uint32_t *seed) {
    for (int i = 0, n = 0; i < 30; i++, n++) {
        uint32_t choice = next_random(seed) % 24, place = next_random(seed);
        n += choice == 0 ? 1 : choice == 1 ? FRAMES - 1 - (int)(place % 3) : 0;
        append_frames(file, n, n + 1);
        size_t size = packets[n % FRAMES].size;
        if (choice == 2)
            file->bytes.size -= place % size;
        if (choice == 3 || choice == 4)
            file->bytes.data[file->bytes.size - size + place % (choice == 3 ? 12 : size)] ^= 4;
        if (choice == 5)
            trc_buffer_append(&file->bytes, frames[0], place % 20);
    }
}

static void the_index_agrees_with_reading_in_order(void **state) {
    (void)state;
    enum { MAX_COUNT = 400 };
    for (uint32_t trial = 0; trial < 150; trial++) {
        test_file file = {0};
        uint32_t seed = trial;
        append_mishaps(&file, &seed);
        terrace_reader *reader = open_reader(&file, PIPE_LIKE);
        int own[MAX_COUNT];
        int64_t count = 0;
        terrace_item item;
        do {
            assert_int_equal(terrace_reader_next(reader, &item, NULL), TERRACE_OK);
            assert_true(item.kind == TERRACE_ITEM_IGNORED || item.number == count);
            assert_in_range(count + item.count, 0, MAX_COUNT);
            for (int64_t i = 0; i < item.count; i++)
                own[count++] = item.status ? -1 : (int)item.info.frame_number;
        } while (item.kind != TERRACE_ITEM_END);
        terrace_reader_destroy(reader);

        reader = open_reader(&file, trial % 2 ? MEMORY : FILE_LIKE);
        for (int64_t n = count - 1; n >= 0; n--)
            assert_int_equal(read_frame(reader, n), own[n]);
        assert_int_equal(terrace_reader_count(reader, &count, NULL), TERRACE_OK);
        assert_int_equal(count, item.number);
        terrace_reader_destroy(reader);
        trc_buffer_free(&file.bytes);
    }
}

static void frames_are_found_by_time(void **state) {
    (void)state;
    test_file file = {0};
    append_frames(&file, 8, FRAMES);
    append_frames(&file, 0, 4);
    file.bytes.data[packets[8].size + 500] ^= 1;
    terrace_reader *reader = open_reader(&file, MEMORY);
    static const int64_t cases[][2] = {{INT64_MIN, 12}, {1500, 13}, {1501, 14},     {7000, 8},
                                       {9000, 8},       {9001, 10}, {INT64_MAX, 11}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        int64_t number;
        assert_int_equal(terrace_reader_find_time(reader, cases[i][0], &number, NULL), TERRACE_OK);
        assert_int_equal(number, cases[i][1]);
    }
    terrace_packet_info info;
    assert_int_equal(terrace_reader_describe(reader, 9, true, &info, NULL), TERRACE_ERROR_DAMAGED);
    assert_int_equal(terrace_reader_describe(reader, 9, false, &info, NULL), TERRACE_OK);
    assert_int_equal(info.tags.timestamp, 9 * TICK);
    assert_int_equal(terrace_reader_describe(reader, 7, false, &info, NULL),
                     TERRACE_ERROR_MISSING_REFERENCE);
    terrace_reader_destroy(reader);
    trc_buffer_free(&file.bytes);
}

/* Each false start claims a megabyte, so checking them all would cost thousands of times the file.
 * The budget shows in the false starts that go unchecked: a true packet among them is passed. */
static void the_search_for_a_packet_has_a_budget(void **state) {
    (void)state;
    enum { CLAIM = 1 << 20, PREFIX = 8, FALSE_STARTS = 5000 };
    trc_buffer large = {0};
    trc_packet packet = {.coding = TRC_CODING_RAW, .frame_number = 1};
    uint8_t *zeros = calloc(CLAIM, 1);
    packet.sections[TRC_SECTION_EXACT] = (trc_bytes){zeros, CLAIM};
    trc_packet_write(&packet, &large);
    test_file file = {0};
    for (int i = 0; i < FALSE_STARTS; i++)
        trc_buffer_append(&file.bytes, large.data, PREFIX);
    append_frames(&file, 4, 5);
    trc_buffer_append(&file.bytes, zeros, CLAIM);
    append_frames(&file, 8, 9);
    for (source_kind kind = MEMORY; kind < SOURCE_KINDS; kind++) {
        terrace_reader *reader = open_reader(&file, kind);
        assert_int_equal(read_frame(reader, 4), -1);
        assert_int_equal(read_frame(reader, 8), 8);
        terrace_reader_destroy(reader);
    }
    trc_buffer_free(&large);
    trc_buffer_free(&file.bytes);
    free(zeros);
}

static void wrong_uses_are_refused(void **state) {
    (void)state;
    terrace_reader *reader;
    const terrace_source wrong[] = {
        {.size = 1}, {.sequential = true}, {.data = frames[0], .size = -1}, {.reserved = {1}}};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        assert_int_equal(terrace_reader_create(&wrong[i], NULL, &reader, NULL),
                         TERRACE_ERROR_ARGUMENT);
    test_file file = {0};
    int64_t count;
    reader = open_reader(&file, MEMORY);
    assert_int_equal(terrace_reader_count(reader, &count, NULL), TERRACE_ERROR_NOT_A_STREAM);
    terrace_reader_destroy(reader);
    append_frames(&file, 0, FRAMES);
    reader = open_reader(&file, PIPE_LIKE);
    terrace_packet_info info;
    assert_int_equal(terrace_reader_decode(reader, &info, NULL), TERRACE_ERROR_ARGUMENT);
    assert_int_equal(terrace_reader_count(reader, &count, NULL), TERRACE_ERROR_ARGUMENT);
    assert_int_equal(read_frame(reader, 6), 6);
    assert_int_equal(terrace_reader_seek(reader, 5, NULL), TERRACE_ERROR_ARGUMENT);
    terrace_reader_destroy(reader);
    trc_buffer_free(&file.bytes);
}

/* ---- Several views ---- */

enum { VIEWS = 3, RIG_PACKETS = FRAMES * VIEWS };

/* View v of frame n has the samples of frames[(n + v) % FRAMES], and v as its metadata. */
static void encode_rig(trc_buffer *rig) {
    static const uint8_t numbers[VIEWS] = {0, 1, 2};
    terrace_settings settings;
    terrace_settings_defaults(&settings);
    settings.keyint = KEYINT;
    settings.effort = 1;
    terrace_stream_info infos[VIEWS];
    for (int v = 0; v < VIEWS; v++)
        infos[v] = (terrace_stream_info){
            .format = {.width = SIDE, .height = SIDE},
            .camera = {true, 40 + v, 40, .meaning = TERRACE_MEANING_LINEAR, .unit = 1}};
    terrace_encoder *encoder;
    assert_int_equal(terrace_encoder_create_views(infos, VIEWS, &settings, &encoder, NULL), 0);
    for (int n = 0; n < FRAMES; n++) {
        terrace_frame views[VIEWS];
        terrace_packet coded[VIEWS];
        for (int v = 0; v < VIEWS; v++)
            views[v] = (terrace_frame){{frames[(n + v) % FRAMES], .depth_stride = SIDE},
                                       .metadata = &numbers[v],
                                       .metadata_size = 1};
        assert_int_equal(terrace_encode_views(encoder, views, coded, NULL), TERRACE_OK);
        for (int v = 0; v < VIEWS; v++)
            trc_buffer_append(&rig[n * VIEWS + v], coded[v].data, coded[v].size);
    }
    terrace_encoder_destroy(encoder);
}

/* Joins two copies, and loses, cuts, damages or repeats some packets but never the first or the
 * last frame's. good[n] is how many views of frame n can still be decoded. */
static void append_rig(test_file *file, const trc_buffer *rig, uint32_t seed, int *good) {
    for (int n = 0; n < 2 * FRAMES; n++) {
        good[n] = n % KEYINT ? good[n - 1] : VIEWS;
        bool spared = n % FRAMES == 0 || n % FRAMES == FRAMES - 1;
        for (int v = 0; v < VIEWS; v++) {
            const trc_buffer *packet = &rig[n % FRAMES * VIEWS + v];
            uint32_t choice = spared ? UINT32_MAX : next_random(&seed) % 30;
            size_t place = next_random(&seed) % packet->size;
            trc_buffer_append(&file->bytes, packet->data,
                              choice == 0   ? 0
                              : choice == 1 ? place
                                            : packet->size);
            if (choice == 2)
                file->bytes.data[file->bytes.size - 1 - place] ^= 4;
            if (choice == 3)
                trc_buffer_append(&file->bytes, packet->data, packet->size);
            if (choice < 3 && v < good[n])
                good[n] = v;
        }
    }
}

static bool view_decodes(terrace_reader *reader, int64_t number, int view) {
    terrace_packet_info info;
    uint8_t depth[PIXELS];
    if (terrace_reader_decode_view(reader, view, &info, NULL))
        return false;
    assert_int_equal(terrace_reader_view_frame(reader, view, depth, SIDE), TERRACE_OK);
    assert_memory_equal(depth, frames[(number + view) % FRAMES], PIXELS);
    return true;
}

static void check_all_views(test_file *file, source_kind kind, const int *good) {
    terrace_reader *reader = open_view(file, kind, 0, TERRACE_MAX_VIEWS);
    int64_t count = 0;
    for (terrace_item item, later; count < 2 * FRAMES; count += item.count) {
        assert_int_equal(terrace_reader_next(reader, &item, NULL), TERRACE_OK);
        assert_int_not_equal(item.kind, TERRACE_ITEM_END);
        assert_true(item.kind == TERRACE_ITEM_IGNORED || item.number == count);
        assert_true(item.kind != TERRACE_ITEM_GAP || !item.count || !good[count]);
        for (int v = 0; item.kind == TERRACE_ITEM_FRAME && v < VIEWS; v++) {
            assert_int_equal(terrace_reader_view(reader, v, &later, NULL), TERRACE_OK);
            assert_int_equal(!later.status, v < good[count]);
            assert_true(later.status ||
                        (later.info.metadata[0] == v && later.info.stream.camera.fx == 40 + v));
            if (v <= count % VIEWS) /* the others are left for a later frame to need */
                assert_int_equal(view_decodes(reader, count, v), v < good[count]);
        }
    }
    terrace_reader_destroy(reader);
}

static void check_one_view(test_file *file, source_kind kind, int view, const int *good) {
    terrace_reader *reader = open_view(file, kind, view, 0);
    for (int i = 0; i < 2 * FRAMES; i++) {
        int n = kind == PIPE_LIKE ? i : i * 7 % (2 * FRAMES);
        terrace_packet_info info;
        assert_int_equal(!terrace_reader_read(reader, n, &info, NULL), view < good[n]);
        assert_true(view >= good[n] || view_decodes(reader, n, view));
        if (kind == PIPE_LIKE || view >= good[n])
            continue;
        assert_int_equal(terrace_reader_describe(reader, n, i % 2, &info, NULL), TERRACE_OK);
        assert_true(info.view == view && (!info.key || info.stream.camera.fx == 40 + view));
    }
    terrace_reader_destroy(reader);
}

static void a_loss_costs_its_view_and_the_later_ones(void **state) {
    (void)state;
    trc_buffer rig[RIG_PACKETS] = {0};
    encode_rig(rig);
    for (uint32_t trial = 0; trial < 60; trial++) {
        test_file file = {0};
        int good[2 * FRAMES];
        append_rig(&file, rig, trial, good);
        check_all_views(&file, trial % SOURCE_KINDS, good);
        check_one_view(&file, trial % SOURCE_KINDS, (int)trial / SOURCE_KINDS % VIEWS, good);
        trc_buffer_free(&file.bytes);
    }
    for (int i = 0; i < RIG_PACKETS; i++)
        trc_buffer_free(&rig[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_come_in_any_order_from_the_index),
        cmocka_unit_test(a_flipped_bit_costs_only_the_rest_of_its_group),
        cmocka_unit_test(the_index_agrees_with_reading_in_order),
        cmocka_unit_test(frames_are_found_by_time),
        cmocka_unit_test(the_search_for_a_packet_has_a_budget),
        cmocka_unit_test(a_loss_costs_its_view_and_the_later_ones),
        cmocka_unit_test(wrong_uses_are_refused)};
    return cmocka_run_group_tests(tests, encode_frames, free_frames);
}
