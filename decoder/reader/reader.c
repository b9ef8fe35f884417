/* The reader: a scan's packets as items in order, seeking among them, and decoding on demand. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/error.h"
#include "common/format.h"
#include "common/steps.h"
#include "decoder/reader/index.h"

/* Packets that are passed over are kept until the next key frame, in case a later frame needs them.
 * More bytes than this are decoded instead. */
enum { MAX_POSTPONED = 1 << 26 };

typedef enum {
    HOLDS_NOTHING,
    HOLDS_UPCOMING, /* `found` is yet to be given, perhaps after a gap */
    HOLDS_CURRENT   /* `found` is the latest item, and a frame */
} holding;

struct terrace_reader {
    terrace_source source;
    terrace_reader_options options;
    trc_index *index;
    trc_window window, index_window; /* the second lets look-ups leave `found` in place */
    trc_scanner scanner;

    trc_found found;
    holding holds;
    int64_t expected;    /* the first frame that no item has accounted for */
    int64_t last_packet; /* the number of the frame before `found` that had one, or -1 */
    bool quiet;          /* damage that costs no frame is not to be given: it was, or lies before */

    bool decodable; /* every packet has come, from a key frame up to the latest found */
    bool decoded;   /* the decoder holds the frame of `found`, which found.info describes */
    terrace_stream_info stream;
    terrace_decoder *decoder;
    trc_buffer postponed;
};

static terrace_status fail_null(terrace_error *error) {
    trc_fail(error, TERRACE_ERROR_ARGUMENT, "a required pointer is NULL");
    return TERRACE_ERROR_ARGUMENT; /* spelled out for static analysis, which cannot see trc_fail */
}

/* ---- Creating ---- */

static terrace_status check_source(const terrace_source *source, terrace_error *error) {
    if (source->read ? source->data != NULL : source->sequential || (source->size && !source->data))
        return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                        "a source needs either data or a read function");
    if (!source->sequential && source->size < 0)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "a source's size cannot be negative");
    return TERRACE_OK;
}

/* Takes the index, which is NULL if memory ran out. */
static terrace_status create(const terrace_source *source, const terrace_reader_options *options,
                             trc_index *index, terrace_reader **made, terrace_error *error) {
    terrace_reader *reader = index ? calloc(1, sizeof *reader) : NULL;
    if (!reader) {
        trc_index_release(index);
        return trc_fail(error, TERRACE_ERROR_MEMORY, "out of memory for a reader");
    }
    reader->source = *source;
    reader->source.size = source->sequential ? INT64_MAX : source->size;
    reader->window.source = reader->index_window.source = reader->source;
    reader->options = *options;
    reader->index = index;
    reader->scanner.max_pixels = options->limits.max_pixels;
    reader->last_packet = -1;
    terrace_status status = terrace_decoder_create(&options->limits, &reader->decoder, error);
    if (status) {
        terrace_reader_destroy(reader);
        return status;
    }
    terrace_decoder_set_threads(reader->decoder, options->threads);
    *made = reader;
    return TERRACE_OK;
}

terrace_status terrace_reader_create(const terrace_source *source,
                                     const terrace_reader_options *options, terrace_reader **reader,
                                     terrace_error *error) {
    if (reader)
        *reader = NULL;
    if (!source || !reader)
        return fail_null(error);
    static const terrace_reader_options defaults;
    options = options ? options : &defaults;
    TRC_TRY(TRC_CHECK_RESERVED(source, error));
    TRC_TRY(TRC_CHECK_RESERVED(options, error));
    TRC_TRY(check_source(source, error));
    return create(source, options, trc_index_create(options->limits.max_pixels), reader, error);
}

void terrace_reader_destroy(terrace_reader *reader) {
    if (!reader)
        return;
    trc_index_release(reader->index);
    trc_buffer_free(&reader->window.buffer);
    trc_buffer_free(&reader->index_window.buffer);
    trc_buffer_free(&reader->postponed);
    terrace_decoder_destroy(reader->decoder);
    free(reader);
}

/* ---- Decoding ---- */

/* Such a failure is not the stream's, so its packets stay as good as they were. */
static bool lacks_resources(terrace_status status) {
    return status == TERRACE_ERROR_LIMIT || status == TERRACE_ERROR_MEMORY;
}

/* The first failure ends it, since each later packet is predicted from the one before. */
static terrace_status decode_postponed(terrace_reader *reader, terrace_error *error) {
    trc_buffer *postponed = &reader->postponed;
    terrace_status status = TERRACE_OK;
    terrace_packet_info info;
    for (size_t at = 0; at < postponed->size && !status; at += info.size)
        status = terrace_decode(reader->decoder, postponed->data + at, postponed->size - at, &info,
                                error);
    if (lacks_resources(status))
        return status;
    trc_buffer_clear(postponed);
    reader->decodable &= !status;
    return TERRACE_OK;
}

