/* The packets in a source's bytes, found again after damage and numbered. */
#include "decoder/reader/scanner.h"

#include <inttypes.h>
#include <string.h>

#include "common/error.h"
#include "common/steps.h"

enum {
    CHECKSUM_BYTES = sizeof(uint32_t),
    /* Room for a header with every tag. A packet no longer than this is always checked: that costs
     * no further read, and a short length has little protection of its own. */
    PEEK_BYTES = 1024,
    /* Room for a length with its check bytes. */
    PREFIX_BYTES = 16,
    /* Less junk than this, such as a line's end, is not taken for a lost frame. */
    MIN_PACKET_BYTES = 8,
    /* No packet is larger than raw floats, with room to spare. */
    MAX_BYTES_PER_PIXEL = 8,
    /* Checking a false start costs the length that it claims. Chance claims a few bytes for each
     * byte of junk. Crafted claims beyond this budget go unchecked, so the search stays linear. */
    WASTE_PER_BYTE = 64,
    FREE_WASTE = 1 << 26
};

static size_t min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

static trc_outline outline_of(const terrace_packet_info *info, int64_t offset) {
    return (trc_outline){offset,
                         info->size,
                         {info->frame_number, info->view, info->view_count},
                         info->key,
                         info->tags.has_timestamp,
                         info->tags.timestamp};
}

/* ---- Headers without their checksums ---- */

/* Sets *valid if a header is there. It waits for no byte beyond that packet. */
static terrace_status peek(trc_window *window, int64_t offset, terrace_packet_info *info,
                           bool *valid, terrace_error *error) {
    trc_bytes bytes;
    size_t wanted = window->source.sequential ? 1 : PEEK_BYTES;
    for (;; wanted = min_size(info->size, PEEK_BYTES)) {
        TRC_TRY(trc_window_get(window, offset, wanted, &bytes, error));
        if (wanted == PEEK_BYTES || bytes.size < wanted ||
            terrace_probe(bytes.data, wanted, info, NULL) != TERRACE_ERROR_TRUNCATED)
            break;
    }
    *valid = bytes.size && !trc_packet_peek(bytes.data, min_size(bytes.size, PEEK_BYTES), info);
    return TERRACE_OK;
}

static terrace_status peek_outline(trc_scanner *scanner, trc_window *window, int64_t offset,
                                   terrace_error *error) {
    if (scanner->ahead.size && scanner->ahead.offset == offset)
        return TERRACE_OK;
    terrace_packet_info info;
    bool valid;
    TRC_TRY(peek(window, offset, &info, &valid, error));
    scanner->ahead = valid ? outline_of(&info, offset) : (trc_outline){0};
    return TERRACE_OK;
}

/* `next` is the number of the encoder's next frame, and `last` gives the view before. */
static bool follows(const trc_outline *outline, uint64_t next, trc_place last) {
    const trc_place *place = &outline->place;
    if (outline->size && place->view)
        return place->number + 1 == next && place->view == last.view + 1 &&
               place->view_count == last.view_count;
    return outline->size && (place->number == next || (outline->key && !place->number));
}

/* Sets *in_step if the packet here is so and has over `min_bytes`, and then fills in its outline
 * and checksum. */
static terrace_status check_step(trc_scanner *scanner, trc_window *window, size_t min_bytes,
                                 trc_found *found, bool *in_step, terrace_error *error) {
    const trc_numbering *numbering = &scanner->numbering;
    *in_step = false;
    TRC_TRY(peek_outline(scanner, window, scanner->offset, error));
    trc_outline outline = scanner->ahead;
    if (outline.size <= min_bytes || !trc_number_fits(numbering, outline.place.number) ||
        !follows(&outline, (uint64_t)(numbering->next - numbering->base),
                 (trc_place){0, numbering->view, numbering->view_count}))
        return TERRACE_OK;
    int64_t end = outline.offset + (int64_t)outline.size;
    size_t wanted = CHECKSUM_BYTES + (window->source.sequential ? 0 : PEEK_BYTES);
    trc_bytes bytes;
    TRC_TRY(trc_window_get(window, end - CHECKSUM_BYTES, wanted, &bytes, error));
    if (bytes.size < CHECKSUM_BYTES)
        return TERRACE_OK;
    memcpy(&found->checksum, bytes.data, CHECKSUM_BYTES);
    found->outline = outline;
    TRC_TRY(peek_outline(scanner, window, end, error));
    *in_step = follows(&scanner->ahead, outline.place.number + 1, outline.place);
    return TERRACE_OK;
}

