/* Timestamps, as lists and file names write them. */
#include "tools/io/timestamps.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

static int64_t time_of(const char *text) {
    clock_reading reading;
    int64_t time;
    assert_string_equal(clock_scan(text, &reading), "");
    assert_true(clock_nanoseconds(reading, clock_unit_for(reading.whole), &time));
    return time;
}

static void timestamps_are_read_exactly(void **state) {
    (void)state;
    static const struct {
        const char *text;
        int64_t nanoseconds;
    } cases[] = {{"1305031102.160407", 1305031102160407000},
                 {"-0.5", -500000000},
                 {"1.305031102160407e+09", 1305031102160407000},
                 {"1.403636579763555584e+18", 1403636579763555584},
                 {"25e-3", 25000000},
                 {"1403636579763555584", 1403636579763555584},
                 {"1403636579763", 1403636579763000000},
                 {"000000000012", 12000000000}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_int_equal(time_of(cases[i].text), cases[i].nanoseconds);
    clock_reading reading;
    int64_t time;
    assert_null(clock_scan("99999999999999999999", &reading));
    assert_non_null(clock_scan("9999999999999999999", &reading));
    assert_false(clock_nanoseconds(reading, clock_unit_for(reading.whole), &time));
}

static void a_unix_time_reads_the_same_in_every_form(void **state) {
    (void)state;
    const int64_t second = UNIT_SECOND;
    /* From 2001 to 2030, by a step that varies every digit. */
    for (int64_t time = second * second; time < 1900000000 * second; time += 987654321987654) {
        char names[4][64];
        snprintf(names[0], 64, "%" PRId64 ".png", time);
        snprintf(names[1], 64, "cam0_%" PRId64 ".%09" PRId64 "_640x480.raw", time / second,
                 time % second);
        snprintf(names[2], 64, "%" PRId64 "_%09" PRId64 ".png", time / second, time % second);
        snprintf(names[3], 64, "depth-%" PRId64 ".png", time / UNIT_MICROSECOND);
        for (int i = 0; i < 4; i++) {
            int64_t found;
            assert_true(unix_time_in_name(names[i], &found));
            assert_int_equal(found, i == 3 ? time - time % UNIT_MICROSECOND : time);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(timestamps_are_read_exactly),
                                       cmocka_unit_test(a_unix_time_reads_the_same_in_every_form)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
