/* The whole packets in a stream's bytes, found again after damage and numbered through joins. */
#include "tools/io/packets.h"

#include "tools/runtime/interrupt.h"
#include "tools/runtime/message.h"

#include <inttypes.h>
#include <string.h>

enum {
    READ_SIZE = 1 << 16,
    /* No packet is larger than raw floats, with room to spare. */
    MOST_BYTES_PER_PIXEL = 8,
    /* Checking a false start costs the length that it claims. Chance claims a few bytes for each
     * byte of junk; crafted claims beyond this budget go unchecked, which keeps the search linear.
     */
    WASTE_PER_BYTE = 64,
    FREE_WASTE = 1 << 26
};

static const int64_t LAST_NUMBER = INT64_MAX / 4;

/* ---- Finding packets ---- */

static size_t held(const packet_reader *reader) {
    return reader->window.size - reader->start;
}

/* Holds `size` bytes unless the input ends first. Memory follows what came, not what is claimed. */
static bool fill(packet_reader *reader, size_t size) {
    trc_buffer *window = &reader->window;
    if (held(reader) < size && reader->start > held(reader)) {
        memmove(window->data, window->data + reader->start, held(reader));
        window->size -= reader->start;
        reader->start = 0;
    }
    while (held(reader) < size && !reader->ended) {
        if (!trc_buffer_reserve(window, READ_SIZE))
            return cli_out_of_memory();
        size_t count = input_some(reader->input, window->data + window->size, READ_SIZE);
        window->size += count;
        reader->ended = !count;
    }
    return !reader->input->failed;
}

static void consume(packet_reader *reader, size_t size) {
    reader->start += size;
    reader->offset += size;
}

static bool worth_checking(const packet_reader *reader, size_t claimed) {
    const io_input *input = reader->input;
    int64_t pixels = reader->limits.max_pixels;
    pixels = pixels > TERRACE_DEFAULT_MAX_PIXELS ? pixels : TERRACE_DEFAULT_MAX_PIXELS;
    if (claimed > held(reader) &&
        (reader->ended ||
         (input->size >= 0 && (int64_t)(claimed - held(reader)) > input->size - input->position)))
        return false;
    return claimed / MOST_BYTES_PER_PIXEL <= (uint64_t)pixels &&
           reader->wasted <= FREE_WASTE + WASTE_PER_BYTE * reader->offset;
}

/* Shows the probe all that there is short of the claim, so that its message is about that. It then
 * has no checksum to compute. */
static terrace_status give_up_claim(packet_reader *reader, terrace_packet_info *info,
                                    terrace_error *cause) {
    size_t size = info->size - 1 < held(reader) ? info->size - 1 : held(reader);
    return terrace_probe(reader->window.data + reader->start, size, info, cause);
}

/* Offers the probe only as much as it asks for, so that a claim is seen before it is checked. */
static terrace_status probe_here(packet_reader *reader, terrace_packet_info *info,
                                 terrace_error *cause) {
    for (size_t offered = 1;; offered = info->size) {
        if (!fill(reader, offered))
            return TERRACE_ERROR_MEMORY;
        size_t size = offered < held(reader) ? offered : held(reader);
        terrace_status status =
            terrace_probe(reader->window.data + reader->start, size, info, cause);
        if (status && status != TERRACE_ERROR_TRUNCATED)
            reader->wasted += size;
        if (status != TERRACE_ERROR_TRUNCATED)
            return status;
        if (!worth_checking(reader, info->size))
            return give_up_claim(reader, info, cause);
    }
}

