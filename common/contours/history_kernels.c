/* Updates a contour's history, and turns it into a network's inputs. */
#include "common/contours/history.h"

#include <stdlib.h>

#include "common/dsp/minmax.h"
#include "common/network/network.h"

enum { ONE = TRC_NETWORK_ONE, PIXEL = 1 << 16, INPUT_MOVES = 12 };

/* How many moves each line is fitted to at most. */
static const int32_t MAX_SPANS[TRC_HISTORY_LINES] = {6, 12, 28, 96};
/* A line with this much error has met a bend, and its span is cut short. */
enum { RESET_ERROR = PIXEL * 3 / 2, RESET_SPAN = 4 };

/* The gains of recursive least squares, in 4096ths, for the nth point of a line. */
#define OFFSET_GAIN(n) (4096 * (4 * (n)-2) / ((n) * ((n) + 1)))
#define SLOPE_GAIN(n) (4096 * 6 / ((n) * ((n) + 1)))
#define GAINS(n) (OFFSET_GAIN(n) | SLOPE_GAIN(n) << 16)
#define GAINS_4(n) GAINS(n), GAINS((n) + 1), GAINS((n) + 2), GAINS((n) + 3)
#define GAINS_16(n) GAINS_4(n), GAINS_4((n) + 4), GAINS_4((n) + 8), GAINS_4((n) + 12)
static const int32_t LINE_GAINS[] = {GAINS_16(1),  GAINS_16(17), GAINS_16(33),
                                     GAINS_16(49), GAINS_16(65), GAINS_16(81)};

/* Each loop takes the four lines at once. */
static void fit_lines(trc_history *history, int heading) {
    enum { LINES = TRC_HISTORY_LINES };
    int32_t move[2] = {trc_heading_x(heading) * PIXEL, trc_heading_y(heading) * PIXEL};
    int32_t residuals[2][LINES], gains[2][LINES];
#pragma GCC unroll 1 /* unrolled, these are not vectorised */
    for (int l = 0; l < LINES; l++) {
        int32_t x = residuals[0][l] = move[0] - history->slopes[0][l] - history->offsets[0][l];
        int32_t y = residuals[1][l] = move[1] - history->slopes[1][l] - history->offsets[1][l];
        int32_t error = trc_max(abs(x), abs(y)), max_span = MAX_SPANS[l];
        int32_t span = trc_min(history->spans[l] + 1, error > RESET_ERROR ? RESET_SPAN : max_span);
        history->spans[l] = span;
        history->errors[l] += (error - history->errors[l]) >> 3;
        gains[0][l] = LINE_GAINS[span - 1] & UINT16_MAX;
        gains[1][l] = LINE_GAINS[span - 1] >> 16;
    }
    for (int axis = 0; axis < 2; axis++)
#pragma GCC unroll 1
        for (int l = 0; l < LINES; l++) {
            int32_t coarse = residuals[axis][l] >> 6;
            history->offsets[axis][l] = (coarse * gains[0][l] >> 6) - residuals[axis][l];
            history->slopes[axis][l] += coarse * gains[1][l] >> 6;
        }
}

static void match_periods(trc_history *history, uint8_t heading) {
    for (int i = 0; i < TRC_HISTORY_MOVES; i++) {
        uint8_t same = history->moves[i] == heading ? UINT8_MAX : 0;
        history->period_runs[i] =
            (uint8_t)(history->period_runs[i] + (history->period_runs[i] < 200)) & same;
        history->period_scores[i] =
            (uint8_t)(history->period_scores[i] - (history->period_scores[i] >> 4) + (same & 15));
    }
    uint8_t earlier[TRC_HISTORY_MOVES];
    memcpy(earlier, history->moves, sizeof earlier);
    memcpy(history->moves + 1, earlier, sizeof earlier - 1);
    history->moves[0] = heading;
}

static void update_runs(trc_history *history, int heading) {
    unsigned turn = history->length ? (unsigned)(heading - history->heading) & 3 : 0;
    int last_turn = 2 - (int)turn;
    int ragged = turn && last_turn == history->last_turn && history->runs[0] <= 2;
    history->raggedness += (int16_t)((ragged * 16 * ONE - history->raggedness) >> 5);
    if (turn) {
        history->last_turn = (int8_t)last_turn;
        memmove(history->runs + 1, history->runs, TRC_HISTORY_RUNS - 1);
        history->runs[0] = 0;
    }
    history->runs[0] += history->runs[0] < UINT8_MAX;
    history->length += history->length < UINT8_MAX;
    history->turns = history->turns << 2 | turn;
    history->heading = (uint8_t)heading;
}

