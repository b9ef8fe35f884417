/* The reader: a scan's frames as items in order, seeking among them, and decoding on demand. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/error.h"
#include "common/format.h"
#include "common/steps.h"
#include "decoder/reader/gather.h"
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
    trc_gatherer gatherer;

    trc_gathered found;
    holding holds;
    int64_t expected;    /* the first frame that no item has accounted for */
    int64_t last_packet; /* the number of the frame before `found` that had one, or -1 */
    bool quiet;          /* damage that costs no frame is not to be given: it was, or lies before */
    bool gave_damage;    /* that of `found`, with the frames lost before it */

    /* A view needs all before it, so these two count views from the first on. */
    int decodable; /* every packet has come, from a key frame up to the latest found */
    int decoded;   /* the decoder holds those of `found`, and their info describes them */
    terrace_stream_info streams[TERRACE_MAX_VIEWS];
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
    reader->gatherer.scanner.max_pixels = options->limits.max_pixels;
    reader->gatherer.wanted = options->view + 1 + options->later_views;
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
    if (options->view < 0 || options->view >= TERRACE_MAX_VIEWS || options->later_views < 0 ||
        options->later_views > TERRACE_MAX_VIEWS)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "views are numbered from 0 to %d",
                        TERRACE_MAX_VIEWS - 1);
    return create(source, options, trc_index_create(options->limits.max_pixels), reader, error);
}

void terrace_reader_destroy(terrace_reader *reader) {
    if (!reader)
        return;
    trc_index_release(reader->index);
    trc_buffer_free(&reader->window.buffer);
    trc_buffer_free(&reader->index_window.buffer);
    trc_buffer_free(&reader->postponed);
    trc_gatherer_free(&reader->gatherer);
    terrace_decoder_destroy(reader->decoder);
    free(reader);
}

/* ---- Decoding ---- */

/* Such a failure is not the stream's, so its packets stay as good as they were. */
static bool lacks_resources(terrace_status status) {
    return status == TERRACE_ERROR_LIMIT || status == TERRACE_ERROR_MEMORY;
}

/* A failure costs its view and the later ones, for the rest of the group. */
static terrace_status decode_postponed(terrace_reader *reader, terrace_error *error) {
    trc_buffer *postponed = &reader->postponed;
    int sound = TERRACE_MAX_VIEWS;
    terrace_packet_info info;
    for (size_t at = 0; at < postponed->size && sound; at += info.size) {
        const uint8_t *data = postponed->data + at;
        size_t size = postponed->size - at;
        terrace_status status = terrace_decode(reader->decoder, data, size, &info, error);
        if (lacks_resources(status))
            return status;
        if (status && terrace_probe(data, size, &info, NULL))
            sound = 0;
        else if (status && info.view < sound)
            sound = info.view;
    }
    trc_buffer_clear(postponed);
    reader->decodable = sound < reader->decodable ? sound : reader->decodable;
    return TERRACE_OK;
}

static terrace_status fail_reference(terrace_error *error) {
    return trc_fail(error, TERRACE_ERROR_MISSING_REFERENCE,
                    "missing reference; decoding resumes at the next key frame");
}

static bool has_view(const trc_gathered *frame, int view) {
    return frame->present >> view & 1;
}

static terrace_status check_view(const terrace_reader *reader, int view, const void *result,
                                 terrace_error *error) {
    if (!reader || !result)
        return fail_null(error);
    if (reader->holds != HOLDS_CURRENT)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "the reader has no frame to decode");
    if (view < 0 || view >= reader->found.wanted)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "the reader has no view %d", view);
    return TERRACE_OK;
}

terrace_status terrace_reader_decode_view(terrace_reader *reader, int view,
                                          terrace_packet_info *info, terrace_error *error) {
    TRC_TRY(check_view(reader, view, info, error));
    if (reader->options.packets_only)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "the reader has no frame to decode");
    const trc_gathered *found = &reader->found;
    for (; reader->decoded <= view; reader->decoded++) {
        int next = reader->decoded;
        TRC_TRY(decode_postponed(reader, error));
        if (!has_view(found, next) || (next >= reader->decodable && !found->key))
            return fail_reference(error);
        trc_view_packet *packet = &found->views[next];
        terrace_status status =
            terrace_decode(reader->decoder, packet->data, packet->info.size, info, error);
        if (status && !lacks_resources(status))
            reader->decodable = next;
        TRC_TRY(status);
        packet->info = *info;
    }
    *info = found->views[view].info;
    return TERRACE_OK;
}

