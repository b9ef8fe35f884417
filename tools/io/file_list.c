/* From the words of a command line to the files that they mean, in order. */
#include "tools/io/file_list.h"

#include "tools/io/names.h"
#include "tools/io/text.h"
#include "tools/io/timestamps.h"
#include "tools/runtime/message.h"

#include <ctype.h>
#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

bool file_list_add(file_list *list, const char *folder, size_t folder_length, const char *name) {
    if (list->count == list->capacity) {
        size_t capacity = 2 * list->capacity + 16;
        file_entry *entries = realloc(list->entries, capacity * sizeof *entries);
        if (!entries)
            return cli_out_of_memory();
        list->entries = entries;
        list->capacity = capacity;
    }
    size_t size = folder_length + strlen(name) + 2;
    char *path = malloc(size);
    if (!path)
        return cli_out_of_memory();
    bool slash = folder_length && folder[folder_length - 1] != '/';
    snprintf(path, size, "%.*s%s%s", (int)folder_length, folder, slash ? "/" : "", name);
    list->entries[list->count++] = (file_entry){.path = path};
    return true;
}

void file_list_free(file_list *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->entries[i].path);
    free(list->entries);
    *list = (file_list){0};
}

static int compare_entries(const void *a, const void *b, void *decimals) {
    const char *x = ((const file_entry *)a)->path, *y = ((const file_entry *)b)->path;
    int order = natural_compare(x, y, *(bool *)decimals);
    return order ? order : strcmp(x, y);
}

static void sort_entries(file_list *list, bool decimals) {
    if (list->count)
        qsort_r(list->entries, list->count, sizeof *list->entries, compare_entries, &decimals);
}

/* Where 1.1 and 1.10 both occur, the numbers are counters and not decimals. */
void file_list_sort(file_list *list) {
    sort_entries(list, true);
    for (size_t i = 1; i < list->count; i++) {
        const char *a = list->entries[i - 1].path, *b = list->entries[i].path;
        if (!natural_compare(a, b, true) && natural_compare(a, b, false)) {
            sort_entries(list, false);
            return;
        }
    }
}

/* ---- Patterns ---- */

/* The number that the pattern turns into this path, or -1. */
static int64_t number_in(const name_pattern *pattern, const char *path) {
    char filled[PATH_MAX];
    if (!pattern_fill(pattern, "", "", filled, sizeof filled))
        return -1;
    size_t start = pattern->start, digits = strlen(path) - strlen(filled);
    for (size_t i = 0; i + 1 < pattern->start; i++)
        if (pattern->path[i] == '%' && pattern->path[i + 1] == '%')
            start--, i++;
    snprintf(filled, sizeof filled, "%.*s", (int)digits, path + start);
    int64_t number = strtoll(filled, NULL, 10);
    return pattern_fill_number(pattern, number, filled, sizeof filled) && !strcmp(filled, path)
               ? number
               : -1;
}

static void warn_of_gap(const file_list *list, const name_pattern *pattern) {
    int64_t lowest = number_in(pattern, list->entries[0].path);
    int64_t highest = number_in(pattern, list->entries[list->count - 1].path);
    int64_t missing = highest - lowest - (int64_t)(list->count - 1);
    if (missing > 0)
        cli_warn("%s: %" PRId64 " of the numbers from %" PRId64 " to %" PRId64
                 " have no file; the frames follow on without a gap",
                 pattern->path, missing, lowest, highest);
}

/* f%d.png matches f10.png but not f09.png. */
static void warn_of_other_widths(const glob_t *found, const name_pattern *pattern) {
    const char *example = NULL, *match = NULL;
    int64_t count = 0;
    for (size_t i = 0; i < found->gl_pathc && !match; i++)
        match = number_in(pattern, found->gl_pathv[i]) >= 0 ? found->gl_pathv[i] : NULL;
    for (size_t i = 0; i < found->gl_pathc && match; i++) {
        const char *path = found->gl_pathv[i];
        if (number_in(pattern, path) >= 0 || !same_series(path, match))
            continue;
        example = !example || strcmp(path, example) < 0 ? path : example;
        count++;
    }
    if (example)
        cli_warn("%s: leaving out %" PRId64 " file%s with another number of digits, such as %s",
                 pattern->path, count, plural(count), example);
}

