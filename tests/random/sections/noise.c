/* Noise is a legal choice too: most sections decode from any bytes. */
#include "tests/random/sections/sections.h"

void spoil(choices *c, const trc_buffer *message, trc_buffer *spoilt) {
    size_t kept = one_in(c, 2) ? any_size(c, message->size) : roll(&c->dice) % (message->size + 1);
    trc_buffer_append(spoilt, message->data, kept);
    int kind = from_to(c, 0, 7);
    for (size_t left = kind ? any_size(c, 64) + (message->size - kept) / 2 : 0; left > 0; left--)
        trc_buffer_put(spoilt, kind == 1 ? UINT8_MAX : (uint8_t)roll(&c->dice));
    /* A last part may be needed whole, as the fast exact model's odds are. */
    if (kind == 2 || kind == 3) {
        spoilt->size = spoilt->size < message->size ? spoilt->size : message->size;
        trc_buffer_append(spoilt, message->size ? message->data + spoilt->size : NULL,
                          message->size - spoilt->size);
    }
}

void write_section(choices *c, const section_tool *tool, canvas *on, trc_buffer *out) {
    choices content = choices_for_part(c), noise = choices_for_part(c);
    tool->write(&content, on, out);
    if (!takes(&noise, USE_NOISE) || one_in(&noise, 3))
        return;
    trc_buffer spoilt = {0};
    spoil(&noise, out, &spoilt);
    if (tool->read(c, trc_bytes_of(&spoilt), on))
        trc_buffer_swap(out, &spoilt);
    else
        tool->read(c, trc_bytes_of(out), on);
    trc_buffer_free(&spoilt);
}