/* ---- Whole packets ---- */

static bool worth_checking(const trc_scanner *scanner, const trc_window *window, size_t claimed) {
    int64_t pixels = scanner->max_pixels;
    pixels = pixels > TERRACE_DEFAULT_MAX_PIXELS ? pixels : TERRACE_DEFAULT_MAX_PIXELS;
    return (int64_t)claimed <= window->source.size - scanner->offset &&
           claimed / MAX_BYTES_PER_PIXEL <= (uint64_t)pixels &&
           scanner->wasted <= FREE_WASTE + WASTE_PER_BYTE * (uint64_t)scanner->offset;
}

/* Leaves terrace_probe's status in *verdict. The probe is offered only as much as it asks for, so
 * that a claim is seen before it is checked. */
static terrace_status probe_here(trc_scanner *scanner, trc_window *window, trc_found *found,
                                 terrace_status *verdict, terrace_error *error) {
    terrace_packet_info *info = &found->info;
    terrace_error *cause = scanner->damage.size ? NULL : &scanner->damage.cause;
    trc_bytes bytes;
    for (size_t offered = 1;;) {
        TRC_TRY(trc_window_get(window, scanner->offset, offered, &bytes, error));
        size_t size = min_size(offered, bytes.size);
        size_t left = (size_t)(window->source.size - scanner->offset);
        *verdict = terrace_probe(bytes.data, size, info, NULL);
        if (*verdict == TERRACE_ERROR_TRUNCATED) {
            /* Even a claim that goes unchecked has its length checked, as far as the bytes go. */
            offered = worth_checking(scanner, window, info->size)
                          ? info->size
                          : min_size(min_size(info->size, PREFIX_BYTES), left);
            if (offered > size)
                continue;
        }
        if (*verdict == TERRACE_ERROR_TRUNCATED && left < info->size)
            *verdict = trc_fail(cause, *verdict,
                                "the data ends after %zu bytes, inside a packet of %zu or more",
                                left, info->size);
        else if (*verdict == TERRACE_ERROR_TRUNCATED)
            *verdict = trc_fail(cause, *verdict, "a packet claims %zu bytes, too many to check",
                                info->size);
        else if (*verdict && cause)
            terrace_probe(bytes.data, size, info, cause);
        else if (!*verdict && !trc_number_fits(&scanner->numbering, info->frame_number))
            *verdict =
                trc_fail(cause, TERRACE_ERROR_DAMAGED,
                         "frame number %" PRIu64 " is beyond any recording", info->frame_number);
        scanner->wasted += *verdict ? size : 0;
        break;
    }
    if (!*verdict) {
        found->data = bytes.data;
        found->outline = outline_of(info, scanner->offset);
        memcpy(&found->checksum, bytes.data + info->size - CHECKSUM_BYTES, CHECKSUM_BYTES);
    }
    return TERRACE_OK;
}

/* ---- Damage ---- */

/* Damage after an unfinished frame is taken for its remaining views. */
static bool holds_a_frame(const trc_scanner *scanner) {
    const trc_damage *damage = &scanner->damage;
    return !trc_frame_is_open(&scanner->numbering) &&
           damage->unplaced >= (damage->cut_packet ? 1 : MIN_PACKET_BYTES);
}

static void take_number(trc_scanner *scanner, trc_found *found) {
    found->number = trc_number_packet(&scanner->numbering, found->outline.place, found->checksum,
                                      holds_a_frame(scanner));
}

