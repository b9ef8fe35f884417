/* The terrace command: picks a subcommand. */
#include "common/terrace.h"
#include "tools/runtime/message.h"
#include "tools/terrace/commands.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name, *summary;
    bool (*run)(int argc, char **argv);
} COMMANDS[] = {
    {"encode", "compress depth frames into a stream", encode_command},
    {"decode", "restore the frames", decode_command},
    {"info", "print what a stream holds and where its bytes went", info_command},
    {"inspect", "draw depth, and what the codec did with it", inspect_command},
    {"compare", "measure the errors between two sets of frames", compare_command},
    {"segment", "split depth into regions or planar faces", segment_command},
    {"render", "render a virtual view or a point cloud", render_command},
    {NULL, NULL, NULL},
};

static void print_usage(FILE *file) {
    fputs("Usage: terrace COMMAND [OPTION...]\n\nA codec for depth maps.\n\nCommands:\n", file);
    for (int i = 0; COMMANDS[i].name; i++)
        fprintf(file, "  %-9s%s\n", COMMANDS[i].name, COMMANDS[i].summary);
    fputs("\n'terrace COMMAND --help' lists a command's options, and 'terrace --version' the "
          "version.\n"
          "Exit status: 0 done, 1 bad or damaged data or an I/O failure, 2 wrong usage.\n",
          file);
}

static bool run(int argc, char **argv) {
    if (!strcmp(argv[0], "--version")) {
        printf("terrace %s\n", terrace_version());
        return true;
    }
    char *help[] = {argv[1], "--help", NULL};
    if (!strcmp(argv[0], "help") || !strcmp(argv[0], "--help") || !strcmp(argv[0], "-h")) {
        if (argc == 1) {
            print_usage(stdout);
            return true;
        }
        argc = 2;
        argv = help;
    }
    for (int i = 0; COMMANDS[i].name; i++)
        if (!strcmp(argv[0], COMMANDS[i].name))
            return COMMANDS[i].run(argc, argv);
    return cli_usage("unknown command '%s'; 'terrace --help' lists the commands", argv[0]);
}

int main(int argc, char **argv) {
    cli_start();
    if (argc < 2) {
        print_usage(stderr);
        return CLI_EXIT_USAGE;
    }
    return cli_exit_status(run(argc - 1, argv + 1));
}
