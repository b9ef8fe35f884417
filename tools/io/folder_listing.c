/* What a folder holds, by kind. */
#include "tools/io/folder_listing.h"

#include "tools/io/names.h"
#include "tools/runtime/message.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Text, and this program's own unfinished output, are never the recording. */
static const char NOTE_EXTENSIONS[] = "txt md log csv json yaml yml xml ini cfg db sh py part";

static file_list *list_for(folder_listing *found, const char *folder, const struct dirent *entry) {
    const char *name = entry->d_name;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    if (entry->d_type != DT_REG && path_is_folder(path))
        return *name == '.' ? NULL : &found->subfolders;
    if (*name == '.')
        return name[1] != '_' && format_of_path(name) ? &found->hidden : NULL;
    if (format_of_path(name))
        return &found->files;
    return word_is_among(path_extension(name), NOTE_EXTENSIONS) ? NULL : &found->others;
}

void folder_listing_free(folder_listing *found) {
    file_list_free(&found->files);
    file_list_free(&found->hidden);
    file_list_free(&found->others);
    file_list_free(&found->subfolders);
}

bool list_folder(const char *folder, folder_listing *found) {
    DIR *listing = opendir(folder);
    if (!listing)
        return cli_fail("%s: cannot open: %s", folder, strerror(errno));
    bool done = true;
    for (const struct dirent *entry; done && (errno = 0, entry = readdir(listing));) {
        file_list *kind = list_for(found, folder, entry);
        if (kind)
            done = file_list_add(kind, folder, strlen(folder), entry->d_name);
    }
    if (done && errno)
        done = cli_fail("%s: cannot read: %s", folder, strerror(errno));
    closedir(listing);
    return done;
}

void list_if_readable(const char *folder, file_list *files) {
    bool was_muted = cli_mute(true);
    folder_listing found = {.files = *files};
    list_folder(folder, &found);
    *files = found.files;
    found.files = (file_list){0};
    folder_listing_free(&found);
    cli_mute(was_muted);
}

/* ---- Files that a list leaves out ---- */

static int compare_paths(const void *a, const void *b) {
    return strcmp(((const file_entry *)a)->path, ((const file_entry *)b)->path);
}

/* Adds the path with its folder resolved, so that two ways of writing it compare equal. The last
 * two arguments remember the latest folder, as written and as resolved. */
static bool add_resolved(file_list *list, const char *path, char *folder, char *resolved) {
    int length = (int)(path_name(path) - path);
    if (strncmp(folder, path, (size_t)length) != 0 || strcmp(folder + length, ".") != 0) {
        snprintf(folder, PATH_MAX, "%.*s.", length, path);
        if (!realpath(folder, resolved))
            return cli_fail("%s: cannot open: %s", folder, strerror(errno));
    }
    return file_list_add(list, resolved, strlen(resolved), path_name(path));
}

static bool in_same_folder(const char *a, const char *b) {
    size_t length = (size_t)(path_name(a) - a);
    return length == (size_t)(path_name(b) - b) && !strncmp(a, b, length);
}

bool warn_of_unlisted(const char *list_path, const file_list *listed) {
    char folder[PATH_MAX] = "", resolved[PATH_MAX] = "";
    file_list known = {0}, present = {0};
    bool done = add_resolved(&known, list_path, folder, resolved);
    for (size_t i = 0; done && i < listed->count; i++)
        done = add_resolved(&known, listed->entries[i].path, folder, resolved);
    if (known.count)
        qsort(known.entries, known.count, sizeof *known.entries, compare_paths);
    for (size_t i = 0; done && i < known.count; i++) {
        const char *path = known.entries[i].path;
        if (i && in_same_folder(known.entries[i - 1].path, path))
            continue;
        snprintf(folder, sizeof folder, "%.*s", (int)(path_name(path) - path), path);
        list_if_readable(folder, &present);
    }
    if (present.count) /* a folder is listed twice if a sub-folder sorts between its files */
        qsort(present.entries, present.count, sizeof *present.entries, compare_paths);
    const char *example = NULL;
    int64_t count = 0;
    for (size_t i = 0; i < present.count; i++) {
        const file_entry *file = &present.entries[i];
        const file_format *format = format_of_path(file->path);
        if ((i && !compare_paths(file - 1, file)) || format == &stream_format ||
            format == &jpeg_format || hint_of_name(path_name(file->path)) == SAYS_COLOR ||
            bsearch(file, known.entries, known.count, sizeof *file, compare_paths))
            continue;
        example = example ? example : file->path;
        count++;
    }
    if (count)
        cli_warn("%s: leaving out %lld file%s that it does not list, such as %s", list_path,
                 (long long)count, plural(count), example);
    file_list_free(&known);
    file_list_free(&present);
    return done;
}