/* Passes a damaged packet in step, or else the bytes before the next place where one may start. */
static terrace_status pass_damage(trc_scanner *scanner, trc_window *window, terrace_status verdict,
                                  trc_found *found, terrace_error *error) {
    trc_damage *damage = &scanner->damage;
    bool in_step = false;
    int64_t claimed = 0;
    if (verdict == TERRACE_ERROR_DAMAGED) {
        TRC_TRY(peek_outline(scanner, window, scanner->offset, error));
        claimed = (int64_t)scanner->ahead.size;
        TRC_TRY(check_step(scanner, window, 0, found, &in_step, error));
    }
    int64_t passed;
    if (in_step) {
        take_number(scanner, found);
        passed = (int64_t)found->outline.size;
        damage->unplaced = 0;
    } else {
        trc_bytes bytes;
        TRC_TRY(trc_window_get(window, scanner->offset + 1, 0, &bytes, error));
        passed = 1 + (int64_t)terrace_find_packet(bytes.data, bytes.size);
        if (!damage->unplaced)
            damage->cut_packet = verdict != TERRACE_ERROR_NOT_A_STREAM;
        damage->unplaced += passed;
    }
    if (!damage->size) {
        damage->offset = scanner->offset;
        damage->status = verdict;
        damage->claimed = claimed;
    }
    damage->size += passed;
    scanner->offset += passed;
    return TERRACE_OK;
}

terrace_status trc_fail_without_packets(const trc_damage *damage, terrace_error *error) {
    if (!damage->size)
        return trc_fail(error, TERRACE_ERROR_NOT_A_STREAM, "the stream is empty");
    return trc_fail(error, damage->status, "%s", damage->cause.message);
}

/* ---- Scanning ---- */

static void take_packet(trc_scanner *scanner, trc_found *found) {
    const trc_outline *outline = &found->outline;
    if (!scanner->damage.unplaced &&
        trc_is_stale(&scanner->numbering, outline->place, found->checksum)) {
        found->kind = TERRACE_ITEM_IGNORED;
        found->number = scanner->numbering.base + (int64_t)outline->place.number;
    } else {
        found->kind = TERRACE_ITEM_FRAME;
        take_number(scanner, found);
    }
    scanner->offset += (int64_t)outline->size;
    scanner->has_packets = true;
    found->damage = scanner->damage;
    scanner->damage.size = scanner->damage.unplaced = 0;
}

terrace_status trc_scan(trc_scanner *scanner, trc_window *window, bool skim, trc_found *found,
                        terrace_error *error) {
    for (;;) {
        window->keep = scanner->offset;
        bool in_step = false;
        if (skim)
            TRC_TRY(check_step(scanner, window, PEEK_BYTES, found, &in_step, error));
        if (in_step)
            break;
        trc_bytes bytes;
        TRC_TRY(trc_window_get(window, scanner->offset, 1, &bytes, error));
        if (!bytes.size) {
            found->kind = TERRACE_ITEM_END;
            found->number = scanner->numbering.next + holds_a_frame(scanner);
            found->outline = (trc_outline){.offset = scanner->offset};
            found->damage = scanner->damage;
            return TERRACE_OK;
        }
        terrace_status verdict;
        TRC_TRY(probe_here(scanner, window, found, &verdict, error));
        if (!verdict)
            break;
        TRC_TRY(pass_damage(scanner, window, verdict, found, error));
    }
    take_packet(scanner, found);
    return TERRACE_OK;
}

terrace_status trc_describe_at(trc_window *window, int64_t offset, bool checked,
                               const terrace_stream_info *first_view, terrace_packet_info *info,
                               terrace_error *error) {
    bool valid = false;
    if (!checked)
        TRC_TRY(peek(window, offset, info, &valid, error));
    terrace_status status = TERRACE_OK;
    for (size_t wanted = PEEK_BYTES; !valid; wanted = info->size) {
        trc_bytes bytes;
        TRC_TRY(trc_window_get(window, offset, wanted, &bytes, error));
        status = first_view ? terrace_probe_view(bytes.data, bytes.size, first_view, info, error)
                            : terrace_probe(bytes.data, bytes.size, info, error);
        if (status != TERRACE_ERROR_TRUNCATED || bytes.size < wanted)
            break;
    }
    info->metadata = NULL;
    info->metadata_size = 0;
    return status;
}
