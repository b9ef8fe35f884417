/* Timestamps as lists and file names write them. A clock may count seconds, milli-, micro- or
 * nanoseconds, so all of a file's readings are scanned before any is converted. */
#ifndef IO_TIMESTAMPS_H
#define IO_TIMESTAMPS_H

#include <stdbool.h>
#include <stdint.h>

/* A decimal number in a unit that is not known yet, exact to nine places. */
typedef struct {
    bool negative;
    uint64_t whole;
    uint32_t billionths;
} clock_reading;

/* The value of each is its length in nanoseconds. */
typedef enum {
    UNIT_UNKNOWN = 0,
    UNIT_NANOSECOND = 1,
    UNIT_MICROSECOND = 1000,
    UNIT_MILLISECOND = 1000000,
    UNIT_SECOND = 1000000000
} clock_unit;

/* Returns where the number ends, or NULL if text starts with none. It may have an exponent. */
const char *clock_scan(const char *text, clock_reading *reading);

/* The longest unit in which a reading of this size is a time that a stream can hold. For Unix times
 * since 1973 that is their true unit. */
clock_unit clock_unit_for(uint64_t largest_whole);

/* The unit that a heading such as "timestamp [ns]" or "time_ms" states, if any. */
clock_unit clock_unit_named(const char *heading);

/* Returns false, silently, if the time does not fit. */
bool clock_nanoseconds(clock_reading reading, clock_unit unit, int64_t *nanoseconds);

/* Whether a file's name holds exactly one Unix time, as depth_1403636579.1.png does. */
bool unix_time_in_name(const char *name, int64_t *nanoseconds);

#endif
