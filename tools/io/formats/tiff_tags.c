/* The TIFF tags that give the samples a place or a meaning, to and from a frame's metadata. */
#include "tools/io/formats/tiff.h"

#include <endian.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TAG_GDAL_NODATA = 42113, MAX_TAG_SIZE = TERRACE_MAX_METADATA / 2 };

/* A count of 0 is any. */
typedef struct {
    uint16_t tag, count;
    TIFFDataType type;
} kept_tag;

static const kept_tag KEPT_TAGS[] = {
    {TIFFTAG_PHOTOMETRIC, 1, TIFF_SHORT},
    {TIFFTAG_ORIENTATION, 1, TIFF_SHORT},
    {TIFFTAG_XRESOLUTION, 1, TIFF_RATIONAL},
    {TIFFTAG_YRESOLUTION, 1, TIFF_RATIONAL},
    {TIFFTAG_RESOLUTIONUNIT, 1, TIFF_SHORT},
    {TIFFTAG_XPOSITION, 1, TIFF_RATIONAL},
    {TIFFTAG_YPOSITION, 1, TIFF_RATIONAL},
    {TIFFTAG_PAGENUMBER, 2, TIFF_SHORT},
    {TIFFTAG_PAGENAME, 0, TIFF_ASCII},
    {TIFFTAG_DATETIME, 0, TIFF_ASCII},
    {TIFFTAG_IMAGEDESCRIPTION, 0, TIFF_ASCII},
    {33550, 0, TIFF_DOUBLE}, /* GeoTIFF's pixel scale */
    {33922, 0, TIFF_DOUBLE}, /* tie points */
    {34264, 0, TIFF_DOUBLE}, /* transformation */
    {34735, 0, TIFF_SHORT},  /* keys */
    {34736, 0, TIFF_DOUBLE}, /* the keys' numbers */
    {34737, 0, TIFF_ASCII},  /* the keys' text */
    {42112, 0, TIFF_ASCII},  /* GDAL's metadata, with the samples' scale, offset and unit */
    {TAG_GDAL_NODATA, 0, TIFF_ASCII},
    {50844, 0, TIFF_DOUBLE}, /* rational polynomial coefficients */
    {0}};

/* ---- Descriptions ---- */

static const char IMAGEJ[] = "ImageJ=";

static bool starts_with(const char *text, const char *start) {
    return !strncmp(text, start, strlen(start));
}

/* Where the shape starts in tifffile's JSON, or NULL. */
static const char *shape_in(const char *text) {
    const char *key = *text == '{' ? strstr(text, "\"shape\": [") : NULL;
    return key ? strchr(key, '[') : NULL;
}

int64_t tiff_described_frames(TIFF *file, const io_image *shape, bool *follow) {
    const char *text = "";
    TIFFGetField(file, TIFFTAG_IMAGEDESCRIPTION, &text);
    double frames = 0;
    *follow = shape_in(text) && strstr(text, "\"truncated\": true");
    if (starts_with(text, IMAGEJ) && strstr(text, "\nimages=")) {
        frames = strtod(strstr(text, "\nimages=") + strlen("\nimages="), NULL);
    } else if (*follow) {
        frames = 1;
        char *at = (char *)shape_in(text);
        while (at && (*at == '[' || *at == ','))
            frames *= strtod(at + 1, &at);
        frames /= (double)image_pixels(shape) * shape->channels;
    }
    return frames >= 1 && frames <= UINT32_MAX ? (int64_t)frames : 0;
}

/* Keeps ImageJ's calibration, without the lines on how the stack is stored. */
static void keep_calibration(char *text) {
    static const char *const storage[] = {
        "images=", "channels=", "slices=", "frames=", "hyperstack=", NULL};
    char *to = text;
    bool calibrated = strstr(text, "\nunit=") || strstr(text, "\ncf=");
    for (const char *line = text, *end; calibrated && *line; line = end) {
        end = strchrnul(line, '\n');
        end += *end != 0;
        const char *const *word = storage;
        while (*word && !starts_with(line, *word))
            word++;
        if (!*word)
            to = (char *)memmove(to, line, (size_t)(end - line)) + (end - line);
    }
    *to = 0;
}

/* What describes how a file is stored would mislead the readers of another file. */
static void trim_description(char *text, bool same_storage) {
    bool shaped = shape_in(text), only_shape = shaped && strchr(text, ':') == strrchr(text, ':');
    if (starts_with(text, IMAGEJ))
        keep_calibration(text);
    else if (only_shape || (!same_storage && (shaped || strstr(text, "<OME"))))
        *text = 0;
}

/* ---- Reading ---- */

static double rational_value(const uint8_t *bytes) {
    uint32_t parts[2];
    memcpy(parts, bytes, sizeof parts);
    return parts[1] ? (double)le32toh(parts[0]) / le32toh(parts[1]) : 0;
}

/* Programs write 1 or 72 pixels a unit when they know of no resolution. */
static bool has_resolution(TIFF *file) {
    float across = 1, down = 1;
    TIFFGetField(file, TIFFTAG_XRESOLUTION, &across);
    TIFFGetField(file, TIFFTAG_YRESOLUTION, &down);
    return across != down || (across != 1 && across != 72);
}

/* Whether leaving the tag out changes nothing. */
static bool is_ordinary(TIFF *file, unsigned tag, const uint8_t *value) {
    switch (tag) {
    case TIFFTAG_PHOTOMETRIC:
        return *value != PHOTOMETRIC_MINISWHITE;
    case TIFFTAG_ORIENTATION:
        return *value == ORIENTATION_TOPLEFT;
    case TIFFTAG_XRESOLUTION:
    case TIFFTAG_YRESOLUTION:
    case TIFFTAG_RESOLUTIONUNIT:
        return !has_resolution(file);
    default:
        return false;
    }
}

