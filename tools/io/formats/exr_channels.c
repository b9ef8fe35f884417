/* Which of an OpenEXR file's channels hold its depth or its colour. */
#include "tools/io/formats/exr.h"

#ifdef OPENEXR_SONAME
#include "tools/io/names.h"

#include <stdlib.h>
#include <string.h>

/* Walks over the channels of all parts. Start with an index of -1. */
typedef struct {
    const exr_library *exr;
    exr_const_context_t file;
    int parts, part, index, number;
    const exr_attr_chlist_t *list;
    const exr_attr_chlist_entry_t *channel;
    char name[600]; /* after its part's name, where there are several parts */
} channel_walk;

static bool next_channel(channel_walk *walk) {
    walk->number += walk->channel != NULL;
    for (walk->index++; walk->part < walk->parts; walk->part++, walk->index = 0) {
        if (walk->exr->get_channels(walk->file, walk->part, &walk->list) ||
            walk->index >= walk->list->num_channels)
            continue;
        const char *part = "";
        if (walk->parts > 1 && walk->exr->get_name(walk->file, walk->part, &part))
            part = "";
        walk->channel = &walk->list->entries[walk->index];
        const char *own = walk->channel->name.str;
        size_t length = strlen(part);
        bool prefixed = !length || (!strncmp(own, part, length) && own[length] == '.');
        snprintf(walk->name, sizeof walk->name, "%s%s%s", prefixed ? "" : part, prefixed ? "" : ".",
                 own);
        return true;
    }
    return false;
}

static const char *last_word(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

static int compare_with_channel(const void *name, const void *channel) {
    return strcmp(name, ((const exr_attr_chlist_entry_t *)channel)->name.str);
}

/* The channel of the same layer with this last word, or NULL. The library sorts channels by name.
 */
static const exr_attr_chlist_entry_t *sibling(const channel_walk *walk, const char *word) {
    const char *own = walk->channel->name.str;
    char name[sizeof walk->name];
    snprintf(name, sizeof name, "%.*s%s", (int)(last_word(own) - own), own, word);
    return bsearch(name, walk->list->entries, (size_t)walk->list->num_channels,
                   sizeof *walk->list->entries, compare_with_channel);
}

/* Each of these says whether the current channel leads a choice, and fills that in. */
typedef bool channel_rule(const channel_walk *walk, const char *wanted, exr_choice *choice);

static bool take(const channel_walk *walk, exr_choice *choice) {
    *choice = (exr_choice){walk->part, 1, {walk->channel}};
    return true;
}

static bool has_full_name(const channel_walk *walk, const char *wanted, exr_choice *choice) {
    return !strcmp(walk->name, wanted) && take(walk, choice);
}

static bool has_number_or_ending(const channel_walk *walk, const char *wanted, exr_choice *choice) {
    size_t length = strlen(walk->name), end = strlen(wanted);
    bool ends = length > end && walk->name[length - end - 1] == '.' &&
                !strcmp(walk->name + length - end, wanted);
    return (ends || channel_number(wanted) == walk->number) && take(walk, choice);
}

/* A Z beside an X is part of a normal or a position. */
static bool is_depth(const channel_walk *walk, const char *wanted, exr_choice *choice) {
    (void)wanted;
    const char *word = last_word(walk->name);
    return word_is_among(word, "z depth") && !sibling(walk, *word == 'z' ? "x" : "X") &&
           take(walk, choice);
}

static bool is_picture(const channel_walk *walk, const char *wanted, exr_choice *choice) {
    (void)wanted;
    const char *word = last_word(walk->name);
    bool rgb = !strcmp(word, "R") && sibling(walk, "G") && sibling(walk, "B");
    if (!rgb && (strcmp(word, "Y") != 0 || sibling(walk, "X")))
        return false;
    take(walk, choice);
    if (rgb) {
        choice->channels[choice->count++] = sibling(walk, "G");
        choice->channels[choice->count++] = sibling(walk, "B");
    }
    if (sibling(walk, "A"))
        choice->channels[choice->count++] = sibling(walk, "A");
    return true;
}

static bool is_any(const channel_walk *walk, const char *wanted, exr_choice *choice) {
    (void)wanted;
    return take(walk, choice);
}

static int count_matches(channel_walk walk, channel_rule *rule, const char *wanted,
                         exr_choice *choice) {
    int count = 0;
    while (next_channel(&walk))
        count += rule(&walk, wanted, choice);
    return count;
}

static void list_names(channel_walk walk, char names[EXR_NAMES_SIZE]) {
    static const char more[] = ", ...";
    size_t length = 0;
    *names = 0;
    while (next_channel(&walk)) {
        if (length + strlen(", ") + strlen(walk.name) + sizeof more > EXR_NAMES_SIZE) {
            memcpy(names + length, more, sizeof more);
            return;
        }
        length += (size_t)snprintf(names + length, EXR_NAMES_SIZE - length, "%s%s",
                                   length ? ", " : "", walk.name);
    }
}

bool exr_choose(frame_reader *reader, const exr_library *exr, exr_const_context_t file,
                exr_choice *choice) {
    channel_walk walk = {exr, file, .index = -1};
    exr->get_count(file, &walk.parts);
    char *names = ((exr_reader *)reader->state)->names;
    list_names(walk, names);
    reader->channel_names = names;
    const char *wanted = reader->options->channels.channel;
    int total = count_matches(walk, is_any, NULL, choice);
    if (total == 1)
        return true;
    if (reader->options->role == ROLE_COLOR)
        return count_matches(walk, is_picture, NULL, choice) == 1 ||
               input_fail(&reader->input, "has no single colour picture among its channels %s",
                          names);
    if (wanted)
        return count_matches(walk, has_full_name, wanted, choice) == 1 ||
               count_matches(walk, has_number_or_ending, wanted, choice) == 1 ||
               input_fail(&reader->input, "has no single channel '%s'; its channels are %s", wanted,
                          names);
    int depths = count_matches(walk, is_depth, NULL, choice);
    if (depths == 1)
        reader_warn(reader, UNREAD_CHANNELS,
                    "of its channels %s, only %s is read; --channel says which is meant", names,
                    choice->channels[0]->name.str);
    /* A picture that is all of the file is depth if its channels are equal. */
    return depths == 1 ||
           (!depths && count_matches(walk, is_picture, NULL, choice) == 1 &&
            choice->count == total) ||
           input_fail(&reader->input,
                      "does not say which channel is the depth; choose it with --channel %s",
                      names);
}

#endif
