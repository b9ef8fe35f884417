/* Fuzzes the decoder past the checksum. An input is a stream; each of its packets is given a right
 * checksum, and the number and mark that let it follow the one before. */
#include <stdlib.h>
#include <string.h>

#include "common/bitstream/packet.h"
#include "common/format.h"

enum {
    MOST_PIXELS = 40 * 32,
    MOST_PACKETS = 4,
    MOST_ANNEX_BYTES = 16 /* the writer has little room for one */
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Samples that were reported good must at least be legal. */
static void check_frame(const terrace_decoder *decoder, const terrace_format *format) {
    static uint16_t frame[2 * MOST_PIXELS];
    if (terrace_decoder_frame(decoder, frame, trc_row_bytes(format)))
        abort();
    for (int i = 0; format->type != TERRACE_F32 && i < format->width * format->height; i++)
        if ((format->type == TERRACE_U8 ? ((uint8_t *)frame)[i] : frame[i]) > trc_max_value(format))
            abort();
}

/* Decodes a copy of exactly the packet's size, so that ASan sees any read beyond it. */
static void decode_as_next(terrace_decoder *decoder, trc_packet *packet, uint64_t number,
                           uint32_t *mark) {
    packet->frame_number = number;
    packet->reference = *mark;
    packet->annex_padding = 0;
    trc_buffer written = {0};
    trc_packet_write(packet, &written);
    uint8_t *copy = malloc(written.size);
    if (!copy || written.failed)
        abort();
    memcpy(copy, written.data, written.size);
    *mark = trc_packet_mark(copy, written.size);
    terrace_packet_info info;
    if (terrace_probe(copy, written.size, &info, NULL)) /* a header that was read can be written */
        abort();
    if (!terrace_decode(decoder, copy, written.size, &info, NULL))
        check_frame(decoder, &info.stream.format);
    free(copy);
    trc_buffer_free(&written);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint8_t *stream = malloc(size + 1);
    terrace_decoder *decoder;
    if (!stream ||
        terrace_decoder_create(&(terrace_limits){.max_pixels = MOST_PIXELS}, &decoder, NULL))
        abort();
    memcpy(stream, data, size);
    uint32_t mark = 0;
    uint64_t number = 0;
    for (size_t at = 0; at < size && number < MOST_PACKETS;
         at += terrace_find_packet(stream + at, size - at)) {
        size_t length = trc_packet_seal(stream + at, size - at);
        trc_packet packet;
        terrace_packet_info info;
        if (!trc_packet_read(stream + at, size - at, &packet, &info, NULL))
            decode_as_next(decoder, &packet, number++, &mark);
        at += length ? length : 1;
    }
    terrace_decoder_destroy(decoder);
    free(stream);
    return 0;
}
