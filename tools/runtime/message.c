/* Messages on standard error, and the exit status that follows from them. */
#include "tools/runtime/message.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static atomic_bool is_quiet, status_shown, usage_was_wrong;
static _Thread_local bool is_muted;
static _Thread_local cli_held *holder;
static _Thread_local char last_failure[CLI_MESSAGE_SIZE];

static void print_or_hold(const char *lines, bool wrong_usage) {
    if (is_muted)
        return;
    size_t size = strlen(lines);
    if (!holder) {
        if (wrong_usage)
            usage_was_wrong = true;
        cli_status("");
        fputs(lines, stderr);
        return;
    }
    holder->wrong_usage |= wrong_usage;
    if (size < sizeof holder->text - holder->size) {
        memcpy(holder->text + holder->size, lines, size + 1);
        holder->size += size;
    }
}

/* File names come from anywhere, and must not steer the terminal. */
static void print(const char *prefix, char *text) {
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ' && *c != '\n')
            *c = '?';
    char line[CLI_MESSAGE_SIZE + 2 * NAME_MAX];
    snprintf(line, sizeof line, "%.*s%s%s\n", *prefix ? NAME_MAX : 0, program_invocation_short_name,
             prefix, text);
    print_or_hold(line, false);
}

#define FORMAT_INTO(text)                                                                          \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        vsnprintf(text, sizeof(text), format, arguments);                                          \
        va_end(arguments);                                                                         \
    } while (0)

bool cli_fail(const char *format, ...) {
    FORMAT_INTO(last_failure);
    print(": ", last_failure);
    return false;
}

bool cli_usage(const char *format, ...) {
    FORMAT_INTO(last_failure);
    print(": ", last_failure);
    print_or_hold("", true);
    return false;
}

bool cli_out_of_memory(void) {
    return cli_fail("out of memory");
}

void cli_warn(const char *format, ...) {
    char text[CLI_MESSAGE_SIZE];
    FORMAT_INTO(text);
    print(": warning: ", text);
}

void cli_note(const char *format, ...) {
    char text[CLI_MESSAGE_SIZE];
    FORMAT_INTO(text);
    if (!is_quiet)
        print("", text);
}

void cli_status(const char *line) {
    if (atomic_exchange(&status_shown, *line != 0) || *line)
        fprintf(stderr, "\r%s\033[K", line);
}

void cli_set_quiet(bool quiet) {
    is_quiet = quiet;
}

bool cli_is_quiet(void) {
    return is_quiet;
}

bool cli_mute(bool muted) {
    bool before = is_muted;
    is_muted = muted;
    return before;
}

cli_held *cli_hold(cli_held *held) {
    cli_held *before = holder;
    holder = held;
    return before;
}

void cli_release(cli_held *held) {
    if (held->size)
        print_or_hold(held->text, held->wrong_usage);
    held->size = 0;
    held->wrong_usage = false;
}

const char *cli_last_failure(void) {
    return last_failure;
}

void cli_start(void) {
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 &&
            open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0)
            exit(CLI_EXIT_FAILED);
}

int cli_exit_status(bool done) {
    if (done && (fflush(stdout) || ferror(stdout)))
        done = cli_fail("standard output: cannot write: %s", strerror(errno));
    return done ? CLI_EXIT_DONE : usage_was_wrong ? CLI_EXIT_USAGE : CLI_EXIT_FAILED;
}
