/* Text files as editors and spreadsheets save them, and text on its way into JSON. */
#include "tools/io/text.h"

#include "common/buffer.h"
#include "tools/io/input.h"
#include "tools/io/names.h"
#include "tools/io/output.h"
#include "tools/runtime/message.h"

#include <ctype.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

/* Room for a list of some millions of frames. */
enum { MAX_TEXT_BYTES = 256 << 20 };

static bool read_all(io_input *input, trc_buffer *bytes) {
    for (size_t count = 1; count; bytes->size += count) {
        if (bytes->size > MAX_TEXT_BYTES || input->size > MAX_TEXT_BYTES)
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

static bool normalise(io_input *input, trc_buffer *bytes) {
    if ((starts_with(bytes, "\xff\xfe") || starts_with(bytes, "\xfe\xff")) &&
        !convert_utf16(input, bytes))
        return false;
    if (!bytes->data || memchr(bytes->data, 0, bytes->size))
        return input_fail(input, "is not a text file; if it is one, save it as UTF-8");
    uint8_t *text = bytes->data, *end = text;
    text[bytes->size] = 0; /* read_all and convert_utf16 leave room for it */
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
    if (!read_all(&input, &bytes) || !normalise(&input, &bytes))
        trc_buffer_free(&bytes);
    input_close(&input);
    return (char *)bytes.data;
}

/* ---- Words and cells ---- */

bool text_has_word(const char *text, const char *words) {
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        size_t length = 0;
        while (isalpha(at[length]) && !(length && isupper(at[length]) && islower(at[length - 1])))
            length++;
        char word[32] = "";
        if (length && length < sizeof word) {
            memcpy(word, at, length);
            if (word_is_among(word, words))
                return true;
        }
        at += length ? length : 1;
    }
    return false;
}

bool text_is_spreadsheet_error(const char *line) {
    line += *line == '"';
    size_t length = strcspn(line, "\" \t,;"), hashes = strspn(line, "#");
    if (!hashes)
        return false;
    if (hashes == length) /* a number too wide for its column */
        return hashes > 2 && line[length] && strchr(",;", line[length]);
    /* Each language has its own values, but all are in capitals. */
    for (size_t i = 1; i < length; i++)
        if (islower((unsigned char)line[i]))
            return false;
    const char *after = line + length + (line[length] == '"');
    bool ends_cell = *after != ' ' || strchr(after + 1, ' ') == NULL;
    bool is_known = !strncmp(line, "#N/A", 4) || !strncmp(line, "#DIV/0!", 7) ||
                    (length == 3 && !strncmp(line, "#NV", 3));
    return is_known || (length > 3 && strchr("!?", line[length - 1]) && ends_cell);
}

int text_split_cells(char *line, char delimiter, char *cells[MAX_CELLS + 1]) {
    int count = 0;
    for (int i = 0; i <= MAX_CELLS; i++) {
        line += strspn(line, " ");
        char *to = cells[i] = line;
        bool quoted = *line == '"', inside = false;
        for (; *line && (inside || *line != delimiter); line++) {
            if (!quoted || *line != '"')
                *to++ = *line;
            else if (inside && line[1] == '"')
                *to++ = *line++;
            else
                inside = !inside;
        }
        line += *line != 0;
        while (to > cells[i] && to[-1] == ' ')
            to--;
        *to = 0;
        count = to > cells[i] ? i + 1 : count;
    }
    cells[MAX_CELLS] = "";
    return count;
}

/* ---- Printing ---- */

/* The length of the well-formed UTF-8 character at text, or 0. */
static int character_length(const unsigned char *text) {
    static const uint32_t min_code[] = {0, 0, 0x80, 0x800, 0x10000};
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
    return code >= min_code[length] && code <= 0x10ffff && !surrogate ? length : 0;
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
