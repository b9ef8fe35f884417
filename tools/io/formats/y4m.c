/* YUV4MPEG2: a header line, then a FRAME line before each frame's planes. */
#include "tools/io/names.h"
#include "tools/io/pixel_format.h"
#include "tools/runtime/message.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const char MAGIC[] = "YUV4MPEG2 ";
static const char *const LAYOUT_NAMES[] = {"mono", "420", "422", "444"}; /* by pixel_layout */
enum { LINE_SIZE = 1024, TAGS_SIZE = 32, ASSUMED_FPS = 30 /* the format must state some rate */ };

typedef struct {
    int width, height;
    pixel_format format;
    char tags[TAGS_SIZE]; /* interlacing and aspect ratio, as in "It A4:3" */
} y4m_state;

static bool recognise(const uint8_t *magic) {
    return !memcmp(magic, MAGIC, sizeof MAGIC - 1);
}

static const char PLAIN_TAGS[] = "Ip A1:1";

/* ---- Reading ---- */

static bool read_line(io_input *input, char line[LINE_SIZE]) {
    size_t length = 0;
    for (int c; (c = input_get(input)) != '\n'; line[length++] = (char)c) {
        if (c == INPUT_END)
            return input_fail_truncated(input);
        if (length + 1 == LINE_SIZE)
            return input_fail(input, "has a header line without an end; the file is damaged");
    }
    line[length] = 0;
    return true;
}

/* Returns where the number ends, and gives 0 for one that is absent or too large. */
static const char *scan_count(const char *text, int *count) {
    char *end;
    long value = strtol(text, &end, 10);
    *count = value > 0 && value <= INT_MAX ? (int)value : 0;
    return end;
}

static bool parse_layout(const char *text, pixel_format *format) {
    for (pixel_layout layout = PLANES_GRAY; layout <= PLANES_444; layout++) {
        size_t length = strlen(LAYOUT_NAMES[layout]);
        if (strncmp(text, LAYOUT_NAMES[layout], length) != 0)
            continue;
        format->layout = layout;
        format->bits = 8;
        text += length;
        if (!*text || word_is_among(text, "jpeg mpeg2 paldv"))
            return true;
        return !*scan_count(text + (*text == 'p'), &format->bits) && format->bits >= 8 &&
               format->bits <= 16;
    }
    return false;
}

static void parse_rate(const char *text, terrace_stream_info *info) {
    int numerator, denominator = 0;
    text = scan_count(text, &numerator);
    if (*text == ':')
        scan_count(text + 1, &denominator);
    if (numerator && denominator) {
        info->fps_numerator = (uint32_t)numerator;
        info->fps_denominator = (uint32_t)denominator;
    }
}

/* Gives the two words in one form, with what is unknown as progressive and square. */
static void format_tags(const char *interlacing, const char *aspect, char tags[TAGS_SIZE]) {
    int across = 0, down = 0;
    aspect = scan_count(aspect, &across);
    if (*aspect == ':')
        scan_count(aspect + 1, &down);
    snprintf(tags, TAGS_SIZE, "I%c A%d:%d",
             *interlacing == 't' || *interlacing == 'b' ? *interlacing : 'p',
             across && down ? across : 1, across && down ? down : 1);
}

static bool parse_header(frame_reader *reader, char *line, y4m_state *state) {
    *state = (y4m_state){.format = {.layout = PLANES_420, .bits = 8}};
    bool rate_assumed = false;
    const char *interlacing = "", *aspect = "";
    char *rest;
    strtok_r(line, " ", &rest);
    for (char *word; (word = strtok_r(NULL, " \r", &rest));) {
        if ((*word == 'W' || *word == 'H') &&
            *scan_count(word + 1, *word == 'W' ? &state->width : &state->height))
            return input_fail(&reader->input, "its size '%s' is not a number", word);
        interlacing = *word == 'I' ? word + 1 : interlacing;
        aspect = *word == 'A' ? word + 1 : aspect;
        if (*word == 'F')
            parse_rate(word + 1, &reader->info);
        if (*word == 'C' && !parse_layout(word + 1, &state->format))
            return input_fail(&reader->input,
                              "its layout %s is unknown; write it with ffmpeg's -pix_fmt gray, or "
                              "-pix_fmt gray16le -strict -1",
                              word);
        state->format.full_range |= !strcmp(word, "XCOLORRANGE=FULL");
        rate_assumed |= !strcmp(word, "XRATE=UNKNOWN");
    }
    format_tags(interlacing, aspect, state->tags);
    if (rate_assumed)
        reader->info.fps_numerator = reader->info.fps_denominator = 0;
    return (state->width && state->height) ||
           input_fail(&reader->input, "its header has no usable width and height");
}