/* Frames must not go missing because one folder of several cannot be read. */
static int on_glob_error(const char *folder, int cause) {
    return cause != ENOENT && cause != ENOTDIR &&
           !cli_fail("%s: cannot open: %s", folder, strerror(cause));
}

/* Takes the files that match a shell wildcard and, if there is one, the pattern too. */
static bool add_matches(file_list *list, const char *wildcard, const name_pattern *pattern) {
    size_t first = list->count;
    glob_t found = {0};
    int status = glob(wildcard, GLOB_NOSORT, on_glob_error, &found);
    bool done = status == GLOB_NOSPACE ? cli_out_of_memory() : status != GLOB_ABORTED;
    for (size_t i = 0; done && i < found.gl_pathc; i++)
        if (!pattern || number_in(pattern, found.gl_pathv[i]) >= 0)
            done = file_list_add(list, "", 0, found.gl_pathv[i]);
    if (done && pattern && list->count > first && found.gl_pathc > list->count - first)
        warn_of_other_widths(&found, pattern);
    globfree(&found);
    if (done && list->count == first)
        return cli_fail("%s: no file matches; check the folder%s",
                        pattern ? pattern->path : wildcard,
                        pattern ? " and the number of digits" : "");
    if (!done)
        return false;
    file_list matches = {.entries = list->entries + first, .count = list->count - first};
    if (pattern) {
        sort_entries(&matches, false);
        warn_of_gap(&matches, pattern);
    } else {
        file_list_sort(&matches);
    }
    return true;
}

/* ---- Words ---- */

static bool add_word(file_list *list, const char *word, frame_role role) {
    name_pattern pattern;
    char wildcard[2 * PATH_MAX];
    if (!strcmp(word, "-"))
        return file_list_add(list, "", 0, word);
    if (path_is_folder(word))
        return file_list_add_folder(list, word, role);
    if (path_exists(word))
        return word_is_among(path_extension(word), "txt lst list csv")
                   ? file_list_add_listed(list, word, role)
                   : file_list_add(list, "", 0, word);
    int cause = errno;
    if (pattern_parse(&pattern, word) &&
        pattern_fill(&pattern, "[0-9]*", "\\*?[", wildcard, sizeof wildcard))
        return add_matches(list, wildcard, &pattern);
    if (strpbrk(word, "*?"))
        return add_matches(list, word, NULL);
    return cli_fail("%s: cannot open: %s", word, strerror(cause));
}

static bool is_ascending(const file_list *list, int (*compare)(const char *, const char *)) {
    for (size_t i = 1; i < list->count; i++)
        if (compare(list->entries[i - 1].path, list->entries[i].path) >= 0)
            return false;
    return true;
}

/* A shell expands f*.png to f1 f10 f2. Any other order is taken to be meant. */
static void undo_shell_order(file_list *list) {
    if (list->count < 2)
        return;
    for (size_t i = 1; i < list->count; i++)
        if (!same_series(list->entries[0].path, list->entries[i].path))
            return;
    setlocale(LC_COLLATE, "");
    int (*shell_order)(const char *, const char *) = is_ascending(list, strcmp) ? strcmp : strcoll;
    if (!is_ascending(list, shell_order))
        return;
    file_list_sort(list);
    if (!is_ascending(list, shell_order))
        cli_note("taking the files in numeric order; a list file sets any other");
}

