/* A packet's framing: a sync byte, the body's length with a check of its own, the body, a CRC. */
#include "common/bitstream/packet.h"

#include <zlib.h>

#include "common/bitstream/header.h"
#include "common/error.h"
#include "common/format.h"
#include "common/steps.h"

enum {
    SYNC = 0xD7,
    LENGTH_BITS = 7, /* in each byte of the length; the eighth says that another follows */
    LENGTH_MORE = 1 << LENGTH_BITS,
    MAX_LENGTH_BYTES = 5,
    MAX_PREFIX_BYTES = 2 * MAX_LENGTH_BYTES,
    CRC_BYTES = 4
};

static void store_crc(uint8_t *out, const uint8_t *data, size_t size, size_t crc_bytes) {
    uint32_t crc = (uint32_t)crc32_z(0, data, size);
    for (size_t i = 0; i < crc_bytes; i++)
        out[i] = (uint8_t)(crc >> 8 * i);
}

/* A length of n bytes is followed by n - 1 of its CRC. So the more a false or damaged length would
 * have a receiver wait for, the less likely it is believed. */
static size_t make_prefix(size_t body, uint8_t prefix[MAX_PREFIX_BYTES]) {
    size_t size = 0;
    prefix[size++] = SYNC;
    for (; body >= LENGTH_MORE; body >>= LENGTH_BITS)
        prefix[size++] = (uint8_t)(body | LENGTH_MORE);
    prefix[size++] = (uint8_t)body;
    store_crc(prefix + size, prefix, size, size - 2);
    return 2 * size - 2;
}

/* Sets *needed to the packet's size, or on truncation to the least that it may be. */
static terrace_status read_prefix(const uint8_t *data, size_t size, size_t *prefix_size,
                                  size_t *needed) {
    if (size && data[0] != SYNC)
        return TERRACE_ERROR_NOT_A_STREAM;
    size_t body = 0, count = 0;
    do {
        *needed = count + 2;
        if (count == MAX_LENGTH_BYTES)
            return TERRACE_ERROR_NOT_A_STREAM;
        if (size < *needed)
            return TERRACE_ERROR_TRUNCATED;
        body |= (size_t)(data[count + 1] % LENGTH_MORE) << LENGTH_BITS * count;
    } while (data[++count] & LENGTH_MORE);
    uint8_t prefix[MAX_PREFIX_BYTES];
    *needed = *prefix_size = make_prefix(body, prefix);
    if (!body || memcmp(data, prefix, size < *needed ? size : *needed) != 0)
        return TERRACE_ERROR_NOT_A_STREAM;
    if (size >= *needed)
        *needed += body + CRC_BYTES;
    return size < *needed ? TERRACE_ERROR_TRUNCATED : TERRACE_OK;
}

/* Returns the header's size, and the body's in *body. */
static size_t measure(const trc_packet *packet, size_t *body) {
    trc_packet copy = *packet;
    trc_bits bits = trc_bits_counter();
    trc_code_header(&bits, &copy, 0, NULL);
    *body = trc_bits_bytes(&bits);
    for (int i = 0; i < TRC_SECTION_COUNT; i++)
        *body += packet->sections[i].size;
    return trc_bits_bytes(&bits);
}

size_t trc_packet_size(const trc_packet *packet) {
    uint8_t prefix[MAX_PREFIX_BYTES];
    size_t body;
    measure(packet, &body);
    return make_prefix(body, prefix) + body + CRC_BYTES;
}

void trc_packet_write(const trc_packet *packet, trc_buffer *out) {
    uint8_t prefix[MAX_PREFIX_BYTES];
    size_t body, header_size = measure(packet, &body);
    size_t prefix_size = make_prefix(body, prefix), size = prefix_size + body + CRC_BYTES;
    if (!trc_buffer_reserve(out, size))
        return;
    uint8_t *start = out->data + out->size;
    trc_buffer_append(out, prefix, prefix_size);
    trc_packet copy = *packet;
    trc_bits bits = {.out = memset(start + prefix_size, 0, header_size), .size = header_size};
    trc_code_header(&bits, &copy, 0, NULL);
    out->size += header_size;
    for (int i = 0; i < TRC_SECTION_COUNT; i++)
        trc_buffer_append(out, packet->sections[i].data, packet->sections[i].size);
    out->size += CRC_BYTES;
    trc_packet_seal(start, size);
}

size_t trc_packet_seal(uint8_t *data, size_t size) {
    size_t prefix_size;
    if (read_prefix(data, size, &prefix_size, &size))
        return 0;
    store_crc(data + size - CRC_BYTES, data, size - CRC_BYTES, CRC_BYTES);
    return size;
}

uint32_t trc_packet_mark(const uint8_t *data, size_t size) {
    trc_bits crc = {.in = data + size - CRC_BYTES, .size = CRC_BYTES};
    return (uint32_t)trc_bits_field(&crc, 0, TRC_MARK_BITS);
}

