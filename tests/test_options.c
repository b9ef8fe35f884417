/* How a command line is split into options, lists and operands. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "tools/cli/options.h"
#include "tools/runtime/message.h"

typedef struct {
    cli_words operands, color;
    const char *output;
    double shift;
    bool force;
} fields;

static const cli_option TABLE[] = {
    {"color", "COLOR...", "", cli_list, .offset = offsetof(fields, color)},
    {"output", "OUT", "", cli_text, offsetof(fields, output), .letter = 'o'},
    {"shift", "PX", "", cli_number, .offset = offsetof(fields, shift)},
    {"force", NULL, "", cli_flag, offsetof(fields, force), .letter = 'f'},
    {0}};

/* Asserts that the line gives "OPERANDS | COLOR | OUT SHIFT FORCE", or a message with that text. */
static void assert_gives(const char *line, const char *expected) {
    char copy[100], result[200] = "", *argv[20] = {"command"}, *rest = copy;
    int argc = 1;
    snprintf(copy, sizeof copy, "%s", line);
    while (rest)
        argv[argc++] = strsep(&rest, " ");
    fields got = {.output = "none"};
    cli_group groups[] = {{NULL, TABLE, &got}, {0}};
    FILE *text = fmemopen(result, sizeof result, "w");
    if (cli_parse(&(cli_command){"", "", groups, NULL}, argc, argv, &got.operands)) {
        const cli_words lists[] = {got.operands, got.color};
        for (int i = 0; i < 2; i++) {
            for (size_t k = 0; k < (size_t)lists[i].count; k++)
                fprintf(text, "%s ", lists[i].items[k]);
            fputs("| ", text);
        }
        fprintf(text, "%s %g %d", got.output, got.shift, got.force);
    } else {
        fputs(cli_last_failure(), text);
    }
    fclose(text);
    if (!strstr(result, expected))
        fail_msg("'%s' gives '%s', not '%s'", line, result, expected);
}

static void words_go_to_their_lists_in_order(void **state) {
    (void)state;
    assert_gives("a --color x y -f b --color=z w -o - c", "a b c | x y z w | - 0 1");
    assert_gives("-5.png - --shift -.5 -o=out -- --force -f", "-5.png - --force -f | | out -0.5 0");
    assert_gives("--output=--odd --color -1.png -2.png", "| -1.png -2.png | --odd 0 0");
}

static void mistakes_are_named(void **state) {
    (void)state;
    assert_gives("--forc", "did you mean --force?");
    assert_gives("-output x", "did you mean --output?");
    assert_gives("-x", "unknown option -x");
    assert_gives("--force=1", "takes no value");
    assert_gives("-f=1", "takes no value");
    assert_gives("-o --force", "-o needs a value");
    assert_gives("a --shift", "--shift needs a value");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(words_go_to_their_lists_in_order),
                                       cmocka_unit_test(mistakes_are_named)};
    cli_mute(true);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
