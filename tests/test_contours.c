/* The coders of the hole mask and of the region map. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "common/contours/hole_mask.h"
#include "common/contours/region_map.h"
#include "common/contours/tracer.h"
#include "common/plane.h"

/* Each array is allocated alone and at its exact size, so that a sanitizer sees any overrun. */
typedef struct {
    int width, height;
    size_t pixels;
    unsigned short seed[3];
    uint8_t *holes, *cracks, *predicted, *read;
    trc_hole_coder *hole_coder;
    trc_region_coder *region_coder;
    int32_t *scratch;
    trc_buffer message;
} frame;

static int draw(frame *f, int count) {
    return (int)(nrand48(f->seed) % count);
}

static frame open_frame(int width, int height, int seed) {
    size_t pixels = (size_t)width * (size_t)height;
    return (frame){width,
                   height,
                   pixels,
                   {7, (unsigned short)seed, 3},
                   calloc(pixels, 1),
                   calloc(pixels, 1),
                   calloc(pixels, 1),
                   calloc(pixels, 1),
                   trc_hole_coder_create(trc_latest_model(), width, height),
                   trc_region_coder_create(trc_latest_model(), width, height),
                   calloc(pixels, sizeof(int32_t)),
                   {0}};
}

static frame open_small_frame(int round) {
    unsigned short seed[3] = {1, (unsigned short)round, 2};
    int width = 1 + (int)(nrand48(seed) % (round % 3 ? 90 : 5));
    return open_frame(width, 1 + (int)(nrand48(seed) % (round % 4 ? 50 : 5)), round);
}

static void close_frame(frame *f) {
    free(f->holes);
    free(f->cracks);
    free(f->predicted);
    free(f->read);
    free(f->scratch);
    trc_hole_coder_destroy(f->hole_coder);
    trc_region_coder_destroy(f->region_coder);
    trc_buffer_free(&f->message);
}

/* Overlapping discs, under speckle of any density. */
static void paint(frame *f, uint8_t *mask) {
    int speckle = draw(f, 3) ? 1 << draw(f, 9) : 0;
    for (size_t i = 0; i < f->pixels; i++)
        mask[i] = speckle && draw(f, speckle) == 0;
    for (int discs = draw(f, 5); discs > 0; discs--) {
        int cx = draw(f, f->width), cy = draw(f, f->height), radius = draw(f, 30);
        for (int y = 0; y < f->height; y++)
            for (int x = 0; x < f->width; x++)
                mask[y * f->width + x] ^=
                    (x - cx) * (x - cx) + (y - cy) * (y - cy) <= radius * radius;
    }
}

static int legal_cracks(const frame *f, int x, int y) {
    const uint8_t *hole = f->holes + (ptrdiff_t)y * f->width + x;
    return *hole ? 0 : (x && !hole[-1]) * TRC_CRACK_LEFT + (y && !hole[-f->width]) * TRC_CRACK_UP;
}

/* The outline of a mask, with some cracks added and some dropped. */
static void outline(frame *f, const uint8_t *mask, int noise, uint8_t *cracks) {
    for (int y = 0, i = 0; y < f->height; y++)
        for (int x = 0; x < f->width; x++, i++) {
            int edges = (x && mask[i] != mask[i - 1]) * TRC_CRACK_LEFT +
                        (y && mask[i] != mask[i - f->width]) * TRC_CRACK_UP;
            edges ^= noise && draw(f, noise) == 0 ? draw(f, 4) : 0;
            cracks[i] = (uint8_t)(edges & legal_cracks(f, x, y));
        }
}

