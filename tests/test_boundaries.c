/* The choice of boundaries. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "encoder/boundaries/boundaries.h"
#include "encoder/segment/segment.h"

typedef struct {
    trc_plane plane;
    uint8_t *cracks;
    trc_boundaries *boundaries;
} frame;

static frame open_frame(int width, int height) {
    size_t pixels = (size_t)width * (size_t)height;
    return (frame){{width, height, calloc(pixels, sizeof(int32_t)), calloc(pixels, 1), 0, 65535},
                   malloc(pixels),
                   trc_boundaries_create(width, height)};
}

static void close_frame(frame *f) {
    free(f->plane.samples);
    free(f->plane.holes);
    free(f->cracks);
    trc_boundaries_destroy(f->boundaries);
}

static size_t choose(frame *f, double step, double threshold) {
    trc_boundaries_analyse(f->boundaries, &f->plane);
    trc_boundary_trial trial = {.step = step, .threshold = threshold, .beam = 3};
    return trc_boundaries_choose(f->boundaries, &trial, f->cracks);
}

static void a_step_is_cut_and_a_slope_is_not(void **state) {
    (void)state;
    frame f = open_frame(64, 48);
    for (int i = 0; i < 64 * 48; i++)
        f.plane.samples[i] = i / 64 * 300 + (i % 64 >= 20) * 500;
    assert_int_equal(choose(&f, 100, 0.5), 48);
    for (int i = 0; i < 64 * 48; i++)
        assert_int_equal(f.cracks[i], i % 64 == 20 ? TRC_CRACK_LEFT : 0);
    assert_int_equal(choose(&f, 2000, 0.5), 0);
    close_frame(&f);
}

static void notches_are_kept_only_where_they_pay(void **state) {
    (void)state;
    frame f = open_frame(100, 30);
    for (int i = 0; i < 100 * 30; i++)
        f.plane.samples[i] = (i / 100 >= 15 + (i % 100 % 23 == 11)) * 100;
    assert_int_equal(choose(&f, 20, 0.3), 100 + 4 * 2);
    assert_int_equal(choose(&f, 200, 0.3), 100);
    close_frame(&f);
}

static void leaks_between_two_surfaces_are_closed(void **state) {
    (void)state;
    frame f = open_frame(40, 60);
    for (int i = 0; i < 40 * 60; i++) {
        /* Two rows of the edge are a gentle ramp, and elsewhere all but one pixel of it is a hole.
         */
        int x = i % 40, y = i / 40, ramp = x < 15 ? 0 : x > 25 ? 1000 : (x - 15) * 100;
        f.plane.holes[i] = x == 20 && y >= 40 && y != 50;
        f.plane.samples[i] = f.plane.holes[i] ? 0 : y / 2 == 10 ? ramp : (x >= 20) * 1000;
    }
    choose(&f, 400, 0.5);
    uint8_t reached[40 * 60] = {1};
    for (int pass = 0; pass < 100; pass++)
        for (int i = 1; i < 40 * 60; i++) {
            if (i % 40 && !f.plane.holes[i] && !f.plane.holes[i - 1] &&
                !(f.cracks[i] & TRC_CRACK_LEFT))
                reached[i] = reached[i - 1] |= reached[i];
            if (i >= 40 && !f.plane.holes[i] && !f.plane.holes[i - 40] &&
                !(f.cracks[i] & TRC_CRACK_UP))
                reached[i] = reached[i - 40] |= reached[i];
        }
    assert_true(reached[59 * 40]);
    assert_false(reached[39]);
    close_frame(&f);
}

static void weights_and_offers_make_a_faint_step_pay(void **state) {
    (void)state;
    static float weights[64 * 48];
    static uint8_t offered[64 * 48];
    frame f = open_frame(64, 48);
    for (int i = 0; i < 64 * 48; i++) {
        f.plane.samples[i] = (i % 64 >= 20) * (i / 64 < 4 ? 100 : 10);
        offered[i] = i % 64 == 20 ? TRC_CRACK_LEFT | TRC_OFFER_CREASE : 0;
        weights[i] = 50;
    }
    const uint8_t *faint = f.cracks + (ptrdiff_t)40 * 64 + 20;
    choose(&f, 100, 0.5);
    assert_int_equal(*faint, 0);
    trc_boundary_trial trial = {100, 0.5, offered, .beam = 3};
    trc_boundaries_choose(f.boundaries, &trial, f.cracks);
    assert_int_equal(*faint, TRC_CRACK_LEFT);
    trial.offered = NULL;
    trc_boundaries_weigh(f.boundaries, weights);
    trc_boundaries_choose(f.boundaries, &trial, f.cracks);
    assert_int_equal(*faint, TRC_CRACK_LEFT);
    close_frame(&f);
}