/* Programs print the lowest float with too few digits, and GDAL takes it back as that float. */
static void declare_nodata(frame_reader *reader, const char *text, terrace_sample_type type) {
    char *end;
    double value = strtod(text, &end);
    if (fabs(fabs(value) / FLT_MAX - 1) < 1e-5)
        value = copysign(FLT_MAX, value);
    if (type == TERRACE_F32 && fabs(value) <= FLT_MAX)
        value = (float)value;
    if (end != text && (isfinite(value) ? sample_fits(type, value) : sample_is_float(type))) {
        ((tiff_reader *)reader->state)->hole = value;
        reader_declare_nodata(reader, value);
    }
}

static void read_tag(frame_reader *reader, kept_tag kept, const io_image *shape, bool alone) {
    tiff_reader *state = reader->state;
    tiff_entry entry = tiff_entry_find(state->file, &state->entries, kept.tag);
    size_t size = entry.count * (size_t)TIFFDataWidth(entry.type);
    if (!entry.count)
        return;
    /* Some writers give a short as a long, which starts with the same two bytes. */
    bool widened = kept.type == TIFF_SHORT && entry.type == TIFF_LONG && entry.count == 1;
    bool fits = (entry.type == kept.type || widened) &&
                (!kept.count || entry.count == kept.count) &&
                size + state->metadata.size <= MAX_TAG_SIZE;
    char *value = fits ? calloc(1, size + 1) : NULL;
    state->metadata.failed |= fits && !value;
    if (value && tiff_entry_values(state->file, entry, 0, entry.count, value)) {
        if (kept.tag == TIFFTAG_IMAGEDESCRIPTION)
            trim_description(value, alone && shape->channels == 1);
        if (kept.tag == TAG_GDAL_NODATA)
            declare_nodata(reader, value, shape->type);
        size = kept.type == TIFF_ASCII ? strlen(value) : widened ? 2 : size;
        if (size && !is_ordinary(state->file, kept.tag, (const uint8_t *)value))
            metadata_add(&state->metadata, kept.tag, value, size);
    } else if (!state->metadata.failed) {
        reader_warn(reader, UNREAD_TAG, "its tag %d is malformed or too long, and is not kept",
                    kept.tag);
    }
    free(value);
}

void tiff_tags_read(frame_reader *reader, const io_image *shape, bool alone) {
    tiff_reader *state = reader->state;
    trc_buffer_clear(&state->metadata);
    state->hole = 0;
    reader->info.nodata_count = 0;
    for (const kept_tag *kept = KEPT_TAGS; kept->tag; kept++)
        read_tag(reader, *kept, shape, alone);
}

/* ---- Writing ---- */

/* `values` are in the machine's byte order, and end with a NUL. */
static bool set_values(TIFF *file, kept_tag kept, const void *values, uint32_t count) {
    const uint16_t *shorts = values;
    if (kept.count == 2)
        return TIFFSetField(file, kept.tag, shorts[0], shorts[1]);
    if (kept.count == 1)
        return TIFFSetField(file, kept.tag, shorts[0]);
    bool text = kept.type == TIFF_ASCII;
    const TIFFFieldInfo info = {kept.tag,     TIFF_VARIABLE, TIFF_VARIABLE, kept.type,
                                FIELD_CUSTOM, true,          !text,         "private"};
    if (!TIFFFindField(file, kept.tag, TIFF_ANY) && TIFFMergeFieldInfo(file, &info, 1))
        return false;
    const TIFFField *field = TIFFFieldWithTag(file, kept.tag);
    return field && (TIFFFieldPassCount(field) ? TIFFSetField(file, kept.tag, count + text, values)
                                               : text && TIFFSetField(file, kept.tag, values));
}

static bool is_valid(kept_tag kept, byte_span value) {
    size_t width = (size_t)TIFFDataWidth(kept.type);
    if (!value.size || value.size % width || (kept.count && value.size != kept.count * width))
        return false;
    unsigned first = kept.type == TIFF_SHORT ? value.data[0] | (unsigned)value.data[1] << 8 : 0;
    return kept.tag == TIFFTAG_PHOTOMETRIC      ? first == PHOTOMETRIC_MINISWHITE
           : kept.tag == TIFFTAG_ORIENTATION    ? first >= 1 && first <= ORIENTATION_LEFTBOT
           : kept.tag == TIFFTAG_RESOLUTIONUNIT ? first >= 1 && first <= RESUNIT_CENTIMETER
                                                : true;
}

static bool write_tag(TIFF *file, kept_tag kept, byte_span value) {
    if (kept.type == TIFF_RATIONAL)
        return TIFFSetField(file, kept.tag, rational_value(value.data));
    size_t width = (size_t)TIFFDataWidth(kept.type);
    void *values = calloc(1, value.size + 1);
    if (!values)
        return false;
    memcpy(values, value.data, value.size);
    if (HOST_IS_BIG_ENDIAN)
        swap_bytes(values, value.size / width, width);
    bool done = set_values(file, kept, values, (uint32_t)(value.size / width));
    free(values);
    return done;
}

bool tiff_tags_write(TIFF *file, byte_span metadata) {
    for (const kept_tag *kept = KEPT_TAGS; kept->tag; kept++) {
        byte_span value = metadata_find(metadata, kept->tag);
        if (is_valid(*kept, value) && !write_tag(file, *kept, value))
            return false;
    }
    return true;
}