/* These two return the message's size. */
static size_t round_trip_holes(frame *f, const uint8_t *predicted, trc_hole_mode mode) {
    trc_buffer_clear(&f->message);
    trc_coder coder = trc_coder_writer(&f->message);
    trc_code_hole_mask(f->hole_coder, &coder, f->holes, predicted, mode, f->scratch);
    trc_coder_finish(&coder);
    coder = trc_coder_reader(f->message.data, f->message.size);
    trc_code_hole_mask(f->hole_coder, &coder, memset(f->read, 0xFF, f->pixels), predicted, 0,
                       f->scratch);
    assert_memory_equal(f->read, f->holes, f->pixels);
    return f->message.size;
}

static size_t round_trip_cracks(frame *f, const uint8_t *predicted, bool adaptive) {
    trc_buffer_clear(&f->message);
    trc_coder coder = trc_coder_writer(&f->message);
    trc_code_region_map(f->region_coder, &coder, f->cracks, f->holes, predicted, adaptive,
                        f->scratch);
    trc_coder_finish(&coder);
    coder = trc_coder_reader(f->message.data, f->message.size);
    memset(f->read, 0xFF, f->pixels);
    trc_code_region_map(f->region_coder, &coder, f->read, f->holes, predicted, 0, f->scratch);
    assert_memory_equal(f->read, f->cracks, f->pixels);
    return f->message.size;
}

static void masks_return_in_every_mode(void **state) {
    (void)state;
    for (int round = 0; round < 300; round++) {
        frame f = open_small_frame(round);
        paint(&f, f.holes);
        paint(&f, f.predicted);
        for (trc_hole_mode mode = TRC_HOLES_TRACED; mode <= TRC_HOLES_ADAPTIVE; mode++)
            round_trip_holes(&f, round % 2 ? f.predicted : NULL, mode);
        assert_in_range(round_trip_holes(&f, f.holes, TRC_HOLES_TRACED), 0, 1);
        close_frame(&f);
    }
}

static void region_maps_return(void **state) {
    (void)state;
    for (int round = 0; round < 300; round++) {
        frame f = open_small_frame(round);
        paint(&f, f.read);
        outline(&f, f.read, 50, f.predicted); /* before the holes, so it may cross them */
        if (round % 5)
            paint(&f, f.holes);
        paint(&f, f.read);
        outline(&f, f.read, 1 << draw(&f, 10), f.cracks);
        round_trip_cracks(&f, round % 2 ? f.predicted : NULL, true);
        round_trip_cracks(&f, round % 2 ? f.predicted : NULL, false);
        close_frame(&f);
    }
}

/* A checkerboard forks at every corner, which is more branches than the tracer keeps. */
static void a_crack_everywhere_returns(void **state) {
    (void)state;
    frame f = open_frame(400, 400, 0);
    for (int y = 0; y < 140; y++)
        for (int x = 0; x < 140; x++)
            f.predicted[y * 400 + x] = (x ^ y) & 1;
    outline(&f, f.predicted, 0, f.cracks);
    round_trip_cracks(&f, NULL, true);
    round_trip_cracks(&f, NULL, false);
    memcpy(f.holes, f.predicted, f.pixels);
    round_trip_holes(&f, NULL, TRC_HOLES_TRACED);
    close_frame(&f);
}

static void a_boundary_through_specks_needs_no_new_starts(void **state) {
    (void)state;
    frame f = open_frame(60, 400, 0);
    for (int i = 0; i < (int)f.pixels; i++)
        f.read[i] = i % 60 >= 30;
    for (int y = 5; y < 400; y += 3 + draw(&f, 14))
        f.holes[y * 60 + 30] = 1;
    outline(&f, f.read, 0, f.cracks);
    assert_in_range(round_trip_cracks(&f, NULL, true), 1, 15);
    close_frame(&f);
}

static void nothing_takes_no_bytes(void **state) {
    (void)state;
    frame f = open_frame(33, 20, 0);
    memset(f.predicted, 1, f.pixels);
    assert_int_equal(round_trip_cracks(&f, f.predicted, false), 0);
    for (trc_hole_mode mode = TRC_HOLES_TRACED; mode <= TRC_HOLES_ADAPTIVE; mode++)
        assert_int_equal(round_trip_holes(&f, f.predicted, mode), 0);
    close_frame(&f);
}

