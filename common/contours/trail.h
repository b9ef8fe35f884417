/* What a contour's past says of its next move: its last moves, its runs, the lines that fit it and
 * the periods at which it repeats. */
#ifndef TRC_TRAIL_H
#define TRC_TRAIL_H

#include <stdint.h>

#include "common/dsp/cpu.h"

/* Headings turn clockwise. */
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

enum { TRC_TRAIL_MOVES = 32, TRC_TRAIL_LINES = 4, TRC_TRAIL_RUNS = 5, TRC_TRAIL_INPUTS = 64 };

typedef struct {
    uint8_t moves[TRC_TRAIL_MOVES]; /* headings, the latest first; TRC_HEADINGS before the start */
    uint8_t repeats[TRC_TRAIL_MOVES]; /* [i]: for how long moves have had period i + 1 */
    uint8_t echoes[TRC_TRAIL_MOVES];  /* the same as a decaying score, which survives a miss */
    /* Least-squares lines through more and more of the past, by axis, in 65536ths of a pixel. */
    int32_t offsets[2][TRC_TRAIL_LINES]; /* the line's point less the contour's */
    int32_t slopes[2][TRC_TRAIL_LINES];
    int32_t misfits[TRC_TRAIL_LINES], spans[TRC_TRAIL_LINES];
    uint32_t turns;               /* two bits a move, the latest lowest: 0 on, 1 right, 3 left */
    uint8_t runs[TRC_TRAIL_RUNS]; /* lengths of straight runs, the present one first */
    uint8_t heading;
    int8_t hand; /* the last turn: 1 right, -1 left */
    uint8_t length;
    int16_t raggedness; /* how often it has lately turned twice the same way */
} trc_trail;

/* Networks see a contour turned to head forward and mirrored to have last turned one way. Its ways
 * on are then the same three, wherever it heads. */
enum { TRC_WAY_ON, TRC_WAY_AGAIN, TRC_WAY_BACK, TRC_WAY_OTHER };

static inline int trc_trail_heading(const trc_trail *trail, int way) {
    return (trail->heading + trail->hand * way) & 3;
}

enum { TRC_WAYS = 3 };

/* The heading of each way but back, in order. */
static inline int trc_trail_way(const trc_trail *trail, int index) {
    return trc_trail_heading(trail, index + (index == TRC_WAY_BACK));
}

void trc_trail_start(trc_trail *trail, int heading);
void trc_trail_move(trc_trail *trail, int heading, trc_simd simd);

/* Writes TRC_TRAIL_INPUTS inputs of a network. */
void trc_trail_describe(const trc_trail *trail, int16_t *inputs, trc_simd simd);

/* About 32 log2(1 + count), for inputs. */
static inline int16_t trc_log_input(uint32_t count) {
    int octave = 31 - __builtin_clz(++count);
    return (int16_t)(32 * (octave - 1) + (int)((uint64_t)count << 5 >> octave));
}

#endif
