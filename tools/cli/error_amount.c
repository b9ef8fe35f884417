/* An error as the user gives it: in stored units, as a length such as 5mm, or as a percentage. */
#include "tools/cli/error_amount.h"

#include "tools/runtime/message.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* 0.003 / 0.001 is a little under 3 in binary, and must not become a bound of 2 on integers. */
static const double WHOLE_NUMBER_TOLERANCE = 1e-12;

static const struct {
    const char *suffix;
    amount_kind kind;
    double divisor;
} SUFFIXES[] = {{"", AMOUNT_STORED, 1},     {"%", AMOUNT_FRACTION, 100}, {"m", AMOUNT_METRES, 1},
                {"cm", AMOUNT_METRES, 100}, {"mm", AMOUNT_METRES, 1e3},  {"um", AMOUNT_METRES, 1e6},
                {"µm", AMOUNT_METRES, 1e6}};

static bool scan_amount(const cli_option *option, const char *text, error_amount *amount) {
    char *end;
    double number = strtod(text, &end);
    if (end == text || !isfinite(number) || number < 0)
        return false;
    end += strspn(end, " ");
    for (size_t i = 0; i < sizeof SUFFIXES / sizeof *SUFFIXES; i++)
        if (!strcmp(end, SUFFIXES[i].suffix)) {
            *amount =
                (error_amount){option->name, text, SUFFIXES[i].kind, number / SUFFIXES[i].divisor};
            return true;
        }
    return false;
}

bool cli_error_amount(const cli_option *option, const char *text, void *field) {
    error_amount *amount = field;
    return (scan_amount(option, text, amount) && amount->value > 0 &&
            amount->kind != AMOUNT_FRACTION) ||
           cli_reject(option, text, "stored units above 0, or a length such as 5mm or 0.005m");
}

bool cli_error_bound(const cli_option *option, const char *text, void *field) {
    error_amount *amount = field;
    return (scan_amount(option, text, amount) &&
            (amount->kind != AMOUNT_FRACTION || amount->value < 1)) ||
           cli_reject(option, text,
                      "stored units such as 2, a length such as 5mm or 0.005m, or a share under "
                      "100% such as 0.5%");
}

bool error_amount_resolve(const error_amount *amount, const terrace_camera *camera,
                          const char *path, double *value) {
    *value = amount->value;
    if (amount->kind != AMOUNT_METRES || amount->value == 0)
        return true;
    if (camera->meaning == TERRACE_MEANING_UNKNOWN)
        return cli_usage("%s: states no unit, which --%s %s needs; give --unit, such as 0.001 for "
                         "millimetres, or the error in stored units",
                         path, amount->option, amount->text);
    if (camera->meaning != TERRACE_MEANING_LINEAR)
        return cli_usage("%s: holds inverse depth or disparity, where a stored unit has no fixed "
                         "length; give --%s in stored units",
                         path, amount->option);
    *value /= camera->unit;
    if (fabs(*value - round(*value)) < WHOLE_NUMBER_TOLERANCE * *value)
        *value = round(*value);
    return true;
}
