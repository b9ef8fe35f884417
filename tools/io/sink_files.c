/* The names of a sink's files, and the list of them. */
#include "tools/io/sink_files.h"

#include "tools/runtime/message.h"

#include <ctype.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static int compare_names(const void *a, const void *b) {
    return strcmp(a, b);
}

bool sink_claim_path(frame_sink *sink, int64_t number) {
    if (sink->kind != IN_FOLDER)
        return true;
    char *name = strdup(path_name(sink->path));
    char **entry = name ? (char **)tsearch(name, &sink->names, compare_names) : NULL;
    if (entry && *entry == name)
        return true;
    free(name);
    return entry
               ? cli_fail("%s: frame %" PRId64 " has the name of an earlier frame; decode to a %%d "
                          "pattern instead",
                          sink->path, number)
               : cli_out_of_memory();
}

static bool name_in_folder(frame_sink *sink, int64_t number, const char *name) {
    const char *folder = sink->options.path;
    if (!*name && sink->options.keep_names)
        return cli_fail("%s: frame %" PRId64
                        " has no name to restore; encode with --keep-names, or "
                        "decode without it",
                        folder, number);
    if (!name_is_plain(name))
        return cli_fail("%s: frame %" PRId64
                        " is named '%s', which is not a plain file name; decode "
                        "to a %%d pattern instead",
                        folder, number, name);
    const file_format *named = format_of_path(name);
    bool own_format = sink->open_format == named;
    const char *extension =
        sink->options.format ? sink->options.format : sink->open_format->extensions;
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    char stem[TERRACE_MAX_NAME + 1];
    if (*name)
        snprintf(stem, sizeof stem, "%.*s",
                 named ? (int)(path_extension(name) - name - 1) : TERRACE_MAX_NAME, name);
    else
        snprintf(stem, sizeof stem, "%06" PRId64, number);
    extension = own_format ? path_extension(name) : extension;
    int length = snprintf(sink->path, sizeof sink->path, "%s%s%s.%.*s", folder, slash, stem,
                          (int)strcspn(extension, " "), extension);
    if (length >= PATH_MAX)
        return cli_fail("%s: the path is too long", folder);
    struct stat status;
    if (!lstat(sink->path, &status) && !S_ISREG(status.st_mode))
        return cli_fail(
            "%s: is a link or a special file, which could lead out of the folder; remove it",
            sink->path);
    return output_make_folder(folder);
}

static bool name_by_pattern(frame_sink *sink, int64_t number) {
    if (!pattern_fill_number(&sink->pattern, number, sink->path, sizeof sink->path))
        return cli_fail("%s: the path is too long", sink->options.path);
    char *slash = strrchr(sink->path, '/');
    if (!slash || slash == sink->path)
        return true;
    *slash = 0;
    bool done = path_is_folder(sink->path) || output_make_folder(sink->path);
    *slash = '/';
    return done;
}

bool sink_choose_path(frame_sink *sink, int64_t number) {
    return sink->kind == IN_FOLDER ? name_in_folder(sink, number, sink->open_name)
                                   : name_by_pattern(sink, number);
}

/* The path's folder, without links and without a closing slash. */
static bool real_folder(const char *path, char folder[PATH_MAX]) {
    char given[PATH_MAX];
    snprintf(given, sizeof given, "%.*s.", (int)(path_name(path) - path), path);
    if (!realpath(given, folder))
        return false;
    folder[folder[1] ? strlen(folder) : 0] = 0;
    return true;
}

/* Entries are relative to the list where they lie below it, and absolute elsewhere. */
bool sink_list_path(frame_sink *sink, const terrace_frame_tags *tags) {
    char base[PATH_MAX], folder[PATH_MAX], file[2 * PATH_MAX];
    const char *list = sink->options.list;
    if (!real_folder(list, base) || !real_folder(sink->path, folder))
        return cli_fail("%s: cannot find %s from it", list, sink->path);
    snprintf(file, sizeof file, "%s/%s", folder, path_name(sink->path));
    size_t length = strlen(base);
    bool below = !strncmp(file, base, length) && file[length] == '/';
    const char *entry = below ? file + length + 1 : file;
    if (strpbrk(entry, "\r\n"))
        return cli_fail("%s: cannot list a path with a line break in it", list);
    /* Through "./", no name reads as a comment, a timestamp or a header. */
    bool plain = isalnum((unsigned char)*entry) && !strpbrk(entry, " \t,;");
    if (tags && tags->has_timestamp)
        fprintf(sink->list.file, "%s ", timestamp_text(tags->timestamp).text);
    fprintf(sink->list.file, "%s%s\n", below && !plain ? "./" : "", entry);
    return output_end_frame(&sink->list);
}