static terrace_status fail_reference(terrace_error *error) {
    return trc_fail(error, TERRACE_ERROR_MISSING_REFERENCE,
                    "missing reference; decoding resumes at the next key frame");
}

terrace_status terrace_reader_decode(terrace_reader *reader, terrace_packet_info *info,
                                     terrace_error *error) {
    if (!reader || !info)
        return fail_null(error);
    if (reader->holds != HOLDS_CURRENT || reader->options.packets_only)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "the reader has no frame to decode");
    trc_found *found = &reader->found;
    if (!reader->decoded) {
        TRC_TRY(decode_postponed(reader, error));
        if (!reader->decodable && !found->outline.key)
            return fail_reference(error);
        terrace_status status =
            terrace_decode(reader->decoder, found->data, found->outline.size, info, error);
        reader->decoded = !status;
        reader->decodable = !status || lacks_resources(status);
        if (status)
            return status;
        found->info = *info;
    }
    *info = found->info;
    return TERRACE_OK;
}

terrace_status terrace_reader_frame(const terrace_reader *reader, void *depth,
                                    size_t depth_stride) {
    if (!reader)
        return TERRACE_ERROR_ARGUMENT;
    if (reader->holds != HOLDS_CURRENT || !reader->decoded)
        return TERRACE_ERROR_MISSING_REFERENCE;
    return terrace_decoder_frame(reader->decoder, depth, depth_stride);
}

/* ---- Items in order ---- */

/* Lets go of the frame in `found`, keeping its packet if a later frame may need it. */
static terrace_status leave_frame(terrace_reader *reader, terrace_error *error) {
    const trc_found *found = &reader->found;
    if (reader->decodable && !reader->decoded && !reader->options.packets_only) {
        if (reader->postponed.size > MAX_POSTPONED)
            TRC_TRY(decode_postponed(reader, error));
        if (!trc_buffer_reserve(&reader->postponed, found->outline.size))
            return trc_fail(error, TERRACE_ERROR_MEMORY, "out of memory for a packet");
        trc_buffer_append(&reader->postponed, found->data, found->outline.size);
    }
    reader->last_packet = found->number;
    reader->holds = HOLDS_NOTHING;
    return TERRACE_OK;
}

static terrace_status find_next(terrace_reader *reader, terrace_error *error) {
    trc_found *found = &reader->found;
    TRC_TRY(trc_scan(&reader->scanner, &reader->window, false, found, error));
    reader->holds = HOLDS_UPCOMING;
    if (found->kind != TERRACE_ITEM_FRAME)
        return TERRACE_OK;
    bool key = found->info.key;
    reader->decoded = false;
    reader->decodable = key || (reader->decodable && found->number == reader->last_packet + 1);
    if (key || !reader->decodable)
        trc_buffer_clear(&reader->postponed);
    terrace_stream_info *stream = &found->info.stream;
    if (key) {
        reader->stream = *stream;
    } else if (reader->decodable) {
        if (stream->nodata_count) { /* a frame inside a group may be the first to show a marker */
            reader->stream.nodata_count = stream->nodata_count;
            memcpy(reader->stream.nodata, stream->nodata, sizeof stream->nodata);
        }
        *stream = reader->stream;
    }
    return TERRACE_OK;
}

/* Leaves in `found` the first thing that does not lie before the expected frame. */
static terrace_status advance(terrace_reader *reader, terrace_error *error) {
    for (const trc_found *found = &reader->found;;) {
        if (reader->holds == HOLDS_NOTHING)
            TRC_TRY(find_next(reader, error));
        if (found->kind == TERRACE_ITEM_FRAME && found->number < reader->expected)
            TRC_TRY(leave_frame(reader, error));
        else if (found->kind == TERRACE_ITEM_IGNORED && reader->quiet)
            reader->holds = HOLDS_NOTHING;
        else
            return TERRACE_OK;
    }
}

static void give_gap(terrace_reader *reader, int64_t count, terrace_item *item) {
    const trc_damage *damage = &reader->found.damage;
    item->kind = TERRACE_ITEM_GAP;
    item->number = reader->expected;
    item->count = count;
    item->size = damage->size;
    if (damage->size) {
        item->offset = damage->offset;
        item->status = damage->status;
        item->cause = damage->cause;
    } else {
        item->status =
            trc_fail(&item->cause, TERRACE_ERROR_MISSING_REFERENCE, "%s",
                     item->offset ? "missing from the stream" : "the stream starts later");
    }
    reader->expected += count;
    reader->quiet = true;
}

