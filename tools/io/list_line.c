/* The syntax of one line of a list of frames: TUM RGB-D's, or a row of a table with a header. */
#include "tools/io/list_line.h"

#include "tools/io/names.h"
#include "tools/io/text.h"

#include <limits.h>
#include <string.h>

static const char SEPARATORS[] = " \t,;", DIGITS[] = "0123456789";

char *trim(char *text, const char *unwanted) {
    text += strspn(text, unwanted);
    size_t length = strlen(text);
    while (length && strchr(unwanted, text[length - 1]))
        text[--length] = 0;
    return text;
}

/* ---- Without a header ---- */

/* A comma between digits is a decimal mark if the cell is quoted, or ends at another separator. */
static void replace_decimal_comma(char *cell) {
    char *comma = cell + strspn(cell, DIGITS);
    size_t places = comma > cell && *comma == ',' ? strspn(comma + 1, DIGITS) : 0;
    if (places && strchr("\";\t", comma[1 + places]))
        *comma = '.';
}

/* Returns where the path starts after a timestamp, or NULL. */
static char *after_timestamp(char *text, clock_reading *time) {
    bool quoted = *text == '"';
    replace_decimal_comma(text + quoted);
    const char *end = clock_scan(text + quoted, time);
    if (!end)
        return NULL;
    char *rest = text + (end - text) + (quoted && *end == '"');
    size_t gap = strspn(rest, SEPARATORS);
    return gap && rest[gap] ? rest + gap : NULL;
}

static bool ends_as_file_name(char *name, char *end) {
    end -= end > name && end[-1] == '"';
    char kept = *end;
    *end = 0;
    bool known = format_of_path(name) != NULL;
    *end = kept;
    return known;
}

/* Paths may hold separators, so the first ends at a known extension that a timestamp follows. */
int list_line_split(char *line, listed_file files[2]) {
    char *name = after_timestamp(line, &files[0].time);
    files[0].has_time = files[1].has_time = name != NULL;
    files[0].name = name ? name : line;
    for (char *gap = name; gap && *(gap += strcspn(gap, SEPARATORS));) {
        char *next = gap + strspn(gap, SEPARATORS);
        if (gap - name < PATH_MAX && ends_as_file_name(name, gap) &&
            (files[1].name = after_timestamp(next, &files[1].time))) {
            *gap = 0;
            return 2;
        }
        gap = next;
    }
    return 1;
}

/* ---- With a header ---- */

bool list_line_is_data(char *line) {
    clock_reading time;
    char *start = line + strspn(line, " \t\"");
    if (*start == '#')
        return text_is_spreadsheet_error(start);
    for (char *end = start; *end; end += *end != 0)
        if (ends_as_file_name(start, end += strcspn(end, " \t,;|")))
            return true;
    return after_timestamp(start, &time) != NULL;
}

typedef struct {
    int column, fit;
    bool tied;
} column_choice;

static void consider(column_choice *best, int column, int fit) {
    if (fit > best->fit)
        *best = (column_choice){column, fit, false};
    else if (fit && fit == best->fit)
        best->tied = true;
}

/* How well a heading suits the role's path, from 0 for not at all. */
static int path_fit(const char *heading, frame_role role) {
    name_hint hint = hint_of_name(heading);
    bool is_path = text_has_word(heading, "file files filename filepath path paths image img");
    if (hint == hint_for_role(role))
        return is_path ? 4 : 3;
    return hint != SAYS_NOTHING ? 0 : is_path ? 2 : text_has_word(heading, "name");
}

static bool is_time_heading(const char *heading) {
    return text_has_word(heading, "t ts time times timestamp timestamps stamp");
}

/* The other role's time serves if there is no other. */
static int time_fit(const char *heading, frame_role role) {
    name_hint hint = hint_of_name(heading);
    return hint == hint_for_role(role) ? 3 : hint == SAYS_NOTHING ? 2 : 1;
}

header_result list_header_parse(char *line, frame_role role, list_columns *columns) {
    const char *found = strpbrk(line, "\t;|");
    char delimiter = *(found ? found : strchr(line, ',') ? "," : " "), *cells[MAX_CELLS + 1];
    int count = text_split_cells(line, delimiter, cells);
    column_choice path = {0}, time = {.column = -1};
    for (int i = 0; i < count; i++) {
        if (is_time_heading(cells[i]))
            consider(&time, i, time_fit(cells[i], role));
        else
            consider(&path, i, path_fit(cells[i], role));
    }
    if (!path.fit)
        return NOT_A_HEADER;
    /* In "timestamp a timestamp b", each path has the time before it. */
    if (time.tied && path.column && is_time_heading(cells[path.column - 1]))
        time = (column_choice){.column = path.column - 1};
    *columns =
        (list_columns){delimiter, path.column, time.column,
                       time.column < 0 ? UNIT_UNKNOWN : clock_unit_named(cells[time.column])};
    return path.tied || time.tied ? HEADER_UNCLEAR : HEADER;
}

const char *list_row_parse(char *line, const list_columns *columns, listed_file *file) {
    char *cells[MAX_CELLS + 1];
    text_split_cells(line, columns->delimiter, cells);
    *file = (listed_file){.name = cells[columns->path_column]};
    if (columns->time_column < 0)
        return NULL;
    char *cell = cells[columns->time_column];
    replace_decimal_comma(cell);
    const char *end = clock_scan(cell, &file->time);
    file->has_time = true;
    return end && !*end ? NULL : cell;
}