bool file_list_expand(file_list *list, cli_words words, frame_role role) {
    bool plain_files = true;
    for (int i = 0; i < words.count; i++) {
        if (!add_word(list, words.items[i], role))
            return false;
        plain_files &= !strcmp(list->entries[list->count - 1].path, words.items[i]);
    }
    if (plain_files)
        undo_shell_order(list);
    for (size_t i = 0; i < list->count; i++)
        if (!output_protect(list->entries[i].path))
            return false;
    return true;
}

/* ---- What names say ---- */

/* A name that is a decimal number and nothing else, such as 9.95.png, counts seconds. */
static bool seconds_in_name(const char *name, int64_t *time) {
    clock_reading reading;
    const char *end = clock_scan(name, &reading);
    return end && end + 1 == path_extension(name) && strchr(name, '.') != end &&
           clock_nanoseconds(reading, UNIT_SECOND, time);
}

/* A time that neighbours share is the start of a recording. Decimals that do not rise are two
 * counters, as in 0.9 and 0.10. */
static bool take_times(file_list *list, bool (*time_in)(const char *, int64_t *), bool must_rise) {
    for (size_t i = 0; i < list->count; i++) {
        file_entry *entry = &list->entries[i];
        if (entry->has_timestamp || !time_in(path_name(entry->path), &entry->timestamp))
            return false;
        if (i && (entry->timestamp == entry[-1].timestamp ||
                  (must_rise && entry->timestamp < entry[-1].timestamp)))
            return false;
    }
    for (size_t i = 0; i < list->count; i++)
        list->entries[i].has_timestamp = list->entries[i].time_is_from_name = true;
    return true;
}

void file_list_take_times_from_names(file_list *list, int64_t frame_count) {
    if (frame_count == (int64_t)list->count && !take_times(list, unix_time_in_name, false))
        take_times(list, seconds_in_name, true);
}

static int compare_names(const void *a, const void *b) {
    const char *x = ((const file_entry *)a)->path, *y = ((const file_entry *)b)->path;
    int order = strcmp(path_name(x), path_name(y));
    return order ? order : strcmp(x, y);
}

bool file_list_names_differ(const file_list *list) {
    file_entry *sorted = calloc(list->count, sizeof *sorted);
    if (!sorted)
        return cli_out_of_memory();
    memcpy(sorted, list->entries, list->count * sizeof *sorted);
    qsort(sorted, list->count, sizeof *sorted, compare_names);
    bool differ = true;
    for (size_t i = 1; differ && i < list->count; i++) {
        const char *a = sorted[i - 1].path, *b = sorted[i].path;
        /* The frames of a terrace stream bring names of their own. */
        if (!strcmp(path_name(a), path_name(b)) && format_of_path(a) != &stream_format)
            differ = cli_fail("%s and %s have one name, so one folder cannot restore both; encode "
                              "each folder by itself, or leave out --keep-names",
                              a, b);
    }
    free(sorted);
    return differ;
}

/* As color_1.png, leftrgb.png and RGBImage.png do, but not colorado.png or rgbd.png. */
static bool mentions_color(const char *name) {
    static const char *const WORDS[] = {"color", "colour", "rgb", "texture"};
    for (size_t i = 0; i < sizeof WORDS / sizeof *WORDS; i++)
        for (const char *at = name; (at = strcasestr(at, WORDS[i])); at++)
            if (!islower((unsigned char)at[strlen(WORDS[i])]))
                return true;
    return false;
}

name_hint hint_of_name(const char *name) {
    if (text_has_word(
            name, "preview previews thumb thumbs thumbnail thumbnails vis viz "
                  "visualization visualisation colormap colorized colourised mask masks "
                  "conf confidence ir infrared amplitude normal normals label labels photometric"))
        return SAYS_AUXILIARY;
    /* COLMAP writes a photometric first estimate beside each geometric depth map. */
    if (text_has_word(name, "geometric"))
        return SAYS_DEPTH;
    bool depth = strcasestr(name, "depth") != NULL;
    bool color = mentions_color(name);
    return depth == color ? SAYS_NOTHING : depth ? SAYS_DEPTH : SAYS_COLOR;
}
