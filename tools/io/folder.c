/* Chooses which of a folder's files are its frames. A choice that could leave the recording itself
 * behind is refused, and any other file that may be depth is counted in a warning. */
#include "tools/io/file_list.h"
#include "tools/io/names.h"
#include "tools/runtime/message.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* ---- Listing ---- */

/* Lists the visible files that have a known extension, and the sub-folders unless that is NULL. */
static bool list_folder(const char *folder, file_list *files, file_list *subfolders) {
    DIR *listing = opendir(folder);
    if (!listing)
        return cli_fail("%s: cannot open: %s", folder, strerror(errno));
    bool done = true;
    for (const struct dirent *entry; done && (errno = 0, entry = readdir(listing));) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, entry->d_name);
        file_list *kind = entry->d_type != DT_REG && path_is_folder(path) ? subfolders
                          : format_of_path(entry->d_name)                 ? files
                                                                          : NULL;
        if (kind && entry->d_name[0] != '.')
            done = file_list_add(kind, folder, strlen(folder), entry->d_name);
    }
    if (done && errno)
        done = cli_fail("%s: cannot read: %s", folder, strerror(errno));
    closedir(listing);
    return done;
}

/* Lists a folder that is only looked into: one that cannot be read counts as empty. */
static void list_if_readable(const char *folder, file_list *files) {
    bool was_muted = cli_mute(true);
    list_folder(folder, files, NULL);
    cli_mute(was_muted);
}

static bool names_other_role(const char *path, frame_role role) {
    return hint_of_name(path_name(path)) == (role == ROLE_DEPTH ? SAYS_COLOR : SAYS_DEPTH);
}

/* ---- Ranking ---- */

/* Only the files of the highest rank in a folder are its frames. */
typedef enum {
    RANK_UNREADABLE,
    RANK_STREAM,
    RANK_OTHER_ROLE,
    RANK_LOSSY,
    RANK_AUXILIARY,
    RANK_FRAME
} file_rank;

typedef struct {
    const char *path;
    frame_role role;
    file_list files, subfolders;
    bool names_role; /* some file's name says that it is what the role wants */
    file_rank best;
    const char *typical; /* a file of the format that over half of the best have, or NULL */
} folder_contents;

/* mask.png may be a picture of a mask, unless other files say that they are the depth. */
static file_rank rank_of(const folder_contents *folder, const char *path) {
    const file_format *format = format_of_path(path);
    if (format == &foreign_format)
        return RANK_UNREADABLE;
    if (format == &stream_format)
        return RANK_STREAM;
    if (names_other_role(path, folder->role))
        return RANK_OTHER_ROLE;
    if (folder->role == ROLE_DEPTH && format == &jpeg_format)
        return RANK_LOSSY;
    return folder->names_role && hint_of_name(path_name(path)) == SAYS_AUXILIARY ? RANK_AUXILIARY
                                                                                 : RANK_FRAME;
}

static bool says_role(const folder_contents *folder, const char *path) {
    return hint_of_name(path_name(path)) == hint_for_role(folder->role);
}

/* Boyer and Moore's majority vote, then a count to confirm its candidate. */
static const char *typical_file(const folder_contents *folder) {
    const file_list *files = &folder->files;
    const char *candidate = NULL;
    size_t lead = 0, total = 0, alike = 0;
    for (size_t i = 0; i < files->count; i++) {
        const char *path = files->entries[i].path;
        if (rank_of(folder, path) != folder->best)
            continue;
        candidate = lead ? candidate : path;
        lead = format_of_path(path) == format_of_path(candidate) ? lead + 1 : lead - 1;
        total++;
    }
    for (size_t i = 0; i < files->count && candidate; i++)
        alike += format_of_path(files->entries[i].path) == format_of_path(candidate) &&
                 rank_of(folder, files->entries[i].path) == folder->best;
    return 2 * alike > total ? candidate : NULL;
}

static void rank_files(folder_contents *folder) {
    const file_list *files = &folder->files;
    for (size_t i = 0; i < files->count && !folder->names_role; i++)
        folder->names_role = says_role(folder, files->entries[i].path) &&
                             rank_of(folder, files->entries[i].path) == RANK_FRAME;
    for (size_t i = 0; i < files->count && folder->best != RANK_FRAME; i++) {
        file_rank rank = rank_of(folder, files->entries[i].path);
        folder->best = rank > folder->best ? rank : folder->best;
    }
    folder->typical = typical_file(folder);
}

static bool is_frame(const folder_contents *folder, const char *path) {
    return rank_of(folder, path) == folder->best &&
           (!folder->typical || format_of_path(path) == format_of_path(folder->typical) ||
            same_series(path, folder->typical));
}

/* ---- What is left out ---- */

static int64_t file_size(const char *path) {
    struct stat status;
    return stat(path, &status) ? 0 : status.st_size;
}

static bool fail_unclear(const folder_contents *folder, const char *chosen, const char *other) {
    return cli_fail("%s: either %s or %s could be the depth; name the files that are, such as "
                    "'%s/*.%s'",
                    folder->path, path_name(chosen), path_name(other), folder->path,
                    path_extension(other));
}

