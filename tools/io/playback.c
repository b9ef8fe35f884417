/* A stream's frames in order, with those that are lost named and accounted for. */
#include "tools/io/playback.h"

#include "tools/runtime/interrupt.h"
#include "tools/runtime/message.h"

#include <inttypes.h>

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

static play_result lose_item(playback *player) {
    const stream_packet *item = &player->packet;
    int64_t end = item->number + item->count;
    if (item->kind == TERRACE_ITEM_FRAME && item->status == TERRACE_ERROR_MISSING_REFERENCE)
        return lose(player, end, item->status,
                    "missing reference; decoding resumes at the next key frame");
    if (item->size)
        return lose(player, end, item->status, item->cause.message);
    return lose(player, end, TERRACE_OK,
                item->offset ? item->cause.message
                             : "the stream starts later; --frames A: starts at frame A");
}

/* ---- The order of things ---- */

/* Workers take over at a key frame of a file. On a pipe, waiting for later packets would hold up
 * the frames that have come. */
static bool suits_workers(const playback *player) {
    const stream_packet *item = &player->packet;
    const io_input *input = player->packets.input;
    return player->threads > 1 && item->info.key &&
           frame_range_has(player->range, item->number + 1) &&
           item->offset + item->size < input->size - input->position;
}

static read_result read_item(playback *player, io_image *image) {
    stream_packet *item = &player->packet;
    if (!player->ahead) {
        read_result result = packets_read(&player->packets, item);
        if (result != READ_FRAME || item->kind != TERRACE_ITEM_FRAME)
            return result;
        if (!suits_workers(player) ||
            !(player->ahead = unpacker_start(&player->packets, item, player->range)))
            return frame_if(unpack(&player->packets, item, image));
    }
    return unpacker_read(player->ahead, item, image);
}

/* Returns whether the range has another frame to look for. */
static bool begin_frame(playback *player) {
    player->packets.threads = player->threads;
    return !player->ended && !interrupted() && frame_range_has(player->range, next_number(player));
}

static play_result finish(playback *player, read_result result) {
    player->ended = true;
    return result == READ_END ? PLAY_END : PLAY_FAILED;
}

play_result playback_next(playback *player, io_image *image) {
    if (!begin_frame(player))
        return PLAY_END;
    if (!player->positioned && !packets_seek(&player->packets, next_number(player)))
        return finish(player, READ_FAILED);
    player->positioned = true;
    const stream_packet *item = &player->packet;
    read_result result;
    while ((result = read_item(player, image)) == READ_FRAME && !item->count) {
        report_losses(player);
        packets_report(&player->packets, item);
        player->damaged = true;
    }
    if (result != READ_FRAME)
        return finish(player, result);
    if (item->status)
        return lose_item(player);
    report_losses(player);
    player->info = item->info;
    player->run = (frame_run){item->number, 1};
    return PLAY_FRAME;
}

play_result playback_skip(playback *player) {
    if (!begin_frame(player))
        return PLAY_END;
    unpacker_stop(player->ahead);
    player->ahead = NULL;
    player->positioned = false;
    terrace_stream_info stream = player->info.stream;
    player->info = (terrace_packet_info){0};
    int64_t number = next_number(player);
    read_result result = packets_pass(&player->packets, number, &player->info);
    if (!player->info.key)
        player->info.stream = stream;
    if (result != READ_FRAME)
        return finish(player, result);
    player->run = (frame_run){number, 1};
    return PLAY_FRAME;
}

void playback_close(playback *player) {
    report_losses(player);
    unpacker_stop(player->ahead);
    packets_free(&player->packets);
}