terrace_status terrace_reader_decode(terrace_reader *reader, terrace_packet_info *info,
                                     terrace_error *error) {
    return terrace_reader_decode_view(reader, reader ? reader->options.view : 0, info, error);
}

terrace_status terrace_reader_view_frame(const terrace_reader *reader, int view, void *depth,
                                         size_t depth_stride) {
    if (!reader || view < 0)
        return TERRACE_ERROR_ARGUMENT;
    if (reader->holds != HOLDS_CURRENT || view >= reader->decoded)
        return TERRACE_ERROR_MISSING_REFERENCE;
    return terrace_decoder_view_frame(reader->decoder, view, depth, depth_stride);
}

terrace_status terrace_reader_frame(const terrace_reader *reader, void *depth,
                                    size_t depth_stride) {
    return terrace_reader_view_frame(reader, reader ? reader->options.view : 0, depth,
                                     depth_stride);
}

/* ---- Items in order ---- */

/* Lets go of the frame in `found`, keeping those of its packets that a later frame may need. */
static terrace_status leave_frame(terrace_reader *reader, terrace_error *error) {
    const trc_gathered *found = &reader->found;
    if (reader->decoded < reader->decodable && !reader->options.packets_only) {
        if (reader->postponed.size > MAX_POSTPONED)
            TRC_TRY(decode_postponed(reader, error));
        size_t size = 0;
        for (int view = reader->decoded; view < reader->decodable; view++)
            size += found->views[view].info.size;
        if (size && !trc_buffer_reserve(&reader->postponed, size))
            return trc_fail(error, TERRACE_ERROR_MEMORY, "out of memory for a packet");
        for (int view = reader->decoded; view < reader->decodable; view++)
            trc_buffer_append(&reader->postponed, found->views[view].data,
                              found->views[view].info.size);
    }
    reader->last_packet = found->number;
    reader->holds = HOLDS_NOTHING;
    return TERRACE_OK;
}

/* Gives a packet the description that its view has had since the key frame. */
static void follow_stream(terrace_stream_info *known, bool key, terrace_stream_info *stated) {
    if (key) {
        *known = *stated;
        return;
    }
    if (stated->nodata_count) { /* a frame inside a group may be the first to show a marker */
        known->nodata_count = stated->nodata_count;
        memcpy(known->nodata, stated->nodata, sizeof stated->nodata);
    }
    *stated = *known;
}

static terrace_status find_next(terrace_reader *reader, terrace_error *error) {
    trc_gathered *found = &reader->found;
    TRC_TRY(trc_gather(&reader->gatherer, &reader->window, found, error));
    reader->holds = HOLDS_UPCOMING;
    reader->gave_damage = false;
    if (found->kind != TERRACE_ITEM_FRAME)
        return TERRACE_OK;
    int referenced = found->key                                 ? found->wanted
                     : found->number == reader->last_packet + 1 ? reader->decodable
                                                                : 0;
    reader->decoded = reader->decodable = 0;
    for (int view = 0; view < referenced && has_view(found, view); view++, reader->decodable++)
        follow_stream(&reader->streams[view], found->key, &found->views[view].info.stream);
    if (found->key || !reader->decodable)
        trc_buffer_clear(&reader->postponed);
    return TERRACE_OK;
}

