/* Walks a command line against a command's tables, and prints its help from them. */
#include "tools/cli/options.h"

#include "tools/runtime/message.h"

#include <ctype.h>
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    HELP_INDENT = 27,
    HELP_WIDTH = 80,
    LONGEST_NAME = 40,
    SUGGESTION_DISTANCE = 2,
    LETTERS_SIZE = 128
};

static const cli_option QUIET = {"quiet", NULL, "no progress or summary", .letter = 'q'};
static const cli_option HELP = {"help", NULL, "print this help", .letter = 'h'};

/* ---- Help ---- */

static void print_option(const cli_option *option) {
    int column = option->letter ? printf("  -%c, ", option->letter) : printf("  ");
    column += printf("--%s", option->name);
    if (option->value)
        column += printf(" %s", option->value);
    bool fits = column + 2 <= HELP_INDENT;
    for (const char *word = option->help; *word; word += strspn(word, " ")) {
        int length = (int)strcspn(word, " ");
        if (!fits || column + 1 + length > HELP_WIDTH) {
            putchar('\n');
            column = 0;
        }
        fits = true;
        column +=
            printf("%*s%.*s", column < HELP_INDENT ? HELP_INDENT - column : 1, "", length, word);
        word += length;
    }
    putchar('\n');
}

static const cli_option *find_option(const cli_command *command, const char *name, char letter,
                                     void **field) {
    for (const cli_group *group = command->groups; group->options; group++)
        for (const cli_option *option = group->options; option->name; option++)
            if (letter ? option->letter == letter : !strcmp(option->name, name)) {
                *field = (char *)group->target + option->offset;
                return option;
            }
    if (letter ? letter == QUIET.letter : !strcmp(name, QUIET.name))
        return &QUIET;
    return (letter ? letter == HELP.letter : !strcmp(name, HELP.name)) ? &HELP : NULL;
}

static void print_help(const cli_command *command) {
    printf("Usage: %s\n\n%s\n", command->usage, command->description);
    for (const cli_group *group = command->groups; group->options; group++) {
        if (group->title)
            printf("\n%s:\n", group->title);
        void *field;
        for (const cli_option *option = group->options; option->name; option++)
            if (find_option(command, option->name, 0, &field) == option)
                print_option(option);
    }
    print_option(&QUIET);
    print_option(&HELP);
    if (command->examples)
        printf("\nExamples:\n%s\n", command->examples);
}

/* ---- Unknown options ---- */

static size_t edit_distance(const char *typed, const char *name) {
    size_t row[LONGEST_NAME + 1], length = strlen(typed);
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *name; name++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t shorter = (row[i] < row[i - 1] ? row[i] : row[i - 1]) + 1;
            size_t replaced = diagonal + (typed[i - 1] != *name);
            diagonal = row[i];
            row[i] = replaced < shorter ? replaced : shorter;
        }
    }
    return row[length];
}

static bool reject_unknown(const cli_command *command, const char *word, const char *name) {
    for (size_t distance = 0; distance <= SUGGESTION_DISTANCE; distance++)
        for (const cli_group *group = command->groups; group->options; group++)
            for (const cli_option *option = group->options; option->name; option++)
                if (edit_distance(name, option->name) == distance && distance < strlen(name))
                    return cli_usage("unknown option %s; did you mean --%s?", word, option->name);
    return cli_usage("unknown option %s; --help lists the options", word);
}

/* ---- Parsing ---- */

/* Lists of words are gathered at the front of argv, over words that have been read. */
typedef struct {
    const cli_command *command;
    cli_words *operands;
    char **section, **gathered_end; /* the lists before `section` no longer move */
    char **next, **end;
    struct option *long_options;
    char *letters; /* of LETTERS_SIZE bytes */
} parser;

static void make_way(cli_words *list, char **slot) {
    if (list && list->count && list->items >= slot)
        list->items++;
}

static void gather(parser *state, cli_words *list, char *word) {
    if (!list->count)
        list->items = state->gathered_end;
    char **slot = list->items + list->count;
    memmove((void *)(slot + 1), (void *)slot,
            (size_t)(state->gathered_end++ - slot) * sizeof *slot);
    make_way(state->operands, slot);
    for (const cli_group *group = state->command->groups; group->options; group++)
        for (const cli_option *option = group->options; option->name; option++)
            if (option->parse == cli_list)
                make_way((cli_words *)((char *)group->target + option->offset), slot);
    *slot = word;
    list->count++;
}

