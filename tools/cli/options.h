/* Command lines, parsed and explained from tables.
 *
 *     static const cli_option own[] = {
 *         {"tries", "N", "how often to try (default 3)", cli_int, offsetof(job, tries), .min = 1,
 *          .max = 9},
 *         {0}};
 *     cli_group groups[] = {{"Options", own, &job}, cli_output_group(&job.output), {0}};
 *     cli_command command = {"terrace try DEPTH... -o OUT", "What it does.", groups, NULL};
 *     if (!cli_parse(&command, argc, argv, &job.input.depth)) ...
 */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

#include "tools/runtime/words.h"

typedef struct cli_option cli_option;

/* Stores text in the option's field, or calls cli_reject. */
typedef bool cli_parser(const cli_option *option, const char *text, void *field);

struct cli_option {
    const char *name;  /* without the dashes */
    const char *value; /* what the help calls the value, or NULL if there is none */
    const char *help;
    cli_parser *parse;
    size_t offset; /* of the field in the group's target */
    double min, max;
    char letter; /* a short form, or 0 */
    /* The parser moves the operands and lists so far elsewhere, and leaves their fields empty for
     * the words that follow. */
    bool starts_section;
};

cli_parser cli_flag;     /* bool */
cli_parser cli_text;     /* const char * */
cli_parser cli_int;      /* int, from min to max */
cli_parser cli_number;   /* double: from min to max, or any finite one if both are 0 */
cli_parser cli_positive; /* double: finite and above 0 */
cli_parser cli_choice;   /* int or enum: the word's place in a value such as "zero|none" */
cli_parser cli_list;     /* cli_words: every word up to the next option */
cli_parser cli_size;     /* int[2]: WxH */

/* Says that the option takes `wanted` and not `text`. Returns false. */
bool cli_reject(const cli_option *option, const char *text, const char *wanted);

/* Whether text is exactly `count` finite numbers with `separator` between them. Prints nothing. */
bool cli_scan_numbers(const char *text, char separator, double *numbers, int count);

typedef struct {
    const char *title;         /* NULL continues the group before */
    const cli_option *options; /* ends with {0} */
    void *target;
} cli_group;

typedef struct {
    const char *usage;       /* starts with the command's name */
    const char *description; /* printed as it is */
    const cli_group *groups; /* ends with {0} */
    const char *examples;    /* or NULL */
} cli_command;

/* Parses argv[1] onward, reordering argv. Parsers are called in the order of the line, with
 * the operands before them in place. Fields of absent options are left alone, and where two
 * groups have an option of one name the first takes it. Every command has --quiet, and --help,
 * which prints and exits. operands may be NULL if the command takes none. */
bool cli_parse(const cli_command *command, int argc, char **argv, cli_words *operands);

#endif
