/* The syntax of one line of a list of frames. Internal to list_file.c. */
#ifndef IO_LIST_LINE_H
#define IO_LIST_LINE_H

#include "tools/io/file_list.h"
#include "tools/io/timestamps.h"

/* A file as a line names it. The name points into the line. */
typedef struct {
    char *name;
    bool has_time;
    clock_reading time;
} listed_file;

/* The columns that a header row gives a role. All zeros is a list without a header. */
typedef struct {
    char delimiter;
    int path_column, time_column; /* the second is -1 if there is none */
    clock_unit unit;
} list_columns;

/* Cuts any of the unwanted characters from both ends, in place. */
char *trim(char *text, const char *unwanted);

/* Splits "path", "timestamp path" or "timestamp path timestamp path", and returns how many files
 * the line names. */
int list_line_split(char *line, listed_file files[2]);

/* Whether the line starts with a number or has a word with an image's extension, as no header does.
 * A comment is not data, but a spreadsheet's error is. */
bool list_line_is_data(char *line);

typedef enum { NOT_A_HEADER, HEADER, HEADER_UNCLEAR } header_result;

/* Finds the role's columns in what may be a header row. Overwrites the line. */
header_result list_header_parse(char *line, frame_role role, list_columns *columns);

/* Takes the file from a row under a header. Returns NULL, or the cell that should be a time and is
 * not. */
const char *list_row_parse(char *line, const list_columns *columns, listed_file *file);

#endif