static read_result find_packet(packet_reader *reader, stream_packet *packet) {
    stream_damage *damage = &packet->damage;
    for (;;) {
        if (!fill(reader, 1))
            return READ_FAILED;
        if (!held(reader))
            return READ_END;
        terrace_status status =
            probe_here(reader, &packet->info, damage->size ? NULL : &damage->cause);
        if (status == TERRACE_ERROR_MEMORY)
            return READ_FAILED;
        packet->data = reader->window.data + reader->start;
        packet->offset = reader->offset;
        if (status == TERRACE_OK) {
            consume(reader, packet->info.size);
            return READ_FRAME;
        }
        if (!damage->size) {
            damage->offset = reader->offset;
            damage->status = status;
        }
        size_t passed = 1 + terrace_find_packet(packet->data + 1, held(reader) - 1);
        damage->size += passed;
        consume(reader, passed);
    }
}

/* ---- Numbering ---- */

static uint32_t checksum_of(const stream_packet *packet) {
    uint32_t checksum;
    memcpy(&checksum, packet->data + packet->info.size - sizeof checksum, sizeof checksum);
    return checksum;
}

/* A packet that a link delivered twice, or after its successors, is not the start of a new stream.
 * A frame 0 always is. */
static bool is_straggler(const packet_reader *reader, const stream_packet *packet, int64_t number) {
    int64_t age = reader->next_number - 1 - number;
    if (!packet->info.frame_number || age >= REMEMBERED_FRAMES || packet->damage.size)
        return false;
    return !(reader->seen.recent >> age & 1) ||
           reader->seen.checksums[number % REMEMBERED_FRAMES] == checksum_of(packet);
}

/* Returns false for a packet to pass over. */
static bool number_packet(packet_reader *reader, stream_packet *packet) {
    uint64_t own = packet->info.frame_number;
    if (own > (uint64_t)(LAST_NUMBER - reader->next_number) || reader->next_number > LAST_NUMBER)
        return input_fail(reader->input, "frame number %" PRIu64 " is beyond any recording", own);
    if (reader->base + (int64_t)own < reader->next_number) {
        if (is_straggler(reader, packet, reader->base + (int64_t)own)) {
            if (!reader->ignored_bytes)
                cli_warn("%s: ignoring packets that come twice or late, such as frame %" PRId64,
                         reader->input->name, reader->base + (int64_t)own);
            reader->ignored_bytes += packet->info.size;
            return false;
        }
        /* Damage right before a new stream's first packet was the old one's last frame. */
        reader->base = reader->next_number + (packet->damage.size && !own);
        reader->joins++;
    }
    packet->number = reader->base + (int64_t)own;
    int64_t step = packet->number + 1 - reader->next_number;
    reader->seen.recent = (step < REMEMBERED_FRAMES ? reader->seen.recent << step : 0) | 1;
    reader->seen.checksums[packet->number % REMEMBERED_FRAMES] = checksum_of(packet);
    reader->next_number = packet->number + 1;
    reader->count++;
    return true;
}

static bool fail_without_packets(packet_reader *reader, const stream_damage *damage) {
    if (!damage->size)
        return input_fail(reader->input, "is empty, not a terrace stream");
    if (damage->status == TERRACE_ERROR_NOT_A_STREAM)
        return input_fail(
            reader->input,
            "is not a terrace stream, or is damaged throughout; 'terrace encode' makes one from "
            "depth images");
    return input_fail(reader->input, "has no whole frame: %s", damage->cause.message);
}

read_result packets_read(packet_reader *reader, stream_packet *packet) {
    packet->damage = (stream_damage){0};
    read_result result;
    do
        result = find_packet(reader, packet);
    while (result == READ_FRAME && !number_packet(reader, packet));
    if (result == READ_END && interrupted())
        packet->damage.size = 0; /* the rest of a packet was still on its way */
    else if (result == READ_END && !reader->count)
        return frame_if(fail_without_packets(reader, &packet->damage));
    return result;
}

void packets_free(packet_reader *reader) {
    trc_buffer_free(&reader->window);
}

void packets_report(const packet_reader *reader, const stream_damage *damage) {
    cli_fail("%s: skipped %" PRIu64 " damaged bytes at offset %" PRIu64 ": %s", reader->input->name,
             damage->size, damage->offset, damage->cause.message);
}
