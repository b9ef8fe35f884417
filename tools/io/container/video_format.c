/* Video containers in the table of formats, and how they are told from other files. */
#include "tools/io/container/container.h"

#include <string.h>

static const char MATROSKA_MAGIC[] = "\x1a\x45\xdf\xa3";

bool input_is_matroska(io_input *input) {
    const uint8_t *magic;
    return input_peek(input, 4, &magic) == 4 && !memcmp(magic, MATROSKA_MAGIC, 4);
}

/* The usual ones. Others go by their extension, or by container_probe. */
static bool recognise(const uint8_t *magic) {
    return !memcmp(magic, MATROSKA_MAGIC, 4) || !memcmp(magic + 4, "ftyp", 4) ||
           !memcmp(magic + 8, "AVI ", 4) || !memcmp(magic, "nut/multimed", MAGIC_SIZE);
}

/* It is read as any other video is. */
const file_format matroska_format = {.name = "Matroska",
                                     .extensions = "mkv",
                                     .holds = HOLDS_INTEGERS | HOLDS_COLOR | HOLDS_SEQUENCE,
                                     .write = video_file_write,
                                     .finish = video_file_finish,
                                     .release = video_file_release};

const file_format video_format = {
    .name = "video",
    .extensions = "mp4 m4v mov webm avi nut mpg mpeg ts m2ts mts mxf flv wmv ogv ivf gif h264 264 "
                  "h265 265 hevc av1 obu mjpeg mjpg",
    .recognise = recognise,
    .state_size = sizeof(void *),
    .read = video_file_read,
    .count = video_file_count,
    .close = video_file_close};
