/* The sources of several views, read in step. */
#include "tools/io/source_set.h"

#include "tools/runtime/interrupt.h"
#include "tools/runtime/message.h"
#include "tools/runtime/progress.h"

#include <inttypes.h>

bool source_set_add(source_set *set, const source_options *options) {
    frame_source *added = source_open(options);
    if (!added)
        return false;
    int view = set->count++;
    set->sources[view] = added;
    const char *path = source_first(added)->path;
    const terrace_format *own = &source_info(added)->format,
                         *first = &source_info(set->sources[0])->format;
    if (own->width != first->width || own->height != first->height || own->type != first->type)
        return cli_fail("%s: view %d is %dx%d %s, but view 0 is %dx%d %s; the views of one stream "
                        "must be alike",
                        path, view, own->width, own->height, sample_type_name(own->type),
                        first->width, first->height, sample_type_name(first->type));
    int64_t count = source_count(added), first_count = source_count(set->sources[0]);
    return !count || !first_count || count == first_count ||
           cli_fail("%s: view %d has %" PRId64 " frame%s, but view 0 has %" PRId64
                    "; give each as many, or choose them with --frames",
                    path, view, count, plural(count), first_count);
}

void source_set_close(source_set *set) {
    while (set->count)
        source_close(set->sources[--set->count]);
}

frame_set source_set_first(const source_set *set) {
    frame_set frames = {0};
    for (int view = 0; view < set->count; view++)
        frames.views[view] = source_first(set->sources[view]);
    return frames;
}

read_result source_set_read(const source_set *set, frame_set *frames) {
    read_result first = source_read(set->sources[0], &frames->views[0]);
    for (int view = 1; view < set->count && first != READ_FAILED; view++) {
        read_result own = source_read(set->sources[view], &frames->views[view]);
        if (own == first)
            continue;
        if (own == READ_FAILED || interrupted())
            return own == READ_FAILED ? READ_FAILED : READ_END;
        int longer = own == READ_FRAME ? view : 0;
        return frame_if(cli_fail("view %d has no frame %" PRId64 ", which view %d has; give each "
                                 "as many frames, or choose them with --frames",
                                 view - longer, frames->views[longer]->number, longer));
    }
    return first;
}

read_result source_set_skip(const source_set *set, int64_t count, int64_t run) {
    read_result result = READ_FRAME;
    for (int view = 0; view < set->count && result == READ_FRAME; view++)
        result = source_skip(set->sources[view], count, run);
    return result;
}

bool source_set_reopen(const source_set *set, frame_source *(*reopen)(const frame_source *),
                       source_set *again) {
    *again = (source_set){0};
    while (again->count < set->count &&
           (again->sources[again->count] = reopen(set->sources[again->count])))
        again->count++;
    if (again->count < set->count)
        source_set_close(again);
    return again->count;
}
