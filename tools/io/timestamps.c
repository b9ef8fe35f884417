/* Timestamps as lists and file names write them. */
#include "tools/io/timestamps.h"

#include "tools/io/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char DIGITS[] = "0123456789";
enum { FRACTION_DIGITS = 9, MAX_EXPONENT = 32 };

/* Unix times in seconds have ten digits from the year 2001 on, and reach 2^32 in 2106. */
enum { UNIX_SECOND_DIGITS = 10 };
static const int64_t MAX_UNIX_SECONDS = UINT32_MAX;

static bool is_digit(char c) {
    return isdigit((unsigned char)c);
}

/* The next digit of a number that ends at `end`, skipping its point. Zeros follow the last. */
static unsigned take_digit(const char **digit, const char *end) {
    *digit += *digit < end && **digit == '.';
    return *digit < end ? (unsigned)(*(*digit)++ - '0') : 0;
}

const char *clock_scan(const char *text, clock_reading *reading) {
    *reading = (clock_reading){.negative = *text == '-'};
    const char *digit = text + reading->negative;
    long places = (long)strspn(digit, DIGITS);
    if (!places)
        return NULL;
    const char *digits_end = digit + places;
    if (*digits_end == '.' && is_digit(digits_end[1]))
        digits_end += 1 + strspn(digits_end + 1, DIGITS);
    const char *end = digits_end;
    if ((*end == 'e' || *end == 'E') && is_digit(end[1 + (end[1] == '+' || end[1] == '-')])) {
        char *after;
        long exponent = strtol(end + 1, &after, 10);
        if (exponent < -MAX_EXPONENT || exponent > MAX_EXPONENT)
            return NULL;
        places += exponent;
        end = after;
    }
    for (long i = 0; i < places; i++)
        if (__builtin_mul_overflow(reading->whole, 10, &reading->whole) ||
            __builtin_add_overflow(reading->whole, take_digit(&digit, digits_end), &reading->whole))
            return NULL;
    for (long i = places; i < places + FRACTION_DIGITS; i++)
        reading->billionths =
            10 * reading->billionths + (i < 0 ? 0 : take_digit(&digit, digits_end));
    return end;
}

clock_unit clock_unit_for(uint64_t largest_whole) {
    uint64_t unit = UNIT_SECOND;
    while (unit > UNIT_NANOSECOND && largest_whole >= INT64_MAX / unit)
        unit /= 1000;
    return (clock_unit)unit;
}

clock_unit clock_unit_named(const char *heading) {
    static const struct {
        const char *words;
        clock_unit unit;
    } UNITS[] = {{"ns nsec nanos nanoseconds", UNIT_NANOSECOND},
                 {"us usec micros microseconds", UNIT_MICROSECOND},
                 {"ms msec millis milliseconds", UNIT_MILLISECOND},
                 {"s sec secs seconds", UNIT_SECOND}};
    for (size_t i = 0; i < sizeof UNITS / sizeof *UNITS; i++)
        if (text_has_word(heading, UNITS[i].words))
            return UNITS[i].unit;
    return UNIT_UNKNOWN;
}

bool clock_nanoseconds(clock_reading reading, clock_unit unit, int64_t *nanoseconds) {
    int64_t size;
    if (__builtin_mul_overflow(reading.whole, (int64_t)unit, &size) ||
        __builtin_add_overflow(size, reading.billionths / (UNIT_SECOND / unit), &size))
        return false;
    *nanoseconds = reading.negative ? -size : size;
    return true;
}

/* ---- In names ---- */

static int two_digits(const char *text) {
    return 10 * (text[0] - '0') + text[1] - '0';
}

/* 2024013112 is more likely an hour of January 2024 than a Unix time in 2034. */
static bool starts_with_date(const char *digits) {
    int century = two_digits(digits), month = two_digits(digits + 4), day = two_digits(digits + 6);
    return century == 20 && month >= 1 && month <= 12 && day >= 1 && day <= 31;
}

static bool scan_unix_time(const char *digits, size_t length, int64_t *nanoseconds) {
    clock_reading reading;
    if (length < UNIX_SECOND_DIGITS || (length - UNIX_SECOND_DIGITS) % 3 || *digits == '0' ||
        starts_with_date(digits))
        return false;
    const char *end = clock_scan(digits, &reading);
    if (!end)
        return false;
    /* ROS stamps are often written as SECONDS_NANOSECONDS. */
    if (end == digits + UNIX_SECOND_DIGITS && (*end == '_' || *end == '-') &&
        strspn(end + 1, DIGITS) == FRACTION_DIGITS)
        reading.billionths = (uint32_t)strtoul(end + 1, NULL, 10);
    return clock_nanoseconds(reading, clock_unit_for(reading.whole), nanoseconds) &&
           *nanoseconds / UNIT_SECOND <= MAX_UNIX_SECONDS;
}

bool unix_time_in_name(const char *name, int64_t *nanoseconds) {
    int found = 0;
    for (const char *digits = name; *(digits += strcspn(digits, DIGITS));) {
        size_t length = strspn(digits, DIGITS);
        bool fraction = digits - name >= 2 && digits[-1] == '.' && is_digit(digits[-2]);
        int64_t time;
        if (!fraction && scan_unix_time(digits, length, &time)) {
            *nanoseconds = time;
            found++;
        }
        digits += length;
    }
    return found == 1;
}
