/* Text files as editors and spreadsheets save them, and text on its way into JSON. */
#ifndef IO_TEXT_H
#define IO_TEXT_H

#include <stdbool.h>
#include <stdio.h>

/* The whole file as a string to free, or NULL on failure. A byte-order mark is dropped, UTF-16 with
 * one becomes UTF-8, and every line ends in \n alone. Binary files are refused. */
char *text_read(const char *path);

/* Whether text has one of the space-separated words, in any case. Words in text end at anything but
 * a letter, and where a capital follows a small letter: ColorImage_1 has "color"; colorado has not.
 */
bool text_has_word(const char *text, const char *words);

/* Whether a line starts with a spreadsheet's error value, such as #DIV/0! or #N/A. Such a line
 * looks like a comment, but stands where data should. */
bool text_is_spreadsheet_error(const char *line);

enum { MAX_CELLS = 64 };

/* Cuts a line of CSV, in place, into unquoted and trimmed cells. A blank as the delimiter stands
 * for any run of blanks. Missing cells are "". Returns how many there are up to the last with text.
 */
int text_split_cells(char *line, char delimiter, char *cells[MAX_CELLS + 1]);

/* Prints a quoted JSON string. Bytes that are not UTF-8 become U+FFFD. */
void text_print_json(FILE *file, const char *text);

/* Prints text with ? for each control character, which could steer a terminal. */
void text_print_visible(FILE *file, const char *text);

#endif
