/* The subcommands of terrace. argv[0] is the subcommand's name. Each returns whether it succeeded,
 * having said why if not. */
#ifndef TERRACE_COMMANDS_H
#define TERRACE_COMMANDS_H

#include <stdbool.h>

bool encode_command(int argc, char **argv);
bool decode_command(int argc, char **argv);
bool info_command(int argc, char **argv);
bool inspect_command(int argc, char **argv);
bool compare_command(int argc, char **argv);
bool segment_command(int argc, char **argv);
bool render_command(int argc, char **argv);

#endif