static void a_mesh_too_large_for_one_tree_has_no_seams(void **state) {
    (void)state;
    frame f = open_frame(1100, 1000);
    for (int y = 1; y <= 270; y++)
        for (int x = 1; x <= 270; x++)
            f.plane.samples[y * 1100 + x] = (x + y) % 2 * 1000;
    assert_int_equal(choose(&f, 30, 0.5), 270 * 270 / 2 * 4);
    close_frame(&f);
}

static void noise_gets_few_cracks_and_a_cliff_in_it_keeps_its_own(void **state) {
    (void)state;
    unsigned short seed[3] = {1, 2, 3};
    frame f = open_frame(400, 400);
    for (int i = 0; i < 400 * 400; i++)
        f.plane.samples[i] = (int)(nrand48(seed) % 1000) + (i % 400 >= 200) * 50000;
    assert_in_range(choose(&f, 30, 0.5), 400, 400 * 400 / 3);
    for (int y = 0; y < 400; y++)
        assert_true(f.cracks[y * 400 + 200] & TRC_CRACK_LEFT);
    close_frame(&f);
}

static void scribble(trc_plane *plane, unsigned short seed[3]) {
    int patch = 1 + (int)(nrand48(seed) % 12), noise = 1 << nrand48(seed) % 8;
    int valid = 1 << nrand48(seed) % 10;
    for (int i = 0; i < plane->width * plane->height; i++) {
        int x = i % plane->width + (int)(nrand48(seed) % 5 == 0), y = i / plane->width;
        plane->holes[i] = nrand48(seed) % valid == 0;
        int level = (x / patch * 7 + (x + 3 * y) / 3 / patch * 3) % 5 * 40;
        plane->samples[i] = plane->holes[i] ? 0 : level + (int)(nrand48(seed) % noise);
    }
}

static void maps_are_legal_and_depend_on_the_trial_alone(void **state) {
    (void)state;
    unsigned short seed[3] = {5, 6, 7};
    for (int round = 0; round < 200; round++) {
        int width = 1 + (int)(nrand48(seed) % (round % 5 ? 60 : 4));
        frame f = open_frame(width, 1 + (int)(nrand48(seed) % (round % 7 ? 50 : 4)));
        size_t pixels = trc_plane_pixels(&f.plane), count = 0;
        uint8_t *other = malloc(pixels), *again = malloc(pixels);
        scribble(&f.plane, seed);
        choose(&f, 30, 0.4);
        memcpy(other, f.cracks, pixels);
        scribble(&f.plane, seed);
        trc_boundaries_analyse(f.boundaries, &f.plane);
        trc_boundary_trial trial = {round % 50 ? 200 * erand48(seed) : 0, erand48(seed),
                                    round % 2 ? other : NULL, round % 3 ? NULL : other,
                                    1 + round % 9};
        size_t claimed = trc_boundaries_choose(f.boundaries, &trial, f.cracks);
        for (size_t i = 0; i < pixels; i++) {
            const uint8_t *hole = f.plane.holes + i;
            int legal = (i % (size_t)width && !hole[-1]) * TRC_CRACK_LEFT +
                        (i >= (size_t)width && !hole[-width]) * TRC_CRACK_UP;
            assert_int_equal(f.cracks[i] & ~(*hole ? 0 : legal), 0);
            count += (size_t)__builtin_popcount(f.cracks[i]);
        }
        assert_int_equal(claimed, count);
        trc_boundaries_choose(f.boundaries, &(trc_boundary_trial){9, 0.3, .beam = 3}, again);
        trc_boundaries_choose(f.boundaries, &trial, again);
        assert_memory_equal(again, f.cracks, pixels);
        free(other);
        free(again);
        close_frame(&f);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_is_cut_and_a_slope_is_not),
        cmocka_unit_test(notches_are_kept_only_where_they_pay),
        cmocka_unit_test(leaks_between_two_surfaces_are_closed),
        cmocka_unit_test(weights_and_offers_make_a_faint_step_pay),
        cmocka_unit_test(a_mesh_too_large_for_one_tree_has_no_seams),
        cmocka_unit_test(noise_gets_few_cracks_and_a_cliff_in_it_keeps_its_own),
        cmocka_unit_test(maps_are_legal_and_depend_on_the_trial_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
