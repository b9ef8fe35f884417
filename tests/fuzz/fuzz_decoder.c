/* Fuzzes the decoder past the checksum. An input is a stream; each of its packets is given a right
 * checksum, and the number and mark that let it follow the one before. */
#include <stdlib.h>
#include <string.h>

#include "common/bitstream/packet.h"
#include "common/format.h"

enum { MAX_PIXELS = 40 * 32, MAX_PACKETS = 6 };

typedef struct {
    terrace_decoder *decoder;
    uint64_t number;
    uint32_t marks[TERRACE_MAX_VIEWS];
} chain;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Valid samples that were reported good must at least be legal. */
static void check_frame(const terrace_decoder *decoder, const terrace_format *format) {
    static uint16_t frame[2 * MAX_PIXELS];
    static uint8_t holes[MAX_PIXELS];
    if (terrace_decoder_frame(decoder, frame, trc_row_bytes(format)) ||
        terrace_decoder_layer(decoder, TERRACE_LAYER_HOLES, holes, (size_t)format->width))
        abort();
    for (int i = 0; !trc_is_mapped(format->type) && i < format->width * format->height; i++) {
        int sample = format->type == TERRACE_U8 ? ((uint8_t *)frame)[i] : frame[i];
        if (!holes[i] && sample > trc_max_value(format))
            abort();
    }
    for (terrace_layer layer = 0; layer <= TERRACE_LAYER_BITS; layer++)
        terrace_decoder_layer(decoder, layer, frame, (size_t)format->width * sizeof(uint32_t));
}

/* Decodes a copy of exactly the packet's size, so that ASan sees any read beyond it. */
static void decode_as_next(chain *c, trc_packet *packet) {
    c->number += packet->view == 0;
    packet->frame_number = c->number;
    packet->reference = c->marks[packet->view ? packet->view - 1 : 0];
    trc_buffer written = {0};
    trc_packet_write(packet, &written);
    uint8_t *copy = malloc(written.size);
    if (!copy || written.failed)
        abort();
    memcpy(copy, written.data, written.size);
    c->marks[packet->view] = trc_packet_mark(copy, written.size);
    terrace_packet_info info;
    if (terrace_probe(copy, written.size, &info, NULL)) /* a header that was read can be written */
        abort();
    if (!terrace_decode(c->decoder, copy, written.size, &info, NULL))
        check_frame(c->decoder, &info.stream.format);
    free(copy);
    trc_buffer_free(&written);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint8_t *stream = malloc(size + 1);
    chain c = {0};
    if (!stream ||
        terrace_decoder_create(&(terrace_limits){.max_pixels = MAX_PIXELS}, &c.decoder, NULL))
        abort();
    terrace_decoder_keep_layers(c.decoder, size % 4 == 0);
    memcpy(stream, data, size);
    int count = 0;
    for (size_t at = 0; at < size && count < MAX_PACKETS;
         at += terrace_find_packet(stream + at, size - at)) {
        size_t length = trc_packet_seal(stream + at, size - at);
        trc_packet packet;
        terrace_packet_info info;
        if (!trc_packet_read(stream + at, size - at, &packet, &info, NULL)) {
            decode_as_next(&c, &packet);
            count++;
        }
        at += length ? length : 1;
    }
    terrace_decoder_destroy(c.decoder);
    free(stream);
    return 0;
}
