/* Follows a contour's past, and describes it to a network. */
#include "common/contours/trail.h"

#include <stdlib.h>
#include <string.h>

#include "common/network/network.h"

enum { ONE = TRC_NETWORK_ONE, PIXEL = 1 << 16, SEEN_MOVES = 12 };

/* How many moves each line is fitted to at most. */
static const int32_t LONGEST_SPANS[TRC_TRAIL_LINES] = {6, 12, 28, 96};
/* A line that misses by this much has met a corner, and forgets most of its past. */
enum { LOST = PIXEL * 3 / 2, LOST_SPAN = 4 };

void trc_trail_start(trc_trail *trail, int heading) {
    *trail = (trc_trail){.heading = (uint8_t)heading, .hand = 1, .spans = {1, 1, 1, 1}};
    memset(trail->moves, TRC_HEADINGS, sizeof trail->moves);
}

/* The gains, in 4096ths, that update a least-squares line through n points by the nth. */
#define OFFSET_GAIN(n) (4096 * (4 * (n)-2) / ((n) * ((n) + 1)))
#define SLOPE_GAIN(n) (4096 * 6 / ((n) * ((n) + 1)))
#define GAINS(n) (OFFSET_GAIN(n) | SLOPE_GAIN(n) << 16)
#define GAINS_4(n) GAINS(n), GAINS((n) + 1), GAINS((n) + 2), GAINS((n) + 3)
#define GAINS_16(n) GAINS_4(n), GAINS_4((n) + 4), GAINS_4((n) + 8), GAINS_4((n) + 12)
static const int32_t LINE_GAINS[] = {GAINS_16(1),  GAINS_16(17), GAINS_16(33),
                                     GAINS_16(49), GAINS_16(65), GAINS_16(81)};

/* Each loop takes the four lines at once. */
static void fit_lines(trc_trail *trail, int heading) {
    enum { LINES = TRC_TRAIL_LINES };
    int32_t move[2] = {trc_heading_x(heading) * PIXEL, trc_heading_y(heading) * PIXEL};
    int32_t misses[2][LINES], gains[2][LINES];
#pragma GCC unroll 1 /* unrolled, these are not vectorised */
    for (int l = 0; l < LINES; l++) {
        int32_t x = misses[0][l] = move[0] - trail->slopes[0][l] - trail->offsets[0][l];
        int32_t y = misses[1][l] = move[1] - trail->slopes[1][l] - trail->offsets[1][l];
        int32_t miss = abs(x) > abs(y) ? abs(x) : abs(y), longest = LONGEST_SPANS[l];
        int32_t span = trail->spans[l] + 1;
        longest = miss > LOST ? LOST_SPAN : longest;
        trail->spans[l] = span = span < longest ? span : longest;
        trail->misfits[l] += (miss - trail->misfits[l]) >> 3;
        gains[0][l] = LINE_GAINS[span - 1] & UINT16_MAX;
        gains[1][l] = LINE_GAINS[span - 1] >> 16;
    }
    for (int axis = 0; axis < 2; axis++)
#pragma GCC unroll 1
        for (int l = 0; l < LINES; l++) {
            int32_t coarse = misses[axis][l] >> 6;
            trail->offsets[axis][l] = (coarse * gains[0][l] >> 6) - misses[axis][l];
            trail->slopes[axis][l] += coarse * gains[1][l] >> 6;
        }
}

static void match_periods(trc_trail *trail, uint8_t heading) {
    for (int i = 0; i < TRC_TRAIL_MOVES; i++) {
        uint8_t same = trail->moves[i] == heading ? UINT8_MAX : 0;
        trail->repeats[i] = (uint8_t)(trail->repeats[i] + (trail->repeats[i] < 200)) & same;
        trail->echoes[i] = (uint8_t)(trail->echoes[i] - (trail->echoes[i] >> 4) + (same & 15));
    }
    uint8_t earlier[TRC_TRAIL_MOVES];
    memcpy(earlier, trail->moves, sizeof earlier);
    memcpy(trail->moves + 1, earlier, sizeof earlier - 1);
    trail->moves[0] = heading;
}

static void note_turn(trc_trail *trail, int heading) {
    unsigned turn = trail->length ? (unsigned)(heading - trail->heading) & 3 : 0;
    int hand = 2 - (int)turn;
    int ragged = turn && hand == trail->hand && trail->runs[0] <= 2;
    trail->raggedness += (int16_t)((ragged * 16 * ONE - trail->raggedness) >> 5);
    if (turn) {
        trail->hand = (int8_t)hand;
        memmove(trail->runs + 1, trail->runs, TRC_TRAIL_RUNS - 1);
        trail->runs[0] = 0;
    }
    trail->runs[0] += trail->runs[0] < UINT8_MAX;
    trail->length += trail->length < UINT8_MAX;
    trail->turns = trail->turns << 2 | turn;
    trail->heading = (uint8_t)heading;
}

