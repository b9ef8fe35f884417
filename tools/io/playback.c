/* A stream's frames in order, with those that are lost named and accounted for. */
#include "tools/io/playback.h"

#include "tools/runtime/interrupt.h"
#include "tools/runtime/message.h"

#include <inttypes.h>

/* ---- Losses ---- */

static void report_view_losses(playback *player, int view) {
    unreported_loss *loss = &player->unreported[view];
    frame_run run = loss->run;
    if (!run.count)
        return;
    const char *name = player->packets.input->name, *cause = loss->cause.message;
    char of_view[32] = "";
    if (view)
        snprintf(of_view, sizeof of_view, " of view %d", view);
    if (run.count == 1)
        cli_fail("%s: frame %" PRId64 "%s is lost: %s", name, run.first, of_view, cause);
    else
        cli_fail("%s: frames %" PRId64 " to %" PRId64 "%s are lost: %s", name, run.first,
                 run.first + run.count - 1, of_view, cause);
    loss->run.count = 0;
}

void playback_report(playback *player) {
    for (int view = 0; view < TERRACE_MAX_VIEWS; view++)
        report_view_losses(player, view);
}

/* Gives up one view of player->run. */
static void lose_view(playback *player, int view, const stream_packet *item) {
    bool is_absent = item->kind == TERRACE_ITEM_GAP && !item->size;
    terrace_status status = is_absent ? TERRACE_OK : item->status;
    const char *cause = item->cause.message;
    if (item->kind == TERRACE_ITEM_FRAME && status == TERRACE_ERROR_MISSING_REFERENCE)
        cause = "missing reference; decoding resumes at the next key frame";
    else if (is_absent && !item->offset)
        cause = "the stream starts later; --frames A: starts at frame A";
    unreported_loss *loss = &player->unreported[view];
    if (status != loss->status || loss->run.first + loss->run.count != player->run.first)
        report_view_losses(player, view);
    if (!loss->run.count) {
        *loss = (unreported_loss){{player->run.first, 0}, .status = status};
        snprintf(loss->cause.message, sizeof loss->cause.message, "%s", cause);
    }
    loss->run.count += player->run.count;
    player->damaged = true;
}

static int64_t next_number(const playback *player) {
    return player->run.count ? player->run.first + player->run.count : player->range.first;
}

static play_result lose_item(playback *player) {
    const stream_packet *item = &player->packet;
    int64_t first = next_number(player), end = item->number + item->count;
    player->run =
        (frame_run){first, (frame_range_has(player->range, end) ? end : player->range.end) - first};
    player->lost += player->run.count;
    lose_view(player, player->packets.view.number, item);
    return PLAY_LOST;
}

static play_result take_frame(playback *player) {
    int view = player->packets.view.number;
    report_view_losses(player, view);
    player->info = player->packet.info;
    player->position = player->packets.position;
    player->run = (frame_run){player->packet.number, 1};
    for (int i = 0; i < player->later.count; i++) {
        const stream_packet *item = &player->later.views[i].item;
        if (item->status)
            lose_view(player, ++view, item);
        else
            report_view_losses(player, ++view);
    }
    return PLAY_FRAME;
}

/* ---- The order of things ---- */

/* Workers take over at a key frame of a file. On a pipe, waiting for later packets would hold up
 * the frames that have come. */
static bool suits_workers(const playback *player) {
    const stream_packet *item = &player->packet;
    const io_input *input = player->packets.input;
    return player->threads > 1 && item->info.key && !item->status &&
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
            return frame_if(unpack(&player->packets, item, image, &player->later));
    }
    return unpacker_read(player->ahead, item, &player->packets.position, image, &player->later);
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
        playback_report(player);
        packets_report(&player->packets, item);
        player->damaged = true;
    }
    if (result != READ_FRAME)
        return finish(player, result);
    if (item->kind == TERRACE_ITEM_FRAME && item->info.view_count > 1 &&
        !player->packets.view.given) {
        cli_usage("%s: has %d views; choose one with --view N, counted from 0%s",
                  player->packets.input->name, item->info.view_count,
                  player->other_remedy ? player->other_remedy : "");
        return finish(player, READ_FAILED);
    }
    return item->status ? lose_item(player) : take_frame(player);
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
    player->position = player->packets.position;
    if (!player->info.key)
        player->info.stream = stream;
    if (result != READ_FRAME)
        return finish(player, result);
    player->run = (frame_run){number, 1};
    return PLAY_FRAME;
}

void playback_close(playback *player) {
    playback_report(player);
    unpacker_stop(player->ahead);
    later_views_free(&player->later);
    packets_free(&player->packets);
}
