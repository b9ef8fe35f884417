// The bit fields of headers.
#include "tests/plain/fields.h"

#include <string.h>

bool check_field(fields *f, bool condition, const char *reason) {
    require(condition || f->lenient, reason);
    f->failed = f->failed || !condition;
    return condition;
}

bool read_flag(fields *f) {
    integer at = f->bits_read;
    if (!check_field(f, at < 8 * f->data.size - f->spare_bits, "a field is cut short"))
        return false;
    f->bits_read++;
    return f->data.data[at / 8] >> (7 - at % 8) & 1;
}

uint64_t read_u(fields *f, integer n) {
    uint64_t v = 0;
    for (integer i = 0; i < n; i++)
        v = v << 1 | read_flag(f);
    return v;
}

integer read_g(fields *f, integer k, integer limit) {
    integer base = 0;
    for (; base <= limit && read_flag(f); k++)
        base += shl(1, k);
    integer v = base + (integer)read_u(f, k);
    return check_field(f, v <= limit, "a field is above its limit") ? v : 0;
}

uint64_t read_unsigned(fields *f) {
    integer n = read_g(f, 2, 64);
    return n == 0 ? 0 : ((uint64_t)1 << (n - 1)) + read_u(f, n - 1);
}

integer read_signed(fields *f) {
    bool negative = read_flag(f);
    uint64_t v = read_unsigned(f);
    if (!check_field(f, v <= INT64_MAX, "a signed field is too large"))
        return 0;
    return negative ? -1 - (integer)v : (integer)v;
}

double read_real(fields *f) {
    if (!read_flag(f))
        return 0;
    if (!read_flag(f)) {
        uint64_t pattern = read_u(f, 64);
        double v;
        memcpy(&v, &pattern, sizeof v);
        return v;
    }
    double power = 1;
    for (integer d = read_g(f, 0, 22); d > 0; d--)
        power *= 10;
    return (double)read_signed(f) / power;
}

bytes after_padding(const fields *f) {
    bytes rest = f->data;
    take(&rest, (f->bits_read + 7) / 8);
    return rest;
}

bytes take(bytes *rest, uint64_t size) {
    require(size <= (uint64_t)rest->size, "a size does not fit");
    bytes front = {rest->data, (integer)size};
    if (size > 0)
        *rest = (bytes){rest->data + size, rest->size - front.size};
    return front;
}