/* Only marks an option as a list: the parser gathers the words itself. */
bool cli_list(const cli_option *option, const char *text, void *field) {
    (void)field;
    return *text || cli_reject(option, text, option->value);
}

static bool is_option(const char *word) {
    return word[0] == '-' && (word[1] == '-' || isalpha((unsigned char)word[1]));
}

static bool value_follows(const parser *state) {
    return state->next < state->end && !is_option(*state->next);
}

static void declare_option(parser *state, const cli_option *option, size_t index) {
    state->long_options[index] = (struct option){
        option->name, option->value ? required_argument : no_argument, NULL, option->letter};
    size_t used = strlen(state->letters);
    if (option->letter && !strchr(state->letters, option->letter))
        snprintf(state->letters + used, LETTERS_SIZE - used, "%c%s", option->letter,
                 option->value ? ":" : "");
}

/* Makes getopt_long's tables. It is to leave the words in their order, and to print nothing. */
static bool declare_options(parser *state) {
    size_t count = 0;
    for (const cli_group *group = state->command->groups; group->options; group++)
        for (const cli_option *option = group->options; option->name; option++)
            count++;
    state->long_options = calloc(count + 3, sizeof *state->long_options);
    if (!state->long_options)
        return cli_out_of_memory();
    count = 0;
    for (const cli_group *group = state->command->groups; group->options; group++)
        for (const cli_option *option = group->options; option->name; option++)
            declare_option(state, option, count++);
    declare_option(state, &QUIET, count++);
    declare_option(state, &HELP, count);
    return true;
}

/* Takes the next option and its value, or says what is wrong and returns NULL. A name must be spelt
 * in full, so that a new option cannot change what a script means, and a letter must stand alone,
 * so that -force is not -f -o rce. */
static const cli_option *split_option(parser *state, void **field, char **value) {
    char *word = *state->next, **argv = state->next - 1, name[LONGEST_NAME + 1];
    bool is_long = word[1] == '-';
    const char *typed = word + 1 + is_long;
    size_t length = strcspn(typed, "=");
    snprintf(name, sizeof name, "%.*s", (int)length, typed);
    optind = 0;
    int found =
        getopt_long((int)(state->end - argv), argv, state->letters, state->long_options, NULL);
    const cli_option *option =
        is_long || length == 1 ? find_option(state->command, name, is_long ? '\0' : *name, field)
                               : NULL;
    if (!option)
        reject_unknown(state->command, word, name);
    else if (!option->value && typed[length])
        cli_usage("--%s takes no value", option->name);
    else if (found == ':' || (option->value && !typed[length] && is_option(optarg)))
        cli_usage("%s needs a value: %s", word, option->value);
    else {
        *value = !option->value ? NULL : optarg + (!is_long && typed[length]); /* as in -o=OUT */
        state->next = argv + optind;
        return option;
    }
    return NULL;
}

static bool parse_option(parser *state) {
    void *field = NULL;
    char *value;
    const cli_option *option = split_option(state, &field, &value);
    if (!option)
        return false;
    if (option == &HELP) {
        print_help(state->command);
        exit(cli_exit_status(true));
    }
    if (option == &QUIET) {
        cli_set_quiet(true);
        return true;
    }
    if (option->starts_section)
        state->section = state->gathered_end;
    if (option->parse == cli_list) {
        const cli_words *list = field;
        if (list->count && list->items < state->section)
            return cli_usage("--%s is given for two views; give it once", option->name);
        gather(state, field, value);
        while (value_follows(state))
            gather(state, field, *state->next++);
    }
    return option->parse(option, value, field);
}

/* Operands are taken here, since getopt_long would read a word such as -5 as an option. */
static bool parse_words(parser *state) {
    bool options_ended = false;
    while (state->next < state->end) {
        char *word = *state->next;
        if (options_ended || !is_option(word)) {
            if (!state->operands)
                return cli_usage("unexpected '%s'; usage: %s", word, state->command->usage);
            state->next++;
            gather(state, state->operands, word);
        } else if (!strcmp(word, "--")) {
            state->next++;
            options_ended = true;
        } else if (!parse_option(state)) {
            return false;
        }
    }
    return true;
}

bool cli_parse(const cli_command *command, int argc, char **argv, cli_words *operands) {
    /* A closed pipe or a file size limit is then an error with a message, like a full disk. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    char letters[LETTERS_SIZE] = "+:";
    parser state = {command,  operands,           argv + 1,          argv + 1,
                    argv + 1, .end = argv + argc, .letters = letters};
    bool ok = declare_options(&state) && parse_words(&state);
    free(state.long_options);
    return ok;
}