/* Files that nothing marks as depth may be previews of files that are larger, or that say so. */
static bool check_files_left_out(const folder_contents *folder, const file_list *chosen) {
    const char *example = NULL, *rival = NULL, *first = chosen->entries[0].path;
    int64_t count = 0, rival_bytes = 0;
    bool may_be_depth = false, rival_says_depth = false;
    for (size_t i = 0; i < folder->files.count; i++) {
        const char *path = folder->files.entries[i].path;
        file_rank rank = rank_of(folder, path);
        if (rank == RANK_STREAM || is_frame(folder, path)) /* a stream is an earlier output */
            continue;
        example = path;
        count++;
        may_be_depth |= rank != RANK_OTHER_ROLE;
        if ((rank == folder->best || rank == RANK_UNREADABLE) &&
            !names_other_role(path, ROLE_DEPTH) &&
            hint_of_name(path_name(path)) != SAYS_AUXILIARY) {
            rival = rival_says_depth ? rival : path;
            rival_says_depth |= says_role(folder, path);
            rival_bytes += file_size(path);
        }
    }
    for (size_t i = 0; i < chosen->count && rival_bytes > 0; i++)
        rival_bytes -= file_size(chosen->entries[i].path);
    if (rival && !says_role(folder, first) && (rival_says_depth || rival_bytes > 0))
        return fail_unclear(folder, first, rival);
    if (example)
        (may_be_depth ? cli_warn : cli_note)(
            "%s: leaving out %lld file%s unlike the depth frames, such as %s", folder->path,
            (long long)count, plural(count), path_name(example));
    return true;
}

/* Pictures above a folder that holds more of them are likely to be its previews. */
static bool check_subfolders(const folder_contents *folder, const file_list *chosen) {
    const char *first = chosen->entries[0].path;
    for (size_t i = 0; i < folder->subfolders.count; i++) {
        const char *path = folder->subfolders.entries[i].path;
        name_hint hint = hint_of_name(path_name(path));
        if (hint == SAYS_COLOR || hint == SAYS_AUXILIARY)
            continue;
        file_list inside = {0};
        list_if_readable(path, &inside);
        size_t count = inside.count;
        file_list_free(&inside);
        if (count > chosen->count || (count && hint == SAYS_DEPTH && !says_role(folder, first)))
            return cli_fail("%s: either %s or the files in %s/ could be the depth; name that "
                            "folder, or the files here as '%s/*.%s'",
                            folder->path, path_name(first), path_name(path), folder->path,
                            path_extension(first));
        if (count)
            cli_warn("%s: leaving out the %zu file%s in this sub-folder", path, count,
                     plural((int64_t)count));
    }
    return true;
}

/* ---- A folder of frames ---- */

static bool same_stem(const char *a, const char *b) {
    size_t length = (size_t)(path_extension(a) - a);
    return length == (size_t)(path_extension(b) - b) && !strncmp(a, b, length);
}

static bool add_frames(file_list *list, folder_contents *folder) {
    if (!folder->files.count)
        return cli_fail("%s: holds no PNG, PGM, PFM, npy, TIFF, JPEG, Y4M or raw files; name the "
                        "folder that holds the frames themselves",
                        folder->path);
    file_list_sort(&folder->files);
    file_list_sort(&folder->subfolders);
    rank_files(folder);
    size_t first = list->count;
    const char *previous = NULL;
    for (size_t i = 0; i < folder->files.count; i++) {
        const char *path = folder->files.entries[i].path;
        if (!is_frame(folder, path))
            continue;
        if (previous && same_stem(previous, path))
            return cli_fail("%s: holds both %s and %s; name one kind, such as '%s/*.%s'",
                            folder->path, path_name(previous), path_name(path), folder->path,
                            path_extension(path));
        if (!file_list_add(list, "", 0, previous = path))
            return false;
    }
    /* Colour is not stored, so none is lost by leaving it out. */
    file_list chosen = {.entries = list->entries + first, .count = list->count - first};
    return folder->role != ROLE_DEPTH ||
           (check_subfolders(folder, &chosen) && check_files_left_out(folder, &chosen));
}

/* ---- A recording with a list, as TUM RGB-D has ---- */

static int compare_paths(const void *a, const void *b) {
    return strcmp(((const file_entry *)a)->path, ((const file_entry *)b)->path);
}

/* Adds the path with its folder resolved, so that two ways of writing it compare equal. */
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

/* Counts the unlisted files that lie beside the list, or beside any file that it names. */
static bool warn_of_unlisted(const char *list_path, const file_list *listed) {
    char folder[PATH_MAX] = "", resolved[PATH_MAX] = "";
    file_list known = {0}, present = {0};
    bool done = add_resolved(&known, list_path, folder, resolved);
    for (size_t i = 0; done && i < listed->count; i++)
        done = add_resolved(&known, listed->entries[i].path, folder, resolved);
    if (done)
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
            format == &jpeg_format || names_other_role(file->path, ROLE_DEPTH) ||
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

static bool add_recording(file_list *list, const char *list_path, frame_role role) {
    size_t first = list->count;
    if (!file_list_add_listed(list, list_path, role))
        return false;
    file_list listed = {.entries = list->entries + first, .count = list->count - first};
    return role != ROLE_DEPTH || warn_of_unlisted(list_path, &listed);
}

bool file_list_add_folder(file_list *list, const char *path, frame_role role) {
    char list_path[PATH_MAX];
    snprintf(list_path, sizeof list_path, "%s%s%s", path, *path_name(path) ? "/" : "",
             role == ROLE_DEPTH ? "depth.txt" : "rgb.txt");
    if (path_exists(list_path))
        return add_recording(list, list_path, role);
    folder_contents folder = {.path = path, .role = role};
    bool done = list_folder(path, &folder.files, &folder.subfolders) && add_frames(list, &folder);
    file_list_free(&folder.files);
    file_list_free(&folder.subfolders);
    return done;
}
