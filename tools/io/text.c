/* Text files as editors save them, and text on its way into JSON. */
#include "tools/io/text.h"

#include "common/buffer.h"
#include "tools/io/input.h"
#include "tools/io/output.h"
#include "tools/runtime/message.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

/* Room for a list of some millions of frames. */
enum { LARGEST_TEXT = 256 << 20 };

static bool read_all(io_input *input, trc_buffer *bytes) {
    for (size_t count = 1; count; bytes->size += count) {
        if (bytes->size > LARGEST_TEXT || input->size > LARGEST_TEXT)
            return input_fail(input, "is over 256 MB, too large for a text file");
        if (!trc_buffer_reserve(bytes, INPUT_BUFFER_SIZE))
            return cli_out_of_memory();
        count = input_some(input, bytes->data + bytes->size, INPUT_BUFFER_SIZE);
    }
    return !input->failed;
}

static bool convert_utf16(io_input *input, trc_buffer *bytes) {
    trc_buffer utf8 = {0};
    if (!trc_buffer_reserve(&utf8, 2 * bytes->size + 1))
        return cli_out_of_memory();
    char *from = (char *)bytes->data, *to = (char *)utf8.data;
    size_t left = bytes->size, room = 2 * bytes->size;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter != -1) {
        iconv(converter, &from, &left, &to, &room);
        iconv_close(converter);
    }
    utf8.size = 2 * bytes->size - room;
    trc_buffer_swap(bytes, &utf8);
    trc_buffer_free(&utf8);
    return !left || input_fail(input, "cannot be read as UTF-16; save it as UTF-8");
}

static bool starts_with(const trc_buffer *bytes, const char *mark) {
    return bytes->size >= strlen(mark) && !memcmp(bytes->data, mark, strlen(mark));
}

static bool tidy(io_input *input, trc_buffer *bytes) {
    if ((starts_with(bytes, "\xff\xfe") || starts_with(bytes, "\xfe\xff")) &&
        !convert_utf16(input, bytes))
        return false;
    if (!bytes->data || memchr(bytes->data, 0, bytes->size))
        return input_fail(input, "is not a text file; if it is one, save it as UTF-8");
    uint8_t *text = bytes->data, *end = text;
    text[bytes->size] = 0; /* both readers leave room */
    for (size_t i = starts_with(bytes, "\xef\xbb\xbf") ? 3 : 0; i < bytes->size; i++)
        if (text[i] != '\r' || text[i + 1] != '\n')
            *end++ = text[i] == '\r' ? '\n' : text[i];
    *end = 0;
    return true;
}

char *text_read(const char *path) {
    io_input input;
    if (!output_protect(path) || !input_open(&input, path))
        return NULL;
    trc_buffer bytes = {0};
    if (!read_all(&input, &bytes) || !tidy(&input, &bytes))
        trc_buffer_free(&bytes);
    input_close(&input);
    return (char *)bytes.data;
}

/* The length of the well-formed UTF-8 character at text, or 0. */
static int character_length(const unsigned char *text) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    int length = text[0] < 0x80   ? 1
                 : text[0] < 0xc0 ? 0
                 : text[0] < 0xe0 ? 2
                 : text[0] < 0xf0 ? 3
                                  : 4;
    uint32_t code = text[0] & (0xffu >> length);
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code < 0xe000;
    return code >= least[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

void text_print_json(FILE *file, const char *text) {
    fputc('"', file);
    for (const unsigned char *c = (const unsigned char *)text; *c;) {
        int length = character_length(c);
        if (!length)
            fputs("\\ufffd", file);
        else if (*c == '"' || *c == '\\')
            fprintf(file, "\\%c", *c);
        else if (*c < ' ' || *c == 0x7f)
            fprintf(file, "\\u%04x", *c);
        else
            fwrite(c, 1, (size_t)length, file);
        c += length ? length : 1;
    }
    fputc('"', file);
}

void text_print_visible(FILE *file, const char *text) {
    for (; *text; text++)
        fputc((unsigned char)*text < ' ' || *text == 0x7f ? '?' : *text, file);
}
