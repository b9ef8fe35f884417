/* The options that name several views' files, for the commands that take --next-view. */
#ifndef CLI_VIEWS_H
#define CLI_VIEWS_H

#include "tools/cli/groups.h"

enum { MAX_VIEWS = 64, MAX_TARGETS = 64 };

/* What each view has of its own. */
typedef struct {
    cli_words depth, color, coded_color;
    view_choice choice;
    const char *camera, *poses;
} view_files;

typedef struct {
    int count;
    view_files files[MAX_VIEWS];

    /* Where the other groups put the files of the view that is being parsed. */
    source_options *input;
    camera_options *camera;
    const char *poses;
} view_list;

/* --poses and --next-view. After parsing, call view_list_end for the last view. */
cli_group cli_views_group(view_list *views, source_options *input, camera_options *camera);

/* Moves the files named so far into a view. */
bool view_list_end(view_list *views);
bool view_list_add(view_list *views, view_files files);

/* Lays one view's files over the options that all views share. */
void view_files_apply(const view_files *files, source_options *input, camera_options *camera);

/* Whether a name has a %v, which stands for a view's number. */
bool names_each_view(const char *name);

/* The name with that number in it, for the caller to free. Returns NULL when memory runs out. */
char *name_for_view(const char *name, int view);

typedef struct {
    int count;
    const char *files[MAX_TARGETS];
} target_files;

cli_parser cli_target; /* target_files: each use adds one */

#endif
