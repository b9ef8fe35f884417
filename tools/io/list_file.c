/* Lists of frames. A line is "path", "timestamp path" as in TUM RGB-D, or two such pairs as in its
 * association files; # starts a comment line. */
#include "tools/io/file_list.h"
#include "tools/io/names.h"
#include "tools/io/text.h"
#include "tools/runtime/message.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const char BLANKS[] = " \t", SEPARATORS[] = " \t,;";

typedef struct {
    const char *path;
    size_t folder_length; /* of path, where its entries are relative to its folder */
    bool folder_settled;
    frame_role role;
    size_t line_number;
} list_reader;

static char *trim(char *text, const char *unwanted) {
    text += strspn(text, unwanted);
    size_t length = strlen(text);
    while (length && strchr(unwanted, text[length - 1]))
        text[--length] = 0;
    return text;
}

/* Where the path starts after a timestamp, or NULL. */
static char *after_timestamp(char *text, int64_t *timestamp) {
    bool quoted = *text == '"';
    const char *end = timestamp_scan(text + quoted, timestamp);
    if (!end)
        return NULL;
    char *rest = text + (end - text) + (quoted && *end == '"');
    size_t gap = strspn(rest, SEPARATORS);
    return gap && rest[gap] ? rest + gap : NULL;
}

/* Of "path timestamp path", keeps the half that suits the role. */
static char *choose_half(const list_reader *reader, char *first, int64_t *timestamp) {
    char *gap = first + strcspn(first, SEPARATORS);
    int64_t second_timestamp;
    char *second = after_timestamp(gap + strspn(gap, SEPARATORS), &second_timestamp);
    char separator = *gap;
    *gap = 0;
    if (!second || !format_of_path(first)) {
        *gap = separator;
        return first;
    }
    bool depth_is_first = strcasestr(first, "depth") && !strcasestr(second, "depth");
    if (depth_is_first == (reader->role == ROLE_DEPTH))
        return first;
    *timestamp = second_timestamp;
    return second;
}

static bool exists_in(const char *folder, size_t folder_length, const char *name) {
    char path[PATH_MAX];
    int length =
        snprintf(path, sizeof path, "%.*s%s", *name == '/' ? 0 : (int)folder_length, folder, name);
    return length < PATH_MAX && path_exists(path);
}

/* Paths are relative to the list or, if its first one is not found there, to the working folder. */
static bool locate(list_reader *reader, const char *name) {
    if (!exists_in(reader->path, reader->folder_length, name)) {
        if (reader->folder_settled || !path_exists(name))
            return false;
        reader->folder_length = 0;
    }
    reader->folder_settled |= *name != '/';
    return true;
}

static bool add_line(file_list *list, list_reader *reader, char *line) {
    int64_t timestamp = 0;
    char *name = locate(reader, line) ? NULL : after_timestamp(line, &timestamp);
    bool has_timestamp = name != NULL;
    name = has_timestamp ? choose_half(reader, name, &timestamp) : line;
    if (!locate(reader, name)) { /* as Windows and spreadsheets write paths */
        name = trim(name, "\" \t,;");
        for (char *c = name; (c = strchr(c, '\\'));)
            *c = '/';
    }
    if (!*name || !locate(reader, name))
        return cli_fail(
            "%s:%zu: there is no file '%.300s'; a line is 'path' or 'timestamp path', "
            "relative to the list, and # starts a comment%s",
            reader->path, reader->line_number, name,
            list->count || format_of_path(name) ? "" : ". A camera file goes after --camera");
    /* Through "./", a file named "-" is not standard input. */
    bool dash = !reader->folder_length && !strcmp(name, "-");
    if (!file_list_add(list, dash ? "." : reader->path,
                       *name == '/' ? 0 : reader->folder_length + dash, name))
        return false;
    list->entries[list->count - 1].has_timestamp = has_timestamp;
    list->entries[list->count - 1].timestamp = timestamp;
    return true;
}

bool file_list_add_listed(file_list *list, const char *list_path, frame_role role) {
    char *text = text_read(list_path), *rest = text;
    list_reader reader = {list_path, (size_t)(path_name(list_path) - list_path), .role = role};
    size_t first = list->count;
    bool done = text != NULL;
    while (done && rest) {
        char *line = trim(strsep(&rest, "\n"), BLANKS);
        reader.line_number++;
        if (line[strspn(line, SEPARATORS)] && line[*line == '"'] != '#')
            done = add_line(list, &reader, line);
    }
    free(text);
    return done && (list->count > first || cli_fail("%s: lists no files", list_path));
}