static void any_bytes_read_as_a_legal_map(void **state) {
    (void)state;
    for (int round = 0; round < 600; round++) {
        frame f = open_small_frame(round);
        for (int size = draw(&f, 400); size > 0; size--)
            trc_buffer_put(&f.message,
                           (uint8_t)(round % 7 ? draw(&f, 256) | round % 3 * 0x60 : 0xFF));
        paint(&f, f.predicted);
        const uint8_t *predicted = round % 2 ? f.predicted : NULL;
        trc_coder coder = trc_coder_reader(f.message.data, f.message.size);
        trc_code_hole_mask(f.hole_coder, &coder, memset(f.holes, 0xFF, f.pixels), predicted, 0,
                           f.scratch);
        coder = trc_coder_reader(f.message.data, f.message.size);
        memset(f.cracks, 0xFF, f.pixels);
        trc_code_region_map(f.region_coder, &coder, f.cracks, f.holes, predicted, 0, f.scratch);
        for (int i = 0; i < (int)f.pixels; i++) {
            assert_in_range(f.holes[i], 0, 1);
            assert_int_equal(f.cracks[i] & ~legal_cracks(&f, i % f.width, i / f.width), 0);
        }
        close_frame(&f);
    }
}

static void straight_and_predicted_contours_are_cheap(void **state) {
    (void)state;
    frame f = open_frame(500, 300, 0);
    for (int i = 0; i < (int)f.pixels; i++)
        f.read[i] = i / 500 * 100 > 4000 + i % 500 * 37;
    outline(&f, f.read, 0, f.cracks);
    assert_in_range(round_trip_cracks(&f, NULL, false), 1,
                    685 / 8 / 3); /* a third of a bit a crack */
    for (int x = 0, level = 150; x < 500; x++, level += draw(&f, 3) - 1)
        for (int y = 0; y < 300; y++)
            f.read[y * 500 + x] = y > level;
    outline(&f, f.read, 0, f.cracks);
    size_t alone = round_trip_cracks(&f, NULL, false);
    assert_in_range(round_trip_cracks(&f, f.cracks, false), 1, alone / 4);
    close_frame(&f);
}

static void every_instruction_set_writes_the_same(void **state) {
    (void)state;
    frame f = open_frame(120, 90, 4);
    paint(&f, f.read);
    outline(&f, f.read, 40, f.cracks);
    paint(&f, f.predicted);
    trc_tracer tracer;
    assert_true(trc_tracer_allocate(&tracer, trc_latest_model(), f.width, f.height));
    for (int simd = TRC_SIMD_NONE; simd <= (int)trc_simd_best(); simd++) {
        size_t start = f.message.size;
        trc_coder coder = trc_coder_writer(&f.message);
        tracer.corners.simd = (trc_simd)simd;
        trc_trace_regions(&tracer, &coder, f.cracks, f.holes, NULL, false, f.scratch);
        trc_trace_regions(&tracer, &coder, f.cracks, f.holes, f.cracks, true, f.scratch);
        trc_trace_outline(&tracer, &coder, f.read, f.predicted, f.scratch);
        trc_coder_finish(&coder);
        assert_true(f.message.size > start + 100);
        assert_memory_equal(f.message.data, f.message.data + start, f.message.size - start);
    }
    trc_tracer_free(&tracer);
    close_frame(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(masks_return_in_every_mode),
        cmocka_unit_test(region_maps_return),
        cmocka_unit_test(a_crack_everywhere_returns),
        cmocka_unit_test(a_boundary_through_specks_needs_no_new_starts),
        cmocka_unit_test(nothing_takes_no_bytes),
        cmocka_unit_test(any_bytes_read_as_a_legal_map),
        cmocka_unit_test(straight_and_predicted_contours_are_cheap),
        cmocka_unit_test(every_instruction_set_writes_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
