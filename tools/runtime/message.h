/* Messages on standard error, and the exit status that follows from them.
 *
 * Throughout tools/, a function that fails has already said why, so its caller only passes the
 * failure up. A message reads "FILE: cause; remedy" and has no full stop or line end. */
#ifndef RUNTIME_MESSAGE_H
#define RUNTIME_MESSAGE_H

#include <stdbool.h>
#include <stddef.h>

#define CLI_PRINTF __attribute__((format(printf, 1, 2)))

enum { CLI_EXIT_DONE, CLI_EXIT_FAILED, CLI_EXIT_USAGE };

/* These three print and return false. */
CLI_PRINTF bool cli_fail(const char *format, ...);  /* bad data or an I/O failure */
CLI_PRINTF bool cli_usage(const char *format, ...); /* a wrong command line */
bool cli_out_of_memory(void);

CLI_PRINTF void cli_warn(const char *format, ...);
CLI_PRINTF void cli_note(const char *format, ...); /* a summary or remark, which --quiet hides */

/* Shows a line on a terminal until the next message or status replaces it. "" clears it. */
void cli_status(const char *line);

void cli_set_quiet(bool quiet);
bool cli_is_quiet(void);

/* While muted, this thread's messages are dropped and leave no trace. Returns the earlier state. */
bool cli_mute(bool muted);

enum { CLI_MESSAGE_SIZE = 4096 };

/* Messages that wait for their turn, as many as fit. All zeros is none. */
typedef struct {
    size_t size;
    bool wrong_usage;
    char text[2 * CLI_MESSAGE_SIZE];
} cli_held;

/* Puts this thread's messages there from now on, or prints them again after NULL. Returns where
 * they went before. */
cli_held *cli_hold(cli_held *held);

/* Gives the messages now, as this thread's own, and empties `held`. */
void cli_release(cli_held *held);

/* This thread's latest failure, muted or not. */
const char *cli_last_failure(void);

/* What main calls first. A file opened while a standard descriptor is closed would take its number,
 * and messages would then land inside it. This fills each with one that cannot be used. */
void cli_start(void);

/* What main returns. Fails if standard output cannot be flushed. */
int cli_exit_status(bool done);

#endif
