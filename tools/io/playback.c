/* A stream's frames in order, with those that are lost named and accounted for. */
#include "tools/io/playback.h"

#include "tools/runtime/interrupt.h"
#include "tools/runtime/message.h"
#include "tools/runtime/progress.h"

#include <inttypes.h>

/* Seeking keeps a key-frame group's packets until it knows whether they are needed, which works on
 * a pipe too. A group larger than this is decoded instead. */
enum { MOST_POSTPONED = 1 << 26 };

/* ---- Losses ---- */

static void report_losses(playback *player) {
    frame_run run = player->unreported;
    if (!run.count)
        return;
    const char *name = player->packets.input->name, *cause = player->unreported_cause.message;
    if (run.count == 1)
        cli_fail("%s: frame %" PRId64 " is lost: %s", name, run.first, cause);
    else
        cli_fail("%s: frames %" PRId64 " to %" PRId64 " are lost: %s", name, run.first,
                 run.first + run.count - 1, cause);
    player->unreported.count = 0;
}

static int64_t next_number(const playback *player) {
    return player->run.count ? player->run.first + player->run.count : player->range.first;
}

/* Gives up the frames before `end`. Neighbours lost for one reason share a message. */
static play_result lose(playback *player, int64_t end, terrace_status status, const char *cause) {
    int64_t first = next_number(player);
    player->run =
        (frame_run){first, (frame_range_has(player->range, end) ? end : player->range.end) - first};
    if (status != player->unreported_status)
        report_losses(player);
    if (!player->unreported.count) {
        player->unreported.first = first;
        player->unreported_status = status;
        snprintf(player->unreported_cause.message, sizeof player->unreported_cause.message, "%s",
                 cause);
    }
    player->unreported.count += player->run.count;
    player->lost += player->run.count;
    player->damaged = true;
    return PLAY_LOST;
}

static play_result lose_before(playback *player, int64_t end) {
    const stream_damage *damage = &player->packet.damage;
    if (damage->size)
        return lose(player, end, damage->status, damage->cause.message);
    if (!player->ahead && player->packets.count == 1)
        return lose(player, end, TERRACE_OK,
                    "the stream starts later; --frames A: starts at frame A");
    return lose(player, end, TERRACE_OK, "missing from the stream");
}

/* ---- Decoding ---- */

static bool catch_up(playback *player) {
    trc_buffer *postponed = &player->postponed;
    unpacked result = {0};
    terrace_packet_info info;
    for (size_t offset = 0; offset < postponed->size && !result.fatal; offset += info.size) {
        terrace_probe(postponed->data + offset, postponed->size - offset, &info, NULL);
        unpack(&player->packets, player->threads, &player->decoder, postponed->data + offset,
               info.size, NULL, &result);
    }
    trc_buffer_clear(postponed);
    return !result.fatal;
}

static bool postpone(playback *player) {
    const stream_packet *packet = &player->packet;
    terrace_stream_info stream = packet->info.key ? packet->info.stream : player->info.stream;
    player->info = packet->info;
    player->info.stream = stream;
    if (player->postponed.size > MOST_POSTPONED && !catch_up(player))
        return false;
    trc_buffer_append(&player->postponed, packet->data, packet->info.size);
    return !player->postponed.failed || cli_out_of_memory();
}

/* On a pipe, waiting for later packets would hold up the frames that have come. */
static bool look_ahead(playback *player) {
    stream_packet *packet = &player->packet;
    const io_input *input = player->packets.input;
    if (player->threads < 2 || (int64_t)player->packets.offset >= input->size)
        return true;
    const terrace_packet_info *latest = packet->info.key ? &packet->info : &player->info;
    player->ahead = unpacker_start(&player->packets, player->threads, &player->decoder, packet,
                                   &latest->stream.format, player->range);
    return !player->ahead || unpacker_read(player->ahead, packet) == READ_FRAME;
}

static bool decode(playback *player, io_image *image, unpacked *result) {
    const stream_packet *packet = &player->packet;
    if (!player->ahead && !(catch_up(player) && look_ahead(player)))
        return false;
    if (player->ahead)
        unpacker_give(player->ahead, image, result);
    else
        unpack(&player->packets, player->threads, &player->decoder, packet->data, packet->info.size,
               image, result);
    return !result->fatal;
}

static play_result deliver(playback *player, io_image *image) {
    const stream_packet *packet = &player->packet;
    if (image || player->ahead) {
        unpacked result;
        if (!decode(player, image, &result))
            return PLAY_FAILED;
        if (result.status)
            return lose(player, packet->number + 1, result.status,
                        result.status == TERRACE_ERROR_MISSING_REFERENCE
                            ? "missing reference; decoding resumes at the next key frame"
                            : result.error.message);
        player->info = result.info;
    } else if (!postpone(player)) {
        return PLAY_FAILED;
    }
    report_losses(player);
    player->run = (frame_run){packet->number, 1};
    return PLAY_FRAME;
}

/* ---- The order of things ---- */

static read_result read_into_range(playback *player) {
    const stream_packet *packet = &player->packet;
    if (player->ahead)
        return unpacker_read(player->ahead, &player->packet);
    read_result result;
    while ((result = packets_read(&player->packets, &player->packet)) == READ_FRAME) {
        if (packet->info.key)
            trc_buffer_clear(&player->postponed);
        if (packet->number >= player->range.first)
            break;
        if (!postpone(player))
            return READ_FAILED;
    }
    return result;
}

play_result playback_next(playback *player, io_image *image) {
    const stream_packet *packet = &player->packet;
    int64_t expected = next_number(player);
    if (player->ended || interrupted() || !frame_range_has(player->range, expected))
        return PLAY_END;
    if (!player->packet_waiting) {
        read_result result = read_into_range(player);
        player->ended = result != READ_FRAME;
        if (result == READ_FAILED)
            return PLAY_FAILED;
        if (result == READ_END) /* damage at the end held at least one frame */
            return packet->damage.size ? lose_before(player, expected + 1) : PLAY_END;
        bool before_range = expected && expected == player->range.first;
        if (packet->damage.size && packet->number == expected && !before_range) {
            report_losses(player);
            packets_report(&player->packets, &packet->damage);
            player->damaged = true;
        }
    }
    player->packet_waiting = packet->number > expected;
    return player->packet_waiting ? lose_before(player, packet->number) : deliver(player, image);
}

void playback_close(playback *player) {
    report_losses(player);
    unpacker_stop(player->ahead);
    terrace_decoder_destroy(player->decoder);
    trc_buffer_free(&player->postponed);
    packets_free(&player->packets);
}
