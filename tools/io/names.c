/* File names: their parts, their order, timestamps in them, and %d patterns. */
#include "tools/io/names.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static const char DIGITS[] = "0123456789";
enum { NANOSECONDS = 1000000000, WIDEST_NUMBER = 32 };

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_extension(const char *path) {
    const char *dot = strrchr(path_name(path), '.');
    return dot ? dot + 1 : path + strlen(path);
}

bool path_exists(const char *path) {
    struct stat status;
    return !stat(path, &status);
}

static bool examine(const char *path, struct stat *status) {
    return !(strcmp(path, "-") ? stat(path, status) : fstat(STDIN_FILENO, status));
}

bool same_file(const char *a, const char *b) {
    struct stat x, y;
    return examine(a, &x) && examine(b, &y) && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

bool path_is_folder(const char *path) {
    struct stat status;
    return !stat(path, &status) && S_ISDIR(status.st_mode);
}

bool name_ends_with(const char *name, const char *end) {
    size_t length = strlen(name);
    return length >= strlen(end) && !strcasecmp(name + length - strlen(end), end);
}

bool name_is_plain(const char *name) {
    for (const char *c = name; *c; c++)
        if (*c == '/' || (unsigned char)*c < ' ')
            return false;
    return *name != '.';
}

bool word_is_among(const char *word, const char *words) {
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (length == strlen(word) && !strncasecmp(word, words, length))
            return true;
    }
    return false;
}

/* ---- Order ---- */

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static const char *skip_point(const char *text) {
    return text + (text[0] == '.' && is_digit(text[1]));
}

/* Compares the numbers at *a and *b; if they are equal, steps past both. */
static int compare_numbers(const char **a, const char **b, bool decimals) {
    const char *x = *a + strspn(*a, "0"), *y = *b + strspn(*b, "0");
    size_t length = strspn(x, DIGITS), other_length = strspn(y, DIGITS);
    if (length != other_length)
        return length < other_length ? -1 : 1;
    int order = memcmp(x, y, length);
    x = decimals ? skip_point(x + length) : x + length;
    y = decimals ? skip_point(y + length) : y + length;
    while (!order && (is_digit(*x) || is_digit(*y)))
        order = (is_digit(*x) ? *x++ : '0') - (is_digit(*y) ? *y++ : '0');
    *a = x;
    *b = y;
    return order;
}

int natural_compare(const char *a, const char *b, bool decimals) {
    int order = 0;
    while (!order && (*a || *b))
        order = is_digit(*a) && is_digit(*b)
                    ? compare_numbers(&a, &b, decimals)
                    : tolower((unsigned char)*a++) - tolower((unsigned char)*b++);
    return order;
}

static const char *skip_decimal(const char *text) {
    text = skip_point(text + strspn(text, DIGITS));
    return text + strspn(text, DIGITS);
}

bool same_series(const char *a, const char *b) {
    const char *a_end = path_extension(a), *b_end = path_extension(b);
    while (a < a_end && b < b_end) {
        if (is_digit(*a) && is_digit(*b)) {
            a = skip_decimal(a);
            b = skip_decimal(b);
        } else if (*a++ != *b++) {
            return false;
        }
    }
    return a >= a_end && b >= b_end;
}

/* ---- Timestamps ---- */

short_text timestamp_text(int64_t nanoseconds) {
    uint64_t size = nanoseconds < 0 ? -(uint64_t)nanoseconds : (uint64_t)nanoseconds;
    bool microseconds = size % 1000 == 0;
    short_text result;
    snprintf(result.text, sizeof result.text, "%s%" PRIu64 ".%0*" PRIu64,
             nanoseconds < 0 ? "-" : "", size / NANOSECONDS, microseconds ? 6 : 9,
             size % NANOSECONDS / (microseconds ? 1000 : 1));
    return result;
}

/* ---- Patterns ---- */

/* The length of the longest start of path that names something on disk. */
static size_t existing_length(const char *path) {
    char start[PATH_MAX];
    snprintf(start, sizeof start, "%s", path);
    for (char *slash; !path_exists(start); *slash = 0)
        if (!(slash = strrchr(start, '/')))
            return 0;
    return strlen(start);
}

bool pattern_parse(name_pattern *pattern, const char *path) {
    *pattern = (name_pattern){.path = path};
    for (const char *c = path + existing_length(path); (c = strchr(c, '%'));) {
        size_t digits = strspn(c + 1, DIGITS);
        long width = digits ? strtol(c + 1, NULL, 10) : 0;
        /* "%20d" in a name saved from the web is not a conversion. */
        if (c[1 + digits] == 'd' && (digits <= 1 || c[1] == '0') && width <= WIDEST_NUMBER) {
            pattern->start = (size_t)(c - path);
            pattern->end = pattern->start + digits + 2;
            pattern->width = (int)width;
        }
        c += c[1] == '%' ? 2 : 1;
    }
    return pattern->end != 0;
}

bool pattern_fill(const name_pattern *pattern, const char *text, const char *escaped, char *path,
                  size_t size) {
    const char *from = pattern->path;
    size_t length = 0, text_length = strlen(text);
    for (size_t i = 0; from[i]; i++) {
        if (length + text_length + 3 > size)
            return false;
        if (i == pattern->start) {
            memcpy(path + length, text, text_length + 1);
            length += text_length;
            i = pattern->end - 1;
            continue;
        }
        if (strchr(escaped, from[i]))
            path[length++] = '\\';
        path[length++] = from[i];
        i += from[i] == '%' && from[i + 1] == '%' && i + 1 != pattern->start;
    }
    path[length] = 0;
    return true;
}

bool pattern_fill_number(const name_pattern *pattern, int64_t number, char *path, size_t size) {
    char text[WIDEST_NUMBER + 1];
    snprintf(text, sizeof text, "%0*" PRId64, pattern->width, number);
    return pattern_fill(pattern, text, "", path, size);
}
