/* From the words of a command line to the files that they mean, in order. Internal to tools/io. */
#ifndef IO_FILE_LIST_H
#define IO_FILE_LIST_H

#include "tools/io/format.h"

typedef struct {
    char *path;
    bool has_timestamp, time_is_from_name;
    int64_t timestamp;
} file_entry;

/* All zeros is an empty list. */
typedef struct {
    file_entry *entries;
    size_t count, capacity;
} file_list;

/* Expands folders, patterns and list files. On success there is at least one file. */
bool file_list_expand(file_list *list, cli_words words, frame_role role);
void file_list_free(file_list *list);

/* Files that have no time from a list take it from their names, if every name is a time.
 * frame_count is that of all the files, or -1: a name is not the time of several frames. */
void file_list_take_times_from_names(file_list *list, int64_t frame_count);

/* Fails if two entries have one name, whatever their folders. */
bool file_list_names_differ(const file_list *list);

/* ---- For folder.c and list_file.c ---- */

/* What a name or a column's heading says that it holds. */
typedef enum {
    SAYS_NOTHING,
    SAYS_DEPTH,
    SAYS_COLOR,
    SAYS_AUXILIARY /* a preview, a mask, a confidence map or the like */
} name_hint;
name_hint hint_of_name(const char *name);

static inline name_hint hint_for_role(frame_role role) {
    return role == ROLE_DEPTH ? SAYS_DEPTH : SAYS_COLOR;
}

/* `folder` is cut at folder_length and may be empty. */
bool file_list_add(file_list *list, const char *folder, size_t folder_length, const char *name);
void file_list_sort(file_list *list);
bool file_list_add_folder(file_list *list, const char *folder, frame_role role);
bool file_list_add_listed(file_list *list, const char *list_path, frame_role role);

#endif
