/* The record of what a file says besides its samples. */
#include "tools/io/file_metadata.h"

#include <endian.h>
#include <string.h>

static const uint8_t SIGNATURE[] = {'T', 'F', 1};

typedef struct __attribute__((packed)) {
    uint16_t key;
    uint32_t size;
} entry_header;

void metadata_add(trc_buffer *record, unsigned key, const void *value, size_t size) {
    entry_header header = {htole16((uint16_t)key), htole32((uint32_t)size)};
    if (!record->size)
        trc_buffer_append(record, SIGNATURE, sizeof SIGNATURE);
    trc_buffer_append(record, &header, sizeof header);
    trc_buffer_append(record, value, size);
}

void metadata_copy(trc_buffer *record, byte_span from) {
    trc_buffer_clear(record);
    if (from.size)
        trc_buffer_append(record, from.data, from.size);
}

byte_span metadata_find(byte_span record, unsigned key) {
    if (record.size < sizeof SIGNATURE || memcmp(record.data, SIGNATURE, sizeof SIGNATURE) != 0)
        return (byte_span){0};
    entry_header header;
    for (size_t at = sizeof SIGNATURE; record.size - at >= sizeof header;) {
        memcpy(&header, record.data + at, sizeof header);
        at += sizeof header;
        size_t size = le32toh(header.size);
        if (size > record.size - at)
            break;
        if (le16toh(header.key) == key)
            return (byte_span){record.data + at, size};
        at += size;
    }
    return (byte_span){0};
}

bool metadata_find_text(byte_span record, unsigned key, char *text, size_t size) {
    byte_span value = metadata_find(record, key);
    if (!value.size || value.size >= size)
        return false;
    for (size_t i = 0; i < value.size; i++)
        if (value.data[i] < ' ' || value.data[i] > '~')
            return false;
    memcpy(text, value.data, value.size);
    text[value.size] = 0;
    return true;
}

int metadata_find_byte(byte_span record, unsigned key) {
    byte_span value = metadata_find(record, key);
    return value.size == 1 ? *value.data : 0;
}

static bool same_value(byte_span a, byte_span b, unsigned key) {
    byte_span x = metadata_find(a, key), y = metadata_find(b, key);
    return x.size == y.size && (!x.size || !memcmp(x.data, y.data, x.size));
}

bool metadata_same_storage(byte_span a, byte_span b) {
    return same_value(a, b, METADATA_PIXEL_FORMAT) && same_value(a, b, METADATA_SAMPLE_TYPE) &&
           same_value(a, b, METADATA_NPY_AXES);
}

const metadata_meaning *metadata_difference(byte_span a, byte_span b, const char *except) {
    static const metadata_meaning meanings[] = {
        {METADATA_PFM_SCALE, "PFM", "scale"}, {METADATA_EXR_WINDOWS, "OpenEXR", "data window"},
        {274, "TIFF", "orientation"},         {33550, "TIFF", "pixel scale"},
        {33922, "TIFF", "map position"},      {34264, "TIFF", "map position"},
        {34735, "TIFF", "coordinate system"}, {42112, "TIFF", "GDAL metadata"},
        {42113, "TIFF", "no-data value"},     {0}};
    for (const metadata_meaning *meaning = meanings; meaning->key; meaning++)
        if (strcmp(meaning->format, except) != 0 && !same_value(a, b, meaning->key))
            return meaning;
    return NULL;
}
