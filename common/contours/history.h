/* The history of a contour: its last moves, its straight runs, the lines that fit it and the
 * periods at which it repeats. Networks predict its next move from these features. */
#ifndef TRC_CONTOURS_HISTORY_H
#define TRC_CONTOURS_HISTORY_H

#include <stdint.h>
#include <string.h>

#include "common/dsp/cpu.h"

/* The four directions of a chain code, clockwise. A set of headings has a bit for each. */
enum { TRC_EAST, TRC_SOUTH, TRC_WEST, TRC_NORTH, TRC_HEADINGS };

static inline int trc_opposite(int heading) {
    return heading ^ 2;
}

static inline int trc_heading_x(int heading) {
    return (1 - heading) * (~heading & 1);
}

static inline int trc_heading_y(int heading) {
    return (2 - heading) * (heading & 1);
}

enum {
    TRC_HISTORY_MOVES = 32,
    TRC_HISTORY_LINES = 4,
    TRC_HISTORY_RUNS = 5,
    TRC_HISTORY_INPUTS = 64
};

typedef struct {
    /* Headings, the latest first. TRC_HEADINGS stands for moves before the start. */
    uint8_t moves[TRC_HISTORY_MOVES];
    /* Entry i says for how many moves the period has been i + 1; and the same as a decaying score,
     * which survives a mismatch. */
    uint8_t period_runs[TRC_HISTORY_MOVES], period_scores[TRC_HISTORY_MOVES];
    /* Least-squares lines through ever longer spans of moves, by axis, in 65536ths of a pixel. */
    int32_t offsets[2][TRC_HISTORY_LINES]; /* the line's position minus the contour's */
    int32_t slopes[2][TRC_HISTORY_LINES];
    int32_t errors[TRC_HISTORY_LINES], spans[TRC_HISTORY_LINES];
    uint32_t turns; /* two bits a move, the latest lowest: 0 straight, 1 right, 3 left */
    uint8_t runs[TRC_HISTORY_RUNS]; /* lengths of straight runs, the current one first */
    uint8_t heading;
    int8_t last_turn; /* 1 right, -1 left */
    uint8_t length;
    int16_t raggedness; /* the recent rate of two quick turns to the same side */
} trc_history;

/* A way is a heading relative to the last move and the last turn. Networks work in ways, so that
 * they learn each shape once for all its rotations and reflections. */
enum { TRC_WAY_STRAIGHT, TRC_WAY_SAME_TURN, TRC_WAY_BACK, TRC_WAY_OTHER_TURN };
enum { TRC_WAYS = 3 }; /* that a contour can continue in */

static inline int trc_history_heading(const trc_history *history, int way) {
    return (history->heading + history->last_turn * way) & 3;
}

/* The heading of each of the TRC_WAYS, in order. */
static inline int trc_history_way(const trc_history *history, int index) {
    return trc_history_heading(history, index + (index == TRC_WAY_BACK));
}

static inline void trc_history_start(trc_history *history, int heading) {
    *history = (trc_history){.heading = (uint8_t)heading, .last_turn = 1, .spans = {1, 1, 1, 1}};
    memset(history->moves, TRC_HEADINGS, sizeof history->moves);
}

typedef struct {
    void (*move)(trc_history *history, int heading);
    void (*features)(const trc_history *history, int16_t inputs[TRC_HISTORY_INPUTS]);
} trc_history_kernels;
TRC_DECLARE_KERNELS(trc_history_kernels)

/* About 32 log2(1 + count), which brings a count into the range of a network's inputs. */
static inline int16_t trc_log_input(uint32_t count) {
    int octave = 31 - __builtin_clz(++count);
    return (int16_t)(32 * (octave - 1) + (int)((uint64_t)count << 5 >> octave));
}

#endif
