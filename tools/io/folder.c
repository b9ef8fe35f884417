/* Chooses which of a folder's files are its frames. A choice that could leave the recording itself
 * behind is refused, and any other file that may be depth is counted in a warning. */
#include "tools/io/folder_listing.h"
#include "tools/io/names.h"
#include "tools/runtime/message.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

/* ---- Ranking ---- */

/* Only the files of the highest rank in a folder are its frames. */
typedef enum {
    RANK_UNREADABLE, /* or a video, which is more often made of the frames than one of them */
    RANK_STREAM,
    RANK_OTHER_ROLE,
    RANK_LOSSY,
    RANK_AUXILIARY,
    RANK_FRAME
} file_rank;

typedef struct {
    const char *path;
    frame_role role;
    folder_listing found;
    bool names_role; /* some file's name says that it is what the role wants */
    file_rank best;
    const char *typical; /* a file of the format that over half of the best have, or NULL */
} folder_contents;

static bool names_other_role(const char *path, frame_role role) {
    return hint_of_name(path_name(path)) == (role == ROLE_DEPTH ? SAYS_COLOR : SAYS_DEPTH);
}

/* mask.png may be a picture of a mask, unless other files say that they are the depth. */
static file_rank rank_of(const folder_contents *folder, const char *path) {
    const file_format *format = format_of_path(path);
    if (format == &foreign_format || format == &video_format || format == &matroska_format)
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
    const file_list *files = &folder->found.files;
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
    const file_list *files = &folder->found.files;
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

/* Files that were left out, and might be the recording itself. All zeros is none. */
typedef struct {
    const char *example;
    size_t count;
    int64_t bytes;
    bool says_depth;
} rival_files;

static void add_rival(rival_files *rivals, const char *path) {
    name_hint hint = hint_of_name(path_name(path));
    if (hint == SAYS_COLOR || hint == SAYS_AUXILIARY)
        return;
    rivals->example = rivals->says_depth ? rivals->example : path;
    rivals->says_depth |= hint == SAYS_DEPTH;
    rivals->count++;
    rivals->bytes += file_size(path);
}

static bool is_larger(const rival_files *rivals, const file_list *chosen) {
    int64_t bytes = rivals->bytes;
    for (size_t i = 0; i < chosen->count && bytes > 0; i++)
        bytes -= file_size(chosen->entries[i].path);
    return bytes > 0;
}

/* Files that nothing marks as depth may be previews of files that are larger, or that say so. A
 * stream is taken for an earlier output, unless the chosen files say that they are previews. */
static bool check_rivals(const folder_contents *folder, const file_list *chosen) {
    const char *first = chosen->entries[0].path;
    name_hint hint = hint_of_name(path_name(first));
    if (hint == SAYS_DEPTH)
        return true;
    rival_files known = {0}, unknown = {0};
    for (size_t i = 0; i < folder->found.files.count; i++) {
        const char *path = folder->found.files.entries[i].path;
        file_rank rank = rank_of(folder, path);
        if (!is_frame(folder, path) && (rank == folder->best || rank == RANK_UNREADABLE ||
                                        (rank == RANK_STREAM && hint == SAYS_AUXILIARY)))
            add_rival(&known, path);
    }
    if (known.says_depth || is_larger(&known, chosen))
        return fail_unclear(folder, first, known.example);
    for (size_t i = 0; i < folder->found.others.count; i++)
        add_rival(&unknown, folder->found.others.entries[i].path);
    return unknown.count < chosen->count || !is_larger(&unknown, chosen) ||
           fail_unclear(folder, first, unknown.example);
}

static void report_left_out(const folder_contents *folder) {
    const file_list *hidden = &folder->found.hidden;
    const char *example = hidden->count ? hidden->entries[0].path : NULL;
    int64_t count = (int64_t)hidden->count;
    bool may_be_depth = count > 0;
    for (size_t i = 0; i < folder->found.files.count; i++) {
        const char *path = folder->found.files.entries[i].path;
        file_rank rank = rank_of(folder, path);
        if (rank == RANK_STREAM || is_frame(folder, path))
            continue;
        example = path;
        count++;
        may_be_depth |= rank != RANK_OTHER_ROLE;
    }
    if (example)
        (may_be_depth ? cli_warn : cli_note)(
            "%s: leaving out %lld file%s unlike the depth frames, such as %s", folder->path,
            (long long)count, plural(count), path_name(example));
}

/* Pictures above a folder that holds more of them are likely to be its previews. */
static bool check_subfolders(const folder_contents *folder, const file_list *chosen) {
    const char *first = chosen->entries[0].path;
    for (size_t i = 0; i < folder->found.subfolders.count; i++) {
        const char *path = folder->found.subfolders.entries[i].path;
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
    if (!folder->found.files.count)
        return cli_fail("%s: holds no PNG, PGM, PFM, npy, TIFF, JPEG, Y4M or raw files; name the "
                        "folder that holds the frames themselves",
                        folder->path);
    file_list_sort(&folder->found.files);
    file_list_sort(&folder->found.subfolders);
    file_list_sort(&folder->found.others);
    file_list_sort(&folder->found.hidden);
    rank_files(folder);
    size_t first = list->count;
    const char *previous = NULL;
    for (size_t i = 0; i < folder->found.files.count; i++) {
        const char *path = folder->found.files.entries[i].path;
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
    if (folder->role != ROLE_DEPTH)
        return true;
    if (!check_subfolders(folder, &chosen) || !check_rivals(folder, &chosen))
        return false;
    report_left_out(folder);
    return true;
}

/* ---- A recording with a list, as TUM RGB-D has ---- */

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
    bool done = list_folder(path, &folder.found) && add_frames(list, &folder);
    folder_listing_free(&folder.found);
    return done;
}
