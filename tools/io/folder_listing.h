/* What a folder holds, by kind. Internal to tools/io. */
#ifndef IO_FOLDER_LISTING_H
#define IO_FOLDER_LISTING_H

#include "tools/io/file_list.h"

/* All zeros is empty. The lists are in no order. */
typedef struct {
    file_list files;  /* visible, with the extension of a format */
    file_list hidden; /* the same with a leading dot, but for macOS's "._" companions */
    file_list others; /* visible, of no known kind */
    file_list subfolders;
} folder_listing;

/* Adds to the listing, which is to be freed after a failure too. */
bool list_folder(const char *folder, folder_listing *found);
void folder_listing_free(folder_listing *found);

/* Adds the `files` of a folder that is only looked into. One that cannot be read counts as empty.
 */
void list_if_readable(const char *folder, file_list *files);

/* Counts in a warning the unlisted pictures beside a list, or beside any file that it names. */
bool warn_of_unlisted(const char *list_path, const file_list *listed);

#endif
