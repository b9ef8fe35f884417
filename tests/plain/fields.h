// The bit fields of headers (docs/format.md, "Header"). Each refuses what is cut short or too
// large.
#ifndef PLAIN_FIELDS_H
#define PLAIN_FIELDS_H

#include "tests/plain/conventions.h"

typedef struct {
    bytes data;
    integer bits_read;
    integer spare_bits; // at the end of `data`, which may not be read
    // A lenient reader refuses nothing. It notes that it has failed, and its values are then void.
    bool lenient, failed;
} fields;

// Refuses, or fails a lenient reader, unless the condition holds. Returns the condition.
bool check_field(fields *f, bool condition, const char *reason);

bool read_flag(fields *f);
uint64_t read_u(fields *f, integer n);
integer read_g(fields *f, integer k, integer limit);
uint64_t read_unsigned(fields *f);
integer read_signed(fields *f);
double read_real(fields *f);

// The bytes that follow the fields and their padding.
bytes after_padding(const fields *f);

// Cuts `size` bytes from the front of `rest`, and refuses if they are not there.
bytes take(bytes *rest, uint64_t size);

#endif
