/* The kinds of value that an option takes. */
#include "tools/cli/options.h"

#include "tools/runtime/message.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool cli_reject(const cli_option *option, const char *text, const char *wanted) {
    return cli_usage("--%s takes %s, not '%s'", option->name, wanted, text);
}

bool cli_scan_numbers(const char *text, char separator, double *numbers, int count) {
    for (int i = 0; i < count; i++) {
        char *end;
        numbers[i] = strtod(text, &end);
        if (end == text || !isfinite(numbers[i]) || *end != (i + 1 < count ? separator : 0))
            return false;
        text = end + 1;
    }
    return true;
}

bool cli_flag(const cli_option *option, const char *text, void *field) {
    (void)option, (void)text;
    *(bool *)field = true;
    return true;
}

bool cli_text(const cli_option *option, const char *text, void *field) {
    *(const char **)field = text;
    return *text || cli_reject(option, text, option->value);
}

static bool reject_range(const cli_option *option, const char *text, const char *kind) {
    char wanted[100];
    if (option->max >= INT_MAX)
        snprintf(wanted, sizeof wanted, "%s of %.10g or more", kind, option->min);
    else
        snprintf(wanted, sizeof wanted, "%s from %.10g to %.10g", kind, option->min, option->max);
    return cli_reject(option, text, wanted);
}

bool cli_int(const cli_option *option, const char *text, void *field) {
    double number;
    if (!cli_scan_numbers(text, 0, &number, 1) || number != floor(number) || number < option->min ||
        number > option->max || fabs(number) > INT_MAX)
        return reject_range(option, text, "a whole number");
    *(int *)field = (int)number;
    return true;
}

bool cli_number(const cli_option *option, const char *text, void *field) {
    double *number = field;
    bool scanned = cli_scan_numbers(text, 0, number, 1);
    if (option->min == 0 && option->max == 0)
        return scanned || cli_reject(option, text, "a number");
    return (scanned && *number >= option->min && *number <= option->max) ||
           reject_range(option, text, "a number");
}

bool cli_positive(const cli_option *option, const char *text, void *field) {
    double *number = field;
    return (cli_scan_numbers(text, 0, number, 1) && *number > 0) ||
           cli_reject(option, text, "a number above 0");
}

bool cli_choice(const cli_option *option, const char *text, void *field) {
    const char *word = option->value;
    for (int place = 0; *word; place++) {
        size_t length = strcspn(word, "|");
        if (length == strlen(text) && !strncmp(word, text, length)) {
            *(int *)field = place;
            return true;
        }
        word += length + (word[length] == '|');
    }
    return cli_reject(option, text, option->value);
}

bool cli_size(const cli_option *option, const char *text, void *field) {
    int *size = field;
    char *end;
    long width = strtol(text, &end, 10);
    long height = *end == 'x' || *end == 'X' ? strtol(end + 1, &end, 10) : 0;
    if (*end || width < 1 || height < 1 || width > INT_MAX || height > INT_MAX)
        return cli_reject(option, text, "a size such as 640x480");
    size[0] = (int)width;
    size[1] = (int)height;
    return true;
}
