/* A scan's packets gathered into frames. */
#include "decoder/reader/gather.h"

#include "common/error.h"
#include "common/steps.h"

void trc_gather_from(trc_gatherer *gatherer, const trc_scanner *scanner) {
    gatherer->scanner = *scanner;
    gatherer->found_waits = gatherer->unfinished = false;
    gatherer->frame = (trc_gathered){0};
}

void trc_gatherer_free(trc_gatherer *gatherer) {
    trc_buffer_free(&gatherer->views);
    trc_buffer_free(&gatherer->bytes);
}

static void move_damage(trc_damage *to, trc_damage *from) {
    if (to->size)
        to->size += from->size;
    else
        *to = *from;
    from->size = 0;
}

static trc_gathered outline_found(const trc_found *found) {
    return (trc_gathered){found->kind, found->number, found->outline.offset,
                          (int64_t)found->outline.size, .damage = found->damage};
}

static bool continues_frame(const trc_gatherer *gatherer) {
    const trc_found *found = &gatherer->found;
    return gatherer->frame.view_count && found->kind == TERRACE_ITEM_FRAME &&
           found->number == gatherer->frame.number;
}

/* Whether the damage before `found` can only be of views that are not wanted. At a stream's end it
 * might hide whole frames, unless it is just one packet long. */
static bool spares_wanted_views(const trc_gatherer *gatherer) {
    const trc_found *found = &gatherer->found;
    const trc_gathered *frame = &gatherer->frame;
    if (gatherer->last_view + 1 >= frame->view_count || found->number != frame->number + 1 ||
        found->outline.place.view)
        return false;
    return found->outline.place.number || found->damage.size == found->damage.claimed;
}

static terrace_status add_packet(trc_gatherer *gatherer, const trc_window *window,
                                 terrace_error *error) {
    trc_gathered *frame = &gatherer->frame;
    trc_found *found = &gatherer->found;
    int view = found->info.view;
    bool copied = window->source.read && frame->wanted > 1;
    if (copied && !trc_buffer_reserve(&gatherer->bytes, found->info.size))
        return trc_fail(error, TERRACE_ERROR_MEMORY, "out of memory for a packet");
    trc_view_packet *packet = &frame->views[view];
    *packet = (trc_view_packet){found->outline.offset, copied ? NULL : found->data, found->info};
    if (view && found->info.key && (frame->present & 1) &&
        terrace_probe_view(found->data, found->info.size, &frame->views->info.stream, &packet->info,
                           NULL))
        packet->info = found->info; /* decoding it names the fault */
    if (copied) {
        gatherer->metadata_at[view] =
            found->info.metadata ? (size_t)(found->info.metadata - found->data) : 0;
        trc_buffer_append(&gatherer->bytes, found->data, found->info.size);
    }
    frame->present |= 1U << view;
    return TERRACE_OK;
}

static terrace_status start_frame(trc_gatherer *gatherer, terrace_error *error) {
    trc_found *found = &gatherer->found;
    int count = found->info.view_count,
        wanted = count < gatherer->wanted ? count : gatherer->wanted;
    if (!trc_buffer_reserve(&gatherer->views, (size_t)wanted * sizeof(trc_view_packet)))
        return trc_fail(error, TERRACE_ERROR_MEMORY, "out of memory for a frame's views");
    trc_gathered *frame = &gatherer->frame;
    *frame = outline_found(found);
    found->damage.size = 0;
    frame->key = found->info.key;
    frame->view_count = count;
    frame->wanted = wanted;
    frame->views = (trc_view_packet *)gatherer->views.data;
    trc_buffer_clear(&gatherer->bytes);
    gatherer->unfinished = true;
    return TERRACE_OK;
}

static void finish_frame(trc_gatherer *gatherer, trc_gathered *gathered) {
    const trc_gathered *frame = &gatherer->frame;
    const uint8_t *copy = gatherer->bytes.data;
    for (int view = 0; view < frame->wanted && gatherer->bytes.size; view++) {
        trc_view_packet *packet = &frame->views[view];
        if (!(frame->present >> view & 1))
            continue;
        packet->data = copy;
        if (packet->info.metadata)
            packet->info.metadata = copy + gatherer->metadata_at[view];
        copy += packet->info.size;
    }
    gatherer->unfinished = false;
    *gathered = *frame;
}

terrace_status trc_gather(trc_gatherer *gatherer, trc_window *window, trc_gathered *gathered,
                          terrace_error *error) {
    trc_found *found = &gatherer->found;
    trc_gathered *frame = &gatherer->frame;
    for (;;) {
        if (!gatherer->found_waits)
            TRC_TRY(trc_scan(&gatherer->scanner, window, false, found, error));
        gatherer->found_waits = true;
        bool continues = continues_frame(gatherer);
        if (gatherer->unfinished) {
            move_damage(&frame->damage, &found->damage);
            if (!continues && found->kind != TERRACE_ITEM_IGNORED)
                break;
        } else if (spares_wanted_views(gatherer)) {
            found->damage.size = 0;
        }
        if (found->kind != TERRACE_ITEM_FRAME) {
            gatherer->found_waits = found->kind == TERRACE_ITEM_END;
            *gathered = outline_found(found);
            return TERRACE_OK;
        }
        if (!continues)
            TRC_TRY(start_frame(gatherer, error));
        if (found->info.view < frame->wanted)
            TRC_TRY(add_packet(gatherer, window, error));
        gatherer->found_waits = false;
        gatherer->last_view = found->info.view;
        if (gatherer->unfinished && gatherer->last_view + 1 >= frame->wanted)
            break;
    }
    finish_frame(gatherer, gathered);
    return TERRACE_OK;
}
