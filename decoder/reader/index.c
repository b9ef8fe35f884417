/* Where each frame's packet lies, by number and by time. */
#include "decoder/reader/index.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "common/error.h"
#include "common/steps.h"

enum { NO_KEY = INT32_MAX };

/* One frame, by its first packet. Frames without a packet have no entry, since a gap may be of any
 * length. */
typedef struct {
    int64_t number, offset;
    int64_t base; /* as in trc_numbering */
    uint32_t checksum;
    uint32_t since_key : 31; /* entries back to a key frame; NO_KEY if there is none in reach */
    uint32_t is_first_view : 1;
} entry;

typedef struct {
    int64_t timestamp, number;
} timed_frame;

struct trc_index {
    atomic_size_t users;
    trc_scanner scanner;
    trc_buffer entries; /* by number */
    trc_buffer times;   /* by timestamp, once the index is complete */
    bool unordered_times, complete;
    int64_t count; /* of frames so far */
};

trc_index *trc_index_create(int64_t max_pixels) {
    trc_index *index = calloc(1, sizeof *index);
    if (index) {
        atomic_init(&index->users, 1);
        index->scanner.max_pixels = max_pixels;
    }
    return index;
}

trc_index *trc_index_share(trc_index *index) {
    index->users++;
    return index;
}

void trc_index_release(trc_index *index) {
    if (!index || --index->users)
        return;
    trc_buffer_free(&index->entries);
    trc_buffer_free(&index->times);
    free(index);
}

static const entry *entries_of(const trc_index *index, size_t *count) {
    *count = index->entries.size / sizeof(entry);
    return (const entry *)index->entries.data;
}

static timed_frame *times_of(const trc_index *index, size_t *count) {
    *count = index->times.size / sizeof(timed_frame);
    return (timed_frame *)index->times.data;
}

/* ---- Building ---- */

static void add_frame(trc_index *index, const trc_found *found) {
    size_t count;
    const entry *entries = entries_of(index, &count);
    uint32_t before = count ? entries[count - 1].since_key : NO_KEY;
    entry added = {found->number,
                   found->outline.offset,
                   index->scanner.numbering.base,
                   found->checksum,
                   found->outline.key ? 0 : before + (before < NO_KEY),
                   !found->outline.place.view};
    trc_buffer_append(&index->entries, &added, sizeof added);
    index->count = found->number + 1;
    if (!found->outline.has_timestamp || !added.is_first_view)
        return;
    const timed_frame *times = times_of(index, &count);
    timed_frame timed = {found->outline.timestamp, found->number};
    index->unordered_times |= count && timed.timestamp < times[count - 1].timestamp;
    trc_buffer_append(&index->times, &timed, sizeof timed);
}

static int compare_times(const void *a, const void *b) {
    const timed_frame *x = a, *y = b;
    if (x->timestamp != y->timestamp)
        return x->timestamp < y->timestamp ? -1 : 1;
    return (x->number > y->number) - (x->number < y->number);
}

static void trim(trc_buffer *buffer) {
    uint8_t *data = buffer->size ? realloc(buffer->data, buffer->size) : NULL;
    if (data)
        *buffer = (trc_buffer){.data = data, .size = buffer->size, .capacity = buffer->size};
}

static void finish(trc_index *index, int64_t frame_count) {
    trim(&index->entries);
    trim(&index->times);
    size_t count;
    timed_frame *times = times_of(index, &count);
    if (index->unordered_times)
        qsort(times, count, sizeof *times, compare_times);
    index->count = frame_count;
    index->complete = true;
}

/* Indexes up to this frame, or to the end. */
static terrace_status extend(trc_index *index, trc_window *window, int64_t number,
                             terrace_error *error) {
    while (!index->complete && index->count <= number) {
        /* Reserving first means that a failure loses no packet. */
        if (!trc_buffer_reserve(&index->entries, sizeof(entry)) ||
            !trc_buffer_reserve(&index->times, sizeof(timed_frame)))
            return trc_fail(error, TERRACE_ERROR_MEMORY, "out of memory for the stream's index");
        trc_found found;
        TRC_TRY(trc_scan(&index->scanner, window, true, &found, error));
        if (found.kind == TERRACE_ITEM_FRAME && found.number >= index->count)
            add_frame(index, &found);
        else if (found.kind == TERRACE_ITEM_END)
            finish(index, found.number);
    }
    return TERRACE_OK;
}

terrace_status trc_index_count(trc_index *index, trc_window *window, int64_t *count,
                               terrace_error *error) {
    TRC_TRY(extend(index, window, INT64_MAX, error));
    *count = index->count;
    return index->entries.size ? TERRACE_OK
                               : trc_fail_without_packets(&index->scanner.damage, error);
}

