/* Reads a list of frames: finds the files that its lines name, and gives them their times.
 * docs/inputs.md has the forms that a list takes. */
#include "tools/io/list_line.h"
#include "tools/io/names.h"
#include "tools/io/text.h"
#include "tools/runtime/message.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Where relative paths start. The first one that is found settles it for the list. */
typedef enum { BESIDE_LIST, IN_WORKING_FOLDER, IN_FOLDER_OF_LIST_NAME, BASE_COUNT } path_base;

/* How far down a header row is looked for. */
enum { MAX_HEADER_LINES = 100 };

typedef enum { HALF_UNKNOWN = -1, HALF_FIRST, HALF_SECOND } association_half;

typedef struct {
    const char *path;
    frame_role role;
    file_list *list;
    size_t first_entry, line_number;
    path_base base;
    bool base_settled;
    list_columns columns;
    association_half depth_half; /* as the files' contents showed it */
    trc_buffer times;            /* a clock_reading for each entry */
    uint64_t largest_time;
} list_reader;

/* ---- Finding files ---- */

static bool exists_at(const list_reader *reader, path_base base, const char *name, char *path) {
    const char *list = reader->path;
    int folder = (int)(path_name(list) - list), stem = (int)(path_extension(list) - list) - 1;
    /* Through "./", a file named "-" is not standard input. */
    int length = *name == '/' ? snprintf(path, PATH_MAX, "%s", name)
                 : base == IN_FOLDER_OF_LIST_NAME
                     ? snprintf(path, PATH_MAX, "%.*s/%s", stem, list, name)
                 : base == BESIDE_LIST && folder
                     ? snprintf(path, PATH_MAX, "%.*s%s", folder, list, name)
                     : snprintf(path, PATH_MAX, "%s%s", strcmp(name, "-") ? "" : "./", name);
    return *name && length < PATH_MAX && path_exists(path) && !path_is_folder(path);
}

static bool locate(list_reader *reader, const char *name, char *path) {
    if (reader->base_settled)
        return exists_at(reader, reader->base, name, path);
    for (reader->base = BESIDE_LIST; reader->base < BASE_COUNT; reader->base++)
        if (exists_at(reader, reader->base, name, path)) {
            reader->base_settled = *name != '/';
            return true;
        }
    return false;
}

/* Tries the name as it stands, and then as Windows and spreadsheets write paths. */
static bool find_file(list_reader *reader, listed_file *file, char *path) {
    if (locate(reader, file->name, path))
        return true;
    file->name = trim(file->name, "\" \t,;");
    for (char *c = file->name; (c = strchr(c, '\\'));)
        *c = '/';
    return locate(reader, file->name, path) ||
           cli_fail("%s:%zu: there is no file '%.300s'; a line is 'path' or 'timestamp path', "
                    "relative to the list, and # starts a comment%s",
                    reader->path, reader->line_number, file->name,
                    reader->list->count || format_of_path(file->name)
                        ? ""
                        : ". A camera file goes after --camera");
}

static bool add_file(list_reader *reader, const listed_file *file, const char *path) {
    if (!file_list_add(reader->list, "", 0, path))
        return false;
    reader->list->entries[reader->list->count - 1].has_timestamp = file->has_time;
    trc_buffer_append(&reader->times, &file->time, sizeof file->time);
    if (file->has_time && file->time.whole > reader->largest_time)
        reader->largest_time = file->time.whole;
    return !reader->times.failed || cli_out_of_memory();
}

/* ---- Associations: a depth and a colour file on each line, in either order ---- */

static association_half half_with_more(int first, int second) {
    return first == second ? HALF_UNKNOWN : first > second ? HALF_FIRST : HALF_SECOND;
}

static int depth_evidence_in_name(const char *name) {
    name_hint hint = hint_of_name(name);
    return hint == SAYS_DEPTH ? 1 : hint == SAYS_NOTHING ? 0 : -1;
}