static void describe(const trc_packet *packet, terrace_packet_info *info) {
    static const terrace_part parts[TRC_SECTION_COUNT] = {
        [TRC_SECTION_MOTION] = TERRACE_PART_HEADER,
        [TRC_SECTION_HOLES] = TERRACE_PART_HOLES,
        [TRC_SECTION_FILLS] = TERRACE_PART_HOLES,
        [TRC_SECTION_REGIONS] = TERRACE_PART_REGIONS,
        [TRC_SECTION_SAMPLES] = TERRACE_PART_SAMPLES,
        [TRC_SECTION_RESIDUAL] = TERRACE_PART_RESIDUAL,
        [TRC_SECTION_EXACT] = TERRACE_PART_EXACT};
    info->part_sizes[TERRACE_PART_HEADER] = info->size;
    for (int i = 0; i < TRC_SECTION_COUNT; i++) {
        info->part_sizes[TERRACE_PART_HEADER] -= packet->sections[i].size;
        info->part_sizes[parts[i]] += packet->sections[i].size;
    }
    info->frame_number = packet->frame_number;
    info->key = packet->key;
    info->tags = packet->tags;
    info->view = packet->view;
    info->view_count = packet->later_views + 1;
    if (!packet->key || !packet->view)
        info->stream = packet->stream;
    info->peak = packet->peak;
    info->dropped = packet->dropped;
    info->metadata = packet->metadata.data;
    info->metadata_size = packet->metadata.size;
}

/* `available` of the body's `size` bytes are there. */
static terrace_status read_header(const uint8_t *body, size_t available, size_t size,
                                  trc_packet *packet, terrace_error *error) {
    *packet = (trc_packet){0};
    trc_bits bits = {.in = body, .size = available};
    TRC_TRY(trc_code_header(&bits, packet, size, error));
    bool whole =
        packet->key && !packet->view; /* a later view's stream info is checked when it inherits */
    if (whole && trc_check_nodata(&packet->stream, NULL))
        packet->stream.nodata_count = 0; /* nothing in the annex refuses a packet */
    if (bits.failed || trc_check_tags(&packet->tags, NULL) ||
        !(packet->peak >= 0 && isfinite(packet->peak)) ||
        (whole && trc_check_stream_info(&packet->stream, NULL)))
        return trc_fail(error, TERRACE_ERROR_DAMAGED, "the packet's header is impossible");
    return TERRACE_OK;
}

terrace_status trc_packet_peek(const uint8_t *data, size_t size, terrace_packet_info *info) {
    *info = (terrace_packet_info){0};
    size_t prefix_size = SIZE_MAX;
    terrace_status status = read_prefix(data, size, &prefix_size, &info->size);
    if (status == TERRACE_ERROR_NOT_A_STREAM || size < prefix_size)
        return status;
    size_t body = info->size - prefix_size - CRC_BYTES, available = size - prefix_size;
    trc_packet packet;
    TRC_TRY(
        read_header(data + prefix_size, available < body ? available : body, body, &packet, NULL));
    describe(&packet, info);
    info->metadata = NULL;
    return TERRACE_OK;
}

terrace_status trc_packet_read(const uint8_t *data, size_t size, trc_packet *packet,
                               terrace_packet_info *info, terrace_error *error) {
    if (!info || (size && !data))
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "a required pointer is NULL");
    *info = (terrace_packet_info){0};
    size_t prefix_size, needed;
    terrace_status status = read_prefix(data, size, &prefix_size, &needed);
    if (status == TERRACE_ERROR_NOT_A_STREAM)
        return trc_fail(error, status, "these bytes do not start a terrace packet");
    info->size = needed;
    if (status)
        return trc_fail(error, status, "the data ends after %zu bytes of a packet of at least %zu",
                        size, needed);
    uint8_t crc[CRC_BYTES];
    store_crc(crc, data, needed - CRC_BYTES, CRC_BYTES);
    if (memcmp(crc, data + needed - CRC_BYTES, CRC_BYTES) != 0)
        return trc_fail(error, TERRACE_ERROR_DAMAGED, "the packet's checksum is wrong");
    size_t body = needed - prefix_size - CRC_BYTES;
    TRC_TRY(read_header(data + prefix_size, body, body, packet, error));
    const uint8_t *end = data + prefix_size + body;
    for (int i = TRC_SECTION_COUNT - 1; i >= 0; i--)
        packet->sections[i].data = end -= packet->sections[i].size;
    describe(packet, info);
    return TERRACE_OK;
}

terrace_status terrace_probe(const uint8_t *data, size_t size, terrace_packet_info *info,
                             terrace_error *error) {
    trc_packet packet;
    return trc_packet_read(data, size, &packet, info, error);
}

terrace_status terrace_probe_view(const uint8_t *data, size_t size,
                                  const terrace_stream_info *first_view, terrace_packet_info *info,
                                  terrace_error *error) {
    trc_packet packet = {0};
    TRC_TRY(trc_packet_read(data, size, &packet, info, error));
    if (!packet.key || !packet.view || !first_view)
        return TERRACE_OK;
    if (!trc_packet_inherit_stream(&packet, first_view, 0))
        return trc_fail(error, TERRACE_ERROR_DAMAGED, "the packet's header is impossible");
    info->stream = packet.stream;
    return TERRACE_OK;
}

size_t terrace_find_packet(const uint8_t *data, size_t size) {
    for (size_t at = 0; at < size; at++) {
        size_t prefix_size, needed;
        if (read_prefix(data + at, size - at, &prefix_size, &needed) != TERRACE_ERROR_NOT_A_STREAM)
            return at;
    }
    return size;
}