/* ---- Looking up ---- */

/* The last entry up to this frame, or NULL. */
static const entry *find_entry(const trc_index *index, int64_t number) {
    size_t low = 0, high;
    const entry *entries = entries_of(index, &high);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (entries[middle].number <= number)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &entries[low - 1] : NULL;
}

static void move_to_entry(trc_scanner *scanner, const entry *frame) {
    trc_skip_to_frame(&scanner->numbering, frame->number);
    scanner->numbering.base = frame->base;
    scanner->offset = frame->offset;
    scanner->has_packets = true;
}

terrace_status trc_index_find_key(trc_index *index, trc_window *window, int64_t number,
                                  trc_scanner *scanner, terrace_error *error) {
    TRC_TRY(extend(index, window, number, error));
    *scanner = (trc_scanner){.max_pixels = index->scanner.max_pixels};
    const entry *key = find_entry(index, number);
    if (!key || key->since_key == NO_KEY)
        return TERRACE_OK;
    key -= key->since_key;
    size_t count, place = (size_t)(key - entries_of(index, &count));
    for (size_t back = place < TRC_REMEMBERED_FRAMES ? place : TRC_REMEMBERED_FRAMES; back; back--)
        if ((key - back)->is_first_view)
            trc_remember_frame(&scanner->numbering, (key - back)->number, (key - back)->checksum);
    move_to_entry(scanner, key);
    return TERRACE_OK;
}

static terrace_status fail_missing(terrace_error *error) {
    return trc_fail(error, TERRACE_ERROR_MISSING_REFERENCE, "missing from the stream");
}

/* Later views have no entries, so it steps from the frame's first packet. */
static terrace_status describe_view(const trc_index *index, trc_window *window, const entry *frame,
                                    int view, bool checked, terrace_packet_info *info,
                                    terrace_error *error) {
    trc_scanner scanner = {.max_pixels = index->scanner.max_pixels};
    move_to_entry(&scanner, frame);
    trc_found found;
    do
        TRC_TRY(trc_scan(&scanner, window, true, &found, error));
    while (found.kind == TERRACE_ITEM_IGNORED ||
           (found.kind == TERRACE_ITEM_FRAME && found.number == frame->number &&
            found.outline.place.view < view));
    if (found.kind != TERRACE_ITEM_FRAME || found.number != frame->number ||
        found.outline.place.view != view)
        return fail_missing(error);
    if (!found.outline.key || !frame->is_first_view)
        return trc_describe_at(window, found.outline.offset, checked, NULL, info, error);
    TRC_TRY(trc_describe_at(window, frame->offset, checked, NULL, info, error));
    terrace_stream_info first_view = info->stream;
    return trc_describe_at(window, found.outline.offset, true, &first_view, info, error);
}

terrace_status trc_index_describe(trc_index *index, trc_window *window, int64_t number, int view,
                                  bool checked, terrace_packet_info *info, terrace_error *error) {
    TRC_TRY(extend(index, window, number, error));
    if (number < 0 || number >= index->count)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "the stream has no frame %" PRId64, number);
    const entry *found = find_entry(index, number);
    if (!found || found->number != number || (!view && !found->is_first_view))
        return fail_missing(error);
    return view ? describe_view(index, window, found, view, checked, info, error)
                : trc_describe_at(window, found->offset, checked, NULL, info, error);
}

static size_t count_earlier(const timed_frame *times, size_t count, int64_t timestamp) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (times[middle].timestamp < timestamp)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* The listed timestamps are unchecked, so candidates are tried from the nearest outwards. */
terrace_status trc_index_find_time(trc_index *index, trc_window *window, int64_t timestamp,
                                   int64_t *number, terrace_error *error) {
    TRC_TRY(extend(index, window, INT64_MAX, error));
    size_t count;
    const timed_frame *times = times_of(index, &count);
    size_t earlier = count_earlier(times, count, timestamp), later = earlier;
    while (earlier || later < count) {
        bool take_earlier =
            later == count ||
            (earlier && (uint64_t)timestamp - (uint64_t)times[earlier - 1].timestamp <=
                            (uint64_t)times[later].timestamp - (uint64_t)timestamp);
        *number = times[take_earlier ? --earlier : later++].number;
        terrace_packet_info info;
        terrace_status status = trc_index_describe(index, window, *number, 0, true, &info, error);
        if (!status || status == TERRACE_ERROR_READ || status == TERRACE_ERROR_MEMORY)
            return status;
    }
    return trc_fail(error, TERRACE_ERROR_ARGUMENT, "no intact frame has a timestamp");
}