static void move(trc_history *history, int heading) {
    update_runs(history, heading);
    fit_lines(history, heading);
    match_periods(history, (uint8_t)heading);
}
/* The best score among the periods that predict this heading. */
static uint8_t best_period(const trc_history *history, const uint8_t *scores, uint8_t heading) {
    uint8_t best = 0;
    for (int i = 0; i < TRC_HISTORY_MOVES; i++) {
        uint8_t score = scores[i] & (history->moves[i] == heading ? UINT8_MAX : 0);
        best = score > best ? score : best;
    }
    return best;
}

static int16_t *period_features(const trc_history *history, int16_t *inputs) {
    for (int i = 0; i < TRC_WAYS; i++) {
        uint8_t heading = (uint8_t)trc_history_way(history, i);
        *inputs++ =
            (int16_t)(2 * trc_log_input(best_period(history, history->period_runs, heading)));
        *inputs++ = (int16_t)(2 * best_period(history, history->period_scores, heading));
    }
    return inputs;
}

static int16_t *line_features(const trc_history *history, int16_t *restrict inputs) {
    int aside = trc_history_heading(history, TRC_WAY_SAME_TURN), axis = history->heading & 1;
    int forward_sign = 1 - (history->heading & 2), aside_sign = 1 - (aside & 2);
    for (int l = 0; l < TRC_HISTORY_LINES; l++) {
        inputs[l] = (int16_t)(forward_sign * (history->offsets[axis][l] >> 7));
        inputs[TRC_HISTORY_LINES + l] = (int16_t)(aside_sign * (history->offsets[!axis][l] >> 7));
        inputs[2 * TRC_HISTORY_LINES + l] =
            (int16_t)(forward_sign * (history->slopes[axis][l] >> 8));
        inputs[3 * TRC_HISTORY_LINES + l] =
            (int16_t)(aside_sign * (history->slopes[!axis][l] >> 7));
        inputs[4 * TRC_HISTORY_LINES + l] = (int16_t)(history->errors[l] >> 7);
    }
    inputs += 5 * TRC_HISTORY_LINES;
    *inputs++ = trc_log_input((uint32_t)history->spans[TRC_HISTORY_LINES - 2]);
    *inputs++ = trc_log_input((uint32_t)history->spans[TRC_HISTORY_LINES - 1]);
    return inputs;
}

static int16_t *run_features(const trc_history *history, int16_t *inputs) {
    for (int i = 0; i < TRC_HISTORY_RUNS; i++)
        *inputs++ = (int16_t)(2 * trc_log_input(history->runs[i]));
    /* A digital line's runs differ by one at most. */
    int excess = history->runs[0] - history->runs[2];
    *inputs++ = (int16_t)(trc_clamp32(excess, -3, 3) * ONE / 2);
    *inputs++ = trc_log_input(history->length);
    *inputs++ = (int16_t)(history->raggedness >> 2);
    return inputs;
}

static void features(const trc_history *history, int16_t inputs[TRC_HISTORY_INPUTS]) {
    int16_t ways[TRC_HEADINGS + 1][2] = {{0}};
    for (int way = 0; way < TRC_HEADINGS; way++) {
        /* Straight moves are the commonest, so they are zeros, which the network skips. */
        ways[trc_history_heading(history, way)][0] =
            (int16_t)((way == TRC_WAY_BACK) * ONE + (way & 1) * ONE / 2);
        ways[trc_history_heading(history, way)][1] = (int16_t)(trc_heading_y(way) * ONE);
    }
    for (int i = 1; i <= INPUT_MOVES; i++, inputs += 2)
        memcpy(inputs, ways[history->moves[i]], sizeof *ways);
    inputs = run_features(history, line_features(history, period_features(history, inputs)));
    *inputs++ = (int16_t)(trc_heading_x(history->heading) * ONE);
    *inputs++ = (int16_t)(trc_heading_y(history->heading) * ONE);
    *inputs++ = (int16_t)((history->heading & 1) * ONE);
    *inputs = (int16_t)((1 - (trc_history_heading(history, TRC_WAY_SAME_TURN) & 2)) * ONE / 2);
}

const trc_history_kernels TRC_KERNEL(trc_history_kernels) = {move, features};