/* A header may come again between frames, where files were joined. */
static read_result read_y4m(frame_reader *reader, io_image *image, bool skip) {
    y4m_state *state = reader->state;
    char line[LINE_SIZE];
    for (;;) {
        if (input_next(&reader->input) == INPUT_END)
            return READ_END;
        if (!read_line(&reader->input, line))
            return READ_FAILED;
        if (strncmp(line, MAGIC, sizeof MAGIC - 1) != 0)
            break;
        if (!parse_header(reader, line, state))
            return READ_FAILED;
    }
    if (strncmp(line, "FRAME", 5) != 0)
        return frame_if(input_fail(
            &reader->input, "frame %lld has no FRAME line; the header does not match the samples",
            (long long)reader->frames_read));
    if (strcmp(state->tags, PLAIN_TAGS) != 0)
        metadata_add(&reader->metadata, METADATA_Y4M_TAGS, state->tags, strlen(state->tags));
    return frame_if(pixels_read(reader, &state->format, state->width, state->height, image, skip));
}

/* ---- Writing ---- */

static void write_header(frame_writer *writer, const pixel_format *format, const io_image *image) {
    const sink_options *options = writer->options;
    bool rate_known = options->fps_numerator && options->fps_denominator;
    FILE *file = writer->output.file;
    char stored[TAGS_SIZE] = "", tags[TAGS_SIZE];
    metadata_find_text(writer->metadata, METADATA_Y4M_TAGS, stored, sizeof stored);
    format_tags(stored + strlen("I"), stored + strlen("Ip A"), tags);
    fprintf(file, "%sW%d H%d F%u:%u %s C%s", MAGIC, image->width, image->height,
            rate_known ? options->fps_numerator : ASSUMED_FPS,
            rate_known ? options->fps_denominator : 1, tags, LAYOUT_NAMES[format->layout]);
    if (format->bits > 8)
        fprintf(file, "%s%d", format->layout == PLANES_GRAY ? "" : "p", format->bits);
    else if (format->layout == PLANES_420)
        fputs("jpeg", file);
    /* Depth is marked as full range so that no player stretches it. */
    fprintf(file, " XCOLORRANGE=%s%s\n",
            image->channels == 1 || format->full_range ? "FULL" : "LIMITED",
            rate_known ? "" : " XRATE=UNKNOWN");
}

static bool has_name(const pixel_format *format) {
    return !format->big_endian && format->bits != WORD_BITS && format->layout <= PLANES_444;
}

/* The depths that ffmpeg reads. */
static bool has_usual_depth(const pixel_format *format) {
    return format->bits != 11 && format->bits != 13 && format->bits != 15 &&
           (format->bits != 14 || format->layout != PLANES_GRAY);
}

bool y4m_output_format(const sink_options *options, const char *path, const io_image *image,
                       pixel_format *format) {
    *format = pixel_format_for(image, image->channels == 3 ? PLANES_420 : PLANES_GRAY);
    if (!pixel_format_override(options, image, format))
        return false;
    if (!has_name(format))
        return cli_usage("%s: Y4M cannot hold %s; write raw samples instead", path,
                         options->pix_fmt);
    if (options->pix_fmt && !has_usual_depth(format))
        return cli_usage("%s: Y4M has no %s that other programs read; choose 8, 9, 10, 12 or 16 "
                         "bits, or write raw samples",
                         path, options->pix_fmt);
    return true;
}

static bool write_y4m(frame_writer *writer, const io_image *image) {
    pixel_format format;
    bool restored = pixel_format_restored(writer, &format) && has_name(&format);
    if (!(restored || y4m_output_format(writer->options, writer->output.name, image, &format)) ||
        !pixels_can_hold(&writer->output, &format, image))
        return false;
    if (!writer->output.whole_frames)
        write_header(writer, &format, image);
    fputs("FRAME\n", writer->output.file);
    return pixels_write(writer, &format, image);
}

const file_format y4m_format = {.name = "Y4M",
                                .extensions = "y4m",
                                .recognise = recognise,
                                .state_size = sizeof(y4m_state),
                                .read = read_y4m,
                                .holds = HOLDS_INTEGERS | HOLDS_COLOR | HOLDS_SEQUENCE,
                                .write = write_y4m};
