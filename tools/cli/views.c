/* The options that name several views' files. */
#include "tools/cli/views.h"

#include "tools/runtime/message.h"

#include <stdio.h>
#include <string.h>

bool view_list_add(view_list *views, view_files files) {
    if (views->count == MAX_VIEWS)
        return cli_usage("at most %d views can be named", MAX_VIEWS);
    views->files[views->count++] = files;
    return true;
}

bool view_list_end(view_list *views) {
    source_options *input = views->input;
    view_files files = {input->depth, input->color,        input->coded_color,
                        input->view,  views->camera->file, views->poses};
    view_files_apply(&(view_files){0}, input, views->camera);
    views->poses = NULL;
    return view_list_add(views, files);
}

void view_files_apply(const view_files *files, source_options *input, camera_options *camera) {
    input->depth = files->depth;
    input->color = files->color;
    input->coded_color = files->coded_color;
    input->view = files->choice;
    camera->file = files->camera;
}

static bool parse_next_view(const cli_option *option, const char *text, void *field) {
    (void)option, (void)text;
    return view_list_end(field);
}

cli_group cli_views_group(view_list *views, source_options *input, camera_options *camera) {
    static const cli_option table[] = {
        {"poses", "FILE",
         "a pose for each frame, or one matrix for all; a folder may hold a file for each",
         cli_text, .offset = offsetof(view_list, poses)},
        {"next-view", NULL,
         "start another view. DEPTH, its colour, --view, --track, "
         "--camera and --poses belong to the view "
         "that they follow; other options hold for all",
         parse_next_view, .starts_section = true},
        {0}};
    *views = (view_list){.input = input, .camera = camera};
    return (cli_group){NULL, table, views};
}

bool names_each_view(const char *name) {
    return strstr(name, "%v");
}

char *name_for_view(const char *name, int view) {
    const char *mark = strstr(name, "%v");
    char *filled;
    if (!mark)
        filled = strdup(name);
    else if (asprintf(&filled, "%.*s%d%s", (int)(mark - name), name, view, mark + 2) < 0)
        filled = NULL;
    if (!filled)
        cli_out_of_memory();
    return filled;
}

bool cli_target(const cli_option *option, const char *text, void *field) {
    target_files *list = field;
    if (list->count == MAX_TARGETS)
        return cli_usage("at most %d target cameras are taken in one run", MAX_TARGETS);
    return cli_text(option, text, (void *)&list->files[list->count++]);
}