/* Leaves in `found` the first thing that does not lie before the expected frame. */
static terrace_status advance(terrace_reader *reader, terrace_error *error) {
    for (const trc_gathered *found = &reader->found;;) {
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

static void describe_gap(const trc_damage *damage, terrace_item *item) {
    item->kind = TERRACE_ITEM_GAP;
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
}

static void give_gap(terrace_reader *reader, int64_t count, terrace_item *item) {
    describe_gap(&reader->found.damage, item);
    item->number = reader->expected;
    item->count = count;
    reader->expected += count;
    reader->quiet = reader->gave_damage = true;
}

static void describe_view(const terrace_reader *reader, int view, terrace_item *item) {
    const trc_gathered *found = &reader->found;
    *item =
        (terrace_item){TERRACE_ITEM_FRAME, found->number, 1, .offset = found->offset + found->size};
    if (!has_view(found, view)) {
        describe_gap(&found->damage, item);
        return;
    }
    const trc_view_packet *packet = &found->views[view];
    item->offset = packet->offset;
    item->size = (int64_t)packet->info.size;
    item->data = packet->data;
    item->info = packet->info;
    if (view >= reader->decodable && (view || !found->key))
        item->status = fail_reference(&item->cause);
}

terrace_status terrace_reader_view(const terrace_reader *reader, int view, terrace_item *item,
                                   terrace_error *error) {
    TRC_TRY(check_view(reader, view, item, error));
    describe_view(reader, view, item);
    return TERRACE_OK;
}

static terrace_status give_frame(terrace_reader *reader, terrace_item *item, terrace_error *error) {
    const trc_gathered *found = &reader->found;
    int view = reader->options.view;
    describe_view(reader, view, item);
    if (item->kind == TERRACE_ITEM_GAP && reader->gave_damage)
        item->size = 0;
    reader->expected++;
    reader->quiet = false;
    if (item->kind == TERRACE_ITEM_FRAME)
        reader->holds = HOLDS_CURRENT;
    if (view < found->view_count)
        return TERRACE_OK;
    return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                    "frame %" PRId64 " has %d view%s, so there is no view %d; the first is 0",
                    found->number, found->view_count, found->view_count == 1 ? "" : "s", view);
}

terrace_status terrace_reader_next(terrace_reader *reader, terrace_item *item,
                                   terrace_error *error) {
    if (!reader || !item)
        return fail_null(error);
    *item = (terrace_item){0};
    TRC_TRY(advance(reader, error));
    const trc_gathered *found = &reader->found;
    item->kind = found->kind;
    item->number = found->number;
    item->offset = found->offset;
    item->size = found->size;
    if (!reader->gatherer.scanner.has_packets) {
        item->size = item->offset;
        return trc_fail_without_packets(&found->damage, error);
    }
    bool lacks_view = found->kind == TERRACE_ITEM_FRAME && !has_view(found, reader->options.view);
    int64_t lost = found->number - reader->expected;
    if (found->kind == TERRACE_ITEM_IGNORED)
        reader->holds = HOLDS_NOTHING;
    else if (lost > 0 || (!lost && found->damage.size && !reader->quiet && !lacks_view))
        give_gap(reader, lost, item);
    else if (found->kind == TERRACE_ITEM_FRAME)
        return give_frame(reader, item, error);
    return TERRACE_OK;
}

/* ---- Layers ---- */

void terrace_reader_keep_layers(terrace_reader *reader, bool keep) {
    if (reader)
        terrace_decoder_keep_layers(reader->decoder, keep);
}

terrace_status terrace_reader_layer(const terrace_reader *reader, terrace_layer layer, void *data,
                                    size_t stride) {
    if (!reader)
        return TERRACE_ERROR_ARGUMENT;
    if (reader->holds != HOLDS_CURRENT || !reader->decoded)
        return TERRACE_ERROR_MISSING_REFERENCE;
    return terrace_decoder_layer(reader->decoder, layer, data, stride);
}

/* ---- Seeking ---- */

terrace_status terrace_reader_seek(terrace_reader *reader, int64_t number, terrace_error *error) {
    if (!reader)
        return fail_null(error);
    const trc_scanner *scanner = &reader->gatherer.scanner;
    bool behind = number <= reader->last_packet;
    if (number < 0 || (behind && reader->source.sequential))
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "cannot go back to frame %" PRId64, number);
    if (!reader->source.sequential && (behind || number > scanner->numbering.next)) {
        trc_scanner at_key;
        TRC_TRY(trc_index_find_key(reader->index, &reader->index_window, number, &at_key, error));
        if (behind || at_key.offset > scanner->offset) {
            trc_gather_from(&reader->gatherer, &at_key);
            reader->last_packet = at_key.numbering.next - 1;
            reader->holds = HOLDS_NOTHING;
            reader->decodable = 0;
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
    return trc_index_describe(reader->index, &reader->index_window, number, reader->options.view,
                              checked, info, error);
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
