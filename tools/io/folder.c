/* Picks a folder's frames out of its clutter. */
#include "tools/io/file_list.h"
#include "tools/io/names.h"
#include "tools/runtime/message.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Only the files of the highest rank in a folder are its frames. */
typedef enum { RANK_UNREADABLE, RANK_STREAM, RANK_OTHER_ROLE, RANK_LOSSY, RANK_FRAME } file_rank;

/* Whether the name has one of the words: color_1.png and ColorImage.png, but not colorado.png. */
static bool mentions(const char *name, const char *const *words) {
    for (; *words; words++)
        for (const char *at = name; (at = strcasestr(at, *words)); at++)
            if (!islower((unsigned char)at[strlen(*words)]))
                return true;
    return false;
}

static file_rank rank_of(const char *path, frame_role role) {
    const char *name = path_name(path);
    const file_format *format = format_of_path(name);
    bool depth = strcasestr(name, "depth") != NULL;
    bool color = mentions(name, (const char *[]){"color", "colour", "rgb", "texture", NULL});
    if (format == &foreign_format)
        return RANK_UNREADABLE;
    if (format == &stream_format)
        return RANK_STREAM;
    if (depth != color && depth != (role == ROLE_DEPTH))
        return RANK_OTHER_ROLE;
    return role == ROLE_DEPTH && format == &jpeg_format ? RANK_LOSSY : RANK_FRAME;
}

static bool list_images(file_list *files, const char *folder) {
    DIR *listing = opendir(folder);
    if (!listing)
        return cli_fail("%s: cannot open: %s", folder, strerror(errno));
    bool done = true;
    for (const struct dirent *entry; done && (errno = 0, entry = readdir(listing));) {
        if (entry->d_name[0] == '.' || !format_of_path(entry->d_name))
            continue;
        done = file_list_add(files, folder, strlen(folder), entry->d_name);
        if (done && entry->d_type != DT_REG &&
            path_is_folder(files->entries[files->count - 1].path))
            free(files->entries[--files->count].path);
    }
    if (done && errno)
        done = cli_fail("%s: cannot read: %s", folder, strerror(errno));
    closedir(listing);
    file_list_sort(files);
    return done;
}

/* The first file of the format that over half of the best-ranked files have, or NULL. */
static const char *typical_file(const file_list *files, frame_role role, file_rank best) {
    const char *candidate = NULL;
    size_t lead = 0, total = 0, alike = 0;
    for (size_t i = 0; i < files->count; i++) { /* Boyer and Moore's majority vote */
        const char *path = files->entries[i].path;
        if (rank_of(path, role) != best)
            continue;
        candidate = lead ? candidate : path;
        lead = format_of_path(path) == format_of_path(candidate) ? lead + 1 : lead - 1;
        total++;
    }
    for (size_t i = 0; i < files->count && candidate; i++)
        alike += rank_of(files->entries[i].path, role) == best &&
                 format_of_path(files->entries[i].path) == format_of_path(candidate);
    return 2 * alike > total ? candidate : NULL;
}

static bool same_stem(const char *a, const char *b) {
    size_t length = (size_t)(path_extension(a) - a);
    return length == (size_t)(path_extension(b) - b) && !strncmp(a, b, length);
}

static bool choose_frames(file_list *list, const file_list *files, const char *folder,
                          frame_role role) {
    file_rank best = RANK_UNREADABLE;
    for (size_t i = 0; i < files->count; i++) {
        file_rank rank = rank_of(files->entries[i].path, role);
        best = rank > best ? rank : best;
    }
    const char *typical = typical_file(files, role, best), *previous = NULL, *left_out = NULL;
    size_t left_out_count = 0;
    bool doubtful = false;
    for (size_t i = 0; i < files->count; i++) {
        const char *path = files->entries[i].path;
        file_rank rank = rank_of(path, role);
        if (rank != best || (typical && format_of_path(path) != format_of_path(typical) &&
                             !same_series(path, typical))) {
            /* Colour that is left out is no loss, and an earlier stream is no frame. */
            bool worth_a_word = role == ROLE_DEPTH && rank != RANK_STREAM;
            left_out = worth_a_word ? path : left_out;
            left_out_count += worth_a_word;
            doubtful |= worth_a_word && rank != RANK_OTHER_ROLE;
            continue;
        }
        if (previous && same_stem(previous, path))
            return cli_fail("%s: holds both %s and %s; name one kind, such as '%s/*.%s'", folder,
                            path_name(previous), path_name(path), folder, path_extension(path));
        if (!file_list_add(list, "", 0, previous = path))
            return false;
    }
    if (left_out)
        (doubtful ? cli_warn : cli_note)(
            "%s: leaving out %zu file%s unlike the depth frames, such as %s", folder,
            left_out_count, plural((int64_t)left_out_count), path_name(left_out));
    return true;
}

/* The top of a TUM RGB-D recording has lists, and its images one folder down. */
static bool add_recording(file_list *list, const char *folder, frame_role role) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, role == ROLE_DEPTH ? "depth.txt" : "rgb.txt");
    if (path_exists(path))
        return file_list_add_listed(list, path, role);
    return cli_fail(
        "%s: holds no PNG, PGM, PFM, npy, TIFF, JPEG, Y4M or raw files; name the folder "
        "that holds the frames themselves",
        folder);
}

bool file_list_add_folder(file_list *list, const char *folder, frame_role role) {
    file_list files = {0};
    bool done =
        list_images(&files, folder) && (files.count ? choose_frames(list, &files, folder, role)
                                                    : add_recording(list, folder, role));
    file_list_free(&files);
    return done;
}