static void give_frame(terrace_reader *reader, terrace_item *item) {
    item->count = 1;
    item->data = reader->found.data;
    item->info = reader->found.info;
    if (!reader->decodable && !item->info.key)
        item->status = fail_reference(&item->cause);
    reader->expected++;
    reader->holds = HOLDS_CURRENT;
    reader->quiet = false;
}

terrace_status terrace_reader_next(terrace_reader *reader, terrace_item *item,
                                   terrace_error *error) {
    if (!reader || !item)
        return fail_null(error);
    *item = (terrace_item){0};
    TRC_TRY(advance(reader, error));
    const trc_found *found = &reader->found;
    item->kind = found->kind;
    item->number = found->number;
    item->offset = found->outline.offset;
    item->size = (int64_t)found->outline.size;
    if (!reader->scanner.has_packets) {
        item->size = item->offset;
        return trc_fail_without_packets(&found->damage, error);
    }
    int64_t lost = found->number - reader->expected;
    if (found->kind == TERRACE_ITEM_IGNORED)
        reader->holds = HOLDS_NOTHING;
    else if (lost > 0 || (!lost && found->damage.size && !reader->quiet))
        give_gap(reader, lost, item);
    else if (found->kind == TERRACE_ITEM_FRAME)
        give_frame(reader, item);
    return TERRACE_OK;
}

/* ---- Seeking ---- */

terrace_status terrace_reader_seek(terrace_reader *reader, int64_t number, terrace_error *error) {
    if (!reader)
        return fail_null(error);
    bool behind = number <= reader->last_packet;
    if (number < 0 || (behind && reader->source.sequential))
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "cannot go back to frame %" PRId64, number);
    if (!reader->source.sequential && (behind || number > reader->scanner.numbering.next)) {
        trc_scanner at_key;
        TRC_TRY(trc_index_find_key(reader->index, &reader->index_window, number, &at_key, error));
        if (behind || at_key.offset > reader->scanner.offset) {
            reader->scanner = at_key;
            reader->last_packet = at_key.numbering.next - 1;
            reader->holds = HOLDS_NOTHING;
            reader->decodable = false;
        }
    }
    if (reader->holds == HOLDS_CURRENT)
        reader->holds = HOLDS_UPCOMING;
    reader->expected = number;
    reader->quiet = number > 0;
    return TERRACE_OK;
}

terrace_status terrace_reader_read(terrace_reader *reader, int64_t number,
                                   terrace_packet_info *info, terrace_error *error) {
    TRC_TRY(terrace_reader_seek(reader, number, error));
    reader->quiet = true;
    terrace_item item;
    TRC_TRY(terrace_reader_next(reader, &item, error));
    if (item.kind == TERRACE_ITEM_END)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "the stream has no frame %" PRId64, number);
    if (item.kind == TERRACE_ITEM_GAP)
        return trc_fail(error, item.status, "%s", item.cause.message);
    return terrace_reader_decode(reader, info, error);
}

/* ---- The index ---- */

static terrace_status check_indexed(const terrace_reader *reader, const void *result,
                                    terrace_error *error) {
    if (!reader || !result)
        return fail_null(error);
    if (reader->source.sequential)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "a sequential source has no index");
    return TERRACE_OK;
}

terrace_status terrace_reader_count(terrace_reader *reader, int64_t *count, terrace_error *error) {
    TRC_TRY(check_indexed(reader, count, error));
    return trc_index_count(reader->index, &reader->index_window, count, error);
}

terrace_status terrace_reader_clone(terrace_reader *reader, terrace_reader **clone,
                                    terrace_error *error) {
    if (clone)
        *clone = NULL;
    if (!reader || !clone)
        return fail_null(error);
    int64_t count;
    TRC_TRY(terrace_reader_count(reader, &count, error));
    return create(&reader->source, &reader->options, trc_index_share(reader->index), clone, error);
}

terrace_status terrace_reader_describe(terrace_reader *reader, int64_t number, bool checked,
                                       terrace_packet_info *info, terrace_error *error) {
    TRC_TRY(check_indexed(reader, info, error));
    return trc_index_describe(reader->index, &reader->index_window, number, checked, info, error);
}

terrace_status terrace_reader_find_key(terrace_reader *reader, int64_t number, int64_t *key,
                                       terrace_error *error) {
    TRC_TRY(check_indexed(reader, key, error));
    trc_scanner at_key;
    TRC_TRY(trc_index_find_key(reader->index, &reader->index_window, number, &at_key, error));
    *key = at_key.numbering.next;
    return TERRACE_OK;
}

terrace_status terrace_reader_find_time(terrace_reader *reader, int64_t timestamp, int64_t *number,
                                        terrace_error *error) {
    TRC_TRY(check_indexed(reader, number, error));
    return trc_index_find_time(reader->index, &reader->index_window, timestamp, number, error);
}
