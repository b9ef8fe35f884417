// What is kept between packets, and which packet may come next.
#include "tests/plain/views.h"

// The limits that streams/README.md asks for.
enum { MAX_SIDE = 65535, MAX_PIXELS = 128000000 };

static bool follows(const decoder_state *state, const header *h) {
    if (h->views != state->views)
        return false;
    for (integer i = 0; i < h->view; i++)
        if (!state->view[i].last.values || state->view[i].number != h->number)
            return false;
    const view_state *own = &state->view[h->view];
    bool has_frame = own->last.values;
    if (h->key ? has_frame : !has_frame || h->number != own->number + 1)
        return false;
    return h->reference == state->view[max(h->view - 1, 0)].mark;
}

header decode_packet(decoder_state *state, packet p) {
    stream_fields first = state->view[0].stream;
    first.peak = state->view[0].annex.peak;
    header h = read_header(p.body, first);
    if (h.key && h.view == 0) {
        const stream_fields *s = &h.stream;
        if (max(s->width, s->height) > MAX_SIDE || s->width * s->height > MAX_PIXELS)
            refuse(LIMIT, "the frame is too large");
        *state = (decoder_state){.views = h.views};
    } else if (!follows(state, &h)) {
        refuse(MISSING_REFERENCE, "the packet does not follow those that it needs");
    }
    view_state *own = &state->view[h.view];
    if (h.key) {
        judge_camera(&h.stream);
        *own = (view_state){.stream = h.stream, .annex.peak = h.stream.peak};
    }
    for (view_state *v = state->view; v < state->view + state->views; v++)
        if (v->last.values)
            v->last = copy_frame(&v->last);
    if (h.tool != TOOL_REPEAT)
        own->last =
            decode_frame(&h, &own->stream, &state->view[h.view - h.base].last, &own->camera);
    read_annex(h.tags.annex, h.key, own->stream.type, &own->annex);
    own->number = h.number;
    own->mark = p.mark;
    return h;
}