/* The folders that both paths share say nothing about either. */
static association_half depth_half_by_name(const char *first, const char *second) {
    size_t shared = 0;
    for (size_t i = 0; first[i] && first[i] == second[i]; i++)
        shared = first[i] == '/' || first[i] == '\\' ? i + 1 : shared;
    return half_with_more(depth_evidence_in_name(first + shared),
                          depth_evidence_in_name(second + shared));
}

/* Depth has one channel and is not JPEG. Beside 8-bit grey, it is the one with more bits. */
static int depth_evidence_in_file(const char *path) {
    io_image image = {0};
    bool was_muted = cli_mute(true);
    bool grey = format_of_path(path) != &jpeg_format && image_read_depth(path, &image);
    cli_mute(was_muted);
    int evidence = !grey ? 0 : image.type == TERRACE_U8 ? 1 : 2;
    image_free(&image);
    return evidence;
}

static bool choose_half(list_reader *reader, listed_file files[2], listed_file *chosen) {
    association_half depth = depth_half_by_name(files[0].name, files[1].name);
    if (depth == HALF_UNKNOWN && reader->depth_half == HALF_UNKNOWN) {
        char first[PATH_MAX], second[PATH_MAX];
        if (!find_file(reader, &files[0], first) || !find_file(reader, &files[1], second))
            return false;
        reader->depth_half =
            half_with_more(depth_evidence_in_file(first), depth_evidence_in_file(second));
    }
    depth = depth == HALF_UNKNOWN ? reader->depth_half : depth;
    if (depth == HALF_UNKNOWN)
        return cli_fail("%s:%zu: cannot tell whether '%.300s' or '%.300s' is the depth; start the "
                        "list with a line such as 'time depth time rgb'",
                        reader->path, reader->line_number, files[0].name, files[1].name);
    *chosen = files[(depth == HALF_SECOND) == (reader->role == ROLE_DEPTH)];
    return true;
}

/* ---- Lines ---- */

static bool add_plain_line(list_reader *reader, char *line) {
    char path[PATH_MAX];
    listed_file files[2] = {0}, file;
    if (list_line_split(line, files) == 1)
        file = files[0];
    else if (!choose_half(reader, files, &file))
        return false;
    return find_file(reader, &file, path) && add_file(reader, &file, path);
}

static bool add_row(list_reader *reader, char *line) {
    char path[PATH_MAX];
    listed_file file;
    const char *bad_time = list_row_parse(line, &reader->columns, &file);
    if (bad_time)
        return cli_fail("%s:%zu: '%.60s' is not a timestamp; write a number such as "
                        "1305031102.160407",
                        reader->path, reader->line_number, bad_time);
    if (!*file.name && reader->role == ROLE_COLOR && file.has_time)
        return true; /* its depth takes the nearest colour, or goes without */
    return find_file(reader, &file, path) && add_file(reader, &file, path);
}

static bool add_line(list_reader *reader, char *line) {
    return reader->columns.delimiter ? add_row(reader, line) : add_plain_line(reader, line);
}

static bool has_entries(const list_reader *reader) {
    return reader->list->count > reader->first_entry;
}

/* A line that starts with # is a comment, unless its first cell names a file.
 * EuRoC and others state the clock's unit in one: "#timestamp [ns],filename". */
static void read_comment(list_reader *reader, char *line) {
    const char *text = line + strspn(line, "\"# \t");
    if (!has_entries(reader) && !reader->columns.unit && !strncasecmp(text, "time", 4)) {
        line[strcspn(line, ",;\t")] = 0;
        reader->columns.unit = clock_unit_named(line);
    } else if (reader->columns.path_column == 0) {
        bool was_muted = cli_mute(true);
        add_line(reader, line);
        cli_mute(was_muted);
    }
}

static bool is_blank(const char *line) {
    return !line[strspn(line, " \t,;\"")];
}

static bool is_comment(const char *line) {
    return line[strspn(line, " \t\"")] == '#';
}

