// The features of a contour's past moves.
#include "tests/plain/contours/history.h"

#include "tests/plain/contours/corners.h"

history start_history(integer h) {
    history t = {.heading = h, .last_turn = 1, .span = {1, 1, 1, 1}};
    for (int i = 0; i < 32; i++)
        t.moves[i] = NO_MOVE;
    return t;
}

static void fit_line(history *t, int l, integer h) {
    static const integer longest[4] = {6, 12, 28, 96};
    point step = ahead((point){0, 0}, h, 65536);
    integer miss[2] = {step.x - t->slope[0][l] - t->gap[0][l],
                       step.y - t->slope[1][l] - t->gap[1][l]};
    integer worst = max(absolute(miss[0]), absolute(miss[1]));
    integer n = t->span[l] = min(t->span[l] + 1, worst > 98304 ? 4 : longest[l]);
    for (int k = 0; k < 2; k++) {
        t->gap[k][l] = shr(shr(miss[k], 6) * (4096 * (4 * n - 2) / (n * (n + 1))), 6) - miss[k];
        t->slope[k][l] += shr(shr(miss[k], 6) * (24576 / (n * (n + 1))), 6);
    }
    t->line_error[l] += shr(worst - t->line_error[l], 3);
}

void move_history(history *t, integer h) {
    integer turn = t->length == 0 ? 0 : (h - t->heading) & 3;
    t->ragged += shr((2 - turn == t->last_turn && t->run[0] <= 2 ? 4096 : 0) - t->ragged, 5);
    if (turn != 0) {
        t->last_turn = 2 - turn;
        for (int i = 4; i > 0; i--)
            t->run[i] = t->run[i - 1];
        t->run[0] = 0;
    }
    t->run[0] = min(t->run[0] + 1, 255);
    t->length = min(t->length + 1, 255);
    t->turns = (t->turns << 2 | turn) & 0xFFFFF;
    t->heading = h;

    for (int l = 0; l < 4; l++)
        fit_line(t, l, h);

    for (int i = 0; i < 32; i++) {
        t->period_runs[i] = t->moves[i] == h ? min(t->period_runs[i] + 1, 200) : 0;
        t->period_scores[i] += (t->moves[i] == h ? 15 : 0) - shr(t->period_scores[i], 4);
    }
    for (int i = 31; i > 0; i--)
        t->moves[i] = t->moves[i - 1];
    t->moves[0] = h;
}
