/* File names: their parts, their order, timestamps in them, and %d patterns. */
#ifndef IO_NAMES_H
#define IO_NAMES_H

#include "tools/runtime/progress.h"

#include <stdbool.h>
#include <stddef.h>

const char *path_name(const char *path);      /* after the last slash */
const char *path_extension(const char *path); /* after the name's last dot, or "" */
bool path_exists(const char *path);
bool path_is_folder(const char *path);
bool same_file(const char *a, const char *b); /* through any links; "-" is standard input */

bool name_ends_with(const char *name, const char *end); /* in any case */

/* Whether an untrusted name is that of one visible file, with no folder or control character. */
bool name_is_plain(const char *name);

/* Whether word, in any case, is one of the space-separated words. */
bool word_is_among(const char *word, const char *words);

/* Orders as people do: f2 before f10, in any case. With `decimals`, 10.05 comes before 10.1;
 * without, a dot parts two counters, and 1.2 comes before 1.10. Different names may tie. */
int natural_compare(const char *a, const char *b, bool decimals);

/* Whether two paths differ only in their numbers and extensions. */
bool same_series(const char *a, const char *b);

short_text timestamp_text(int64_t nanoseconds);

/* A path with a %d or %05d in it. %% stands for %, and any other % for itself. */
typedef struct {
    const char *path;
    size_t start, end; /* of the conversion */
    int width;
} name_pattern;

/* Whether path is a pattern: the name of an existing file or folder is never part of one. */
bool pattern_parse(name_pattern *pattern, const char *path);

/* Puts text where the conversion is. Characters of the rest that are among `escaped` get a
 * backslash. Returns false, silently, if the result does not fit. */
bool pattern_fill(const name_pattern *pattern, const char *text, const char *escaped, char *path,
                  size_t size);
bool pattern_fill_number(const name_pattern *pattern, int64_t number, char *path, size_t size);

#endif