/* Whatever names a file is a path, even if it looks like a comment or starts like a timestamp. */
static bool read_line(list_reader *reader, char *line) {
    char path[PATH_MAX];
    if (!reader->columns.delimiter &&
        (locate(reader, line, path) || locate(reader, line = trim(line, " \t"), path)))
        return add_file(reader, &(listed_file){0}, path);
    if (text_is_spreadsheet_error(line))
        return cli_fail("%s:%zu: starts with a spreadsheet's error, '%.*s'; correct the line, or "
                        "delete it",
                        reader->path, reader->line_number, (int)strcspn(line, " \t,;"), line);
    if (is_comment(line))
        read_comment(reader, line);
    else if (!is_blank(line))
        return add_line(reader, line);
    return true;
}

/* Moves *text past the header row and any title above it, if there is one above the first line
 * that could name a file. A title can read like a header, so the last such line counts. */
static bool read_header(list_reader *reader, char **text) {
    header_result found = NOT_A_HEADER;
    size_t number = 0;
    for (char *next = *text; *next && number < MAX_HEADER_LINES;) {
        char line[PATH_MAX], path[PATH_MAX];
        size_t length = strcspn(next, "\n");
        snprintf(line, sizeof line, "%.*s", (int)length, next);
        next += length + (next[length] != 0);
        number++;
        if (list_line_is_data(line) || locate(reader, line, path))
            break;
        list_columns columns;
        header_result header =
            is_comment(line) ? NOT_A_HEADER : list_header_parse(line, reader->role, &columns);
        if (header != NOT_A_HEADER) {
            found = header;
            reader->columns = columns;
            reader->line_number = number;
            *text = next;
        }
    }
    return found != HEADER_UNCLEAR ||
           cli_fail("%s:%zu: several columns could hold the files or their times; name the right "
                    "ones 'depth', 'rgb' and 'timestamp'",
                    reader->path, reader->line_number);
}

/* The whole list has one unit: the one that it states, or else the one that its times suggest. */
static bool set_times(const list_reader *reader) {
    clock_unit unit = reader->columns.unit;
    unit = unit ? unit : clock_unit_for(reader->largest_time);
    file_entry *entries = reader->list->entries + reader->first_entry;
    for (size_t i = 0; i < reader->times.size / sizeof(clock_reading); i++) {
        clock_reading time;
        memcpy(&time, reader->times.data + i * sizeof time, sizeof time);
        if (entries[i].has_timestamp && !clock_nanoseconds(time, unit, &entries[i].timestamp))
            return cli_fail("%s: the timestamp of %s is over 292 years; check the list's unit",
                            reader->path, entries[i].path);
    }
    return true;
}

/* Either is what a spreadsheet leaves of a column that it has emptied or rounded. */
static void warn_of_lost_times(const list_reader *reader) {
    const file_list *list = reader->list;
    for (size_t i = reader->first_entry + 1; i < list->count; i++) {
        const file_entry *entry = &list->entries[i], *before = entry - 1;
        bool one_lacks = entry->has_timestamp != before->has_timestamp;
        if (one_lacks || (entry->has_timestamp && entry->timestamp == before->timestamp &&
                          strcmp(entry->path, before->path) != 0)) {
            cli_warn("%s: of %s and %s, %s", reader->path, before->path, entry->path,
                     one_lacks ? "only one has a timestamp" : "both have the same timestamp");
            return;
        }
    }
}

bool file_list_add_listed(file_list *list, const char *list_path, frame_role role) {
    char *text = text_read(list_path), *rest = text;
    list_reader reader = {.path = list_path,
                          .role = role,
                          .list = list,
                          .first_entry = list->count,
                          .depth_half = HALF_UNKNOWN};
    bool done = text && read_header(&reader, &rest);
    while (done && rest) {
        reader.line_number++;
        done = read_line(&reader, strsep(&rest, "\n"));
    }
    done = done && (has_entries(&reader) || cli_fail("%s: lists no files", list_path)) &&
           set_times(&reader);
    if (done)
        warn_of_lost_times(&reader);
    trc_buffer_free(&reader.times);
    free(text);
    return done;
}
