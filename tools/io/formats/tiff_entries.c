/* A TIFF page's tags as they stand in the file. An entry is a 16-bit tag, a 16-bit type and two
 * words: the count, and the values or their offset. A word has 8 bytes in BigTIFF, else 4. */
#include "tools/io/formats/tiff.h"

#include <unistd.h>

enum { MAX_ENTRIES = 4096 }; /* libtiff's own limit */

static size_t word_size(TIFF *file) {
    return TIFFIsBigTIFF(file) ? 8 : 4;
}

static size_t count_size(TIFF *file) {
    return TIFFIsBigTIFF(file) ? 8 : 2;
}

static uint64_t integer_at(const uint8_t *bytes, size_t size, bool big_endian) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[big_endian ? i : size - 1 - i];
    return value;
}

static bool read_at(TIFF *file, uint64_t offset, void *data, size_t size) {
    return offset <= INT64_MAX &&
           pread(TIFFFileno(file), data, size, (off_t)offset) == (ssize_t)size;
}

bool tiff_entries_read(TIFF *file, trc_buffer *entries) {
    uint8_t bytes[8];
    uint64_t offset = TIFFCurrentDirOffset(file);
    trc_buffer_clear(entries);
    if (!read_at(file, offset, bytes, count_size(file)))
        return false;
    uint64_t count = integer_at(bytes, count_size(file), TIFFIsBigEndian(file));
    size_t size = count * (4 + 2 * word_size(file));
    if (count > MAX_ENTRIES || !trc_buffer_reserve(entries, size) ||
        !read_at(file, offset + count_size(file), entries->data, size))
        return false;
    entries->size = size;
    return true;
}

tiff_entry tiff_entry_find(TIFF *file, const trc_buffer *entries, unsigned tag) {
    bool big_endian = TIFFIsBigEndian(file);
    size_t word = word_size(file);
    for (size_t at = 0; at < entries->size; at += 4 + 2 * word) {
        const uint8_t *bytes = entries->data + at;
        if (integer_at(bytes, 2, big_endian) != tag)
            continue;
        tiff_entry entry = {(TIFFDataType)integer_at(bytes + 2, 2, big_endian),
                            integer_at(bytes + 4, word, big_endian),
                            integer_at(bytes + 4 + word, word, big_endian)};
        size_t width = (size_t)TIFFDataWidth(entry.type);
        if (!width || entry.count > UINT32_MAX)
            break;
        if (entry.count * width <= word)
            entry.offset = TIFFCurrentDirOffset(file) + count_size(file) + at + 4 + word;
        return entry;
    }
    return (tiff_entry){0};
}

bool tiff_entry_values(TIFF *file, tiff_entry entry, uint64_t first, size_t count, void *values) {
    size_t width = (size_t)TIFFDataWidth(entry.type);
    if (first >= entry.count || count > entry.count - first ||
        !read_at(file, entry.offset + first * width, values, count * width))
        return false;
    size_t parts = entry.type == TIFF_RATIONAL ? 2 : 1;
    if (TIFFIsBigEndian(file))
        swap_bytes(values, count * parts, width / parts);
    return true;
}

bool tiff_entry_integer(TIFF *file, tiff_entry entry, uint64_t index, uint64_t *value) {
    _Alignas(uint64_t) uint8_t bytes[8] = {0};
    bool done = tiff_entry_values(file, entry, index, 1, bytes);
    *value = integer_at(bytes, sizeof bytes, false);
    return done;
}