static void move(trc_trail *trail, int heading) {
    note_turn(trail, heading);
    fit_lines(trail, heading);
    match_periods(trail, (uint8_t)heading);
}
TRC_WIDEN(move, (trc_trail * trail, int heading), (trail, heading))

void trc_trail_move(trc_trail *trail, int heading, trc_simd simd) {
    TRC_WIDEST(simd, move)(trail, heading);
}

/* The best score among the periods that foretell this heading. */
static uint8_t best_period(const trc_trail *trail, const uint8_t *scores, uint8_t heading) {
    uint8_t best = 0;
    for (int i = 0; i < TRC_TRAIL_MOVES; i++) {
        uint8_t score = scores[i] & (trail->moves[i] == heading ? UINT8_MAX : 0);
        best = score > best ? score : best;
    }
    return best;
}

static int16_t *describe_periods(const trc_trail *trail, int16_t *inputs) {
    for (int i = 0; i < TRC_WAYS; i++) {
        uint8_t heading = (uint8_t)trc_trail_way(trail, i);
        *inputs++ = (int16_t)(2 * trc_log_input(best_period(trail, trail->repeats, heading)));
        *inputs++ = (int16_t)(2 * best_period(trail, trail->echoes, heading));
    }
    return inputs;
}

static int16_t *describe_lines(const trc_trail *trail, int16_t *restrict inputs) {
    int aside = trc_trail_heading(trail, TRC_WAY_AGAIN), axis = trail->heading & 1;
    int on_sign = 1 - (trail->heading & 2), aside_sign = 1 - (aside & 2);
    for (int l = 0; l < TRC_TRAIL_LINES; l++) {
        inputs[l] = (int16_t)(on_sign * (trail->offsets[axis][l] >> 7));
        inputs[TRC_TRAIL_LINES + l] = (int16_t)(aside_sign * (trail->offsets[!axis][l] >> 7));
        inputs[2 * TRC_TRAIL_LINES + l] = (int16_t)(on_sign * (trail->slopes[axis][l] >> 8));
        inputs[3 * TRC_TRAIL_LINES + l] = (int16_t)(aside_sign * (trail->slopes[!axis][l] >> 7));
        inputs[4 * TRC_TRAIL_LINES + l] = (int16_t)(trail->misfits[l] >> 7);
    }
    inputs += 5 * TRC_TRAIL_LINES;
    *inputs++ = trc_log_input((uint32_t)trail->spans[TRC_TRAIL_LINES - 2]);
    *inputs++ = trc_log_input((uint32_t)trail->spans[TRC_TRAIL_LINES - 1]);
    return inputs;
}

static int16_t *describe_runs(const trc_trail *trail, int16_t *inputs) {
    for (int i = 0; i < TRC_TRAIL_RUNS; i++)
        *inputs++ = (int16_t)(2 * trc_log_input(trail->runs[i]));
    /* A digital line's runs differ by one at most. */
    int excess = trail->runs[0] - trail->runs[2];
    *inputs++ = (int16_t)((excess < -3 ? -3 : excess > 3 ? 3 : excess) * ONE / 2);
    *inputs++ = trc_log_input(trail->length);
    *inputs++ = (int16_t)(trail->raggedness >> 2);
    return inputs;
}

static void describe(const trc_trail *trail, int16_t *inputs) {
    int16_t ways[TRC_HEADINGS + 1][2] = {{0}};
    for (int way = 0; way < TRC_HEADINGS; way++) {
        /* Going on is the commonest, and zeros cost no time. */
        ways[trc_trail_heading(trail, way)][0] =
            (int16_t)((way == TRC_WAY_BACK) * ONE + (way & 1) * ONE / 2);
        ways[trc_trail_heading(trail, way)][1] = (int16_t)(trc_heading_y(way) * ONE);
    }
    for (int i = 1; i <= SEEN_MOVES; i++, inputs += 2)
        memcpy(inputs, ways[trail->moves[i]], sizeof *ways);
    inputs = describe_runs(trail, describe_lines(trail, describe_periods(trail, inputs)));
    *inputs++ = (int16_t)(trc_heading_x(trail->heading) * ONE);
    *inputs++ = (int16_t)(trc_heading_y(trail->heading) * ONE);
    *inputs++ = (int16_t)((trail->heading & 1) * ONE);
    *inputs = (int16_t)((1 - (trc_trail_heading(trail, TRC_WAY_AGAIN) & 2)) * ONE / 2);
}
TRC_WIDEN(describe, (const trc_trail *trail, int16_t *inputs), (trail, inputs))

void trc_trail_describe(const trc_trail *trail, int16_t *inputs, trc_simd simd) {
    TRC_WIDEST(simd, describe)(trail, inputs);
}
