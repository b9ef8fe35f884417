// The order of the steps, and the values that pixels keep.
#include "tests/plain/exact/wavefront.h"

// No tap reaches more than ROWS_ABOVE up, and no step visits a pixel beyond the MARGIN.
enum { ROWS_ABOVE = 4, ROWS = LANES + ROWS_ABOVE, MARGIN = 64 };

const displacement tap_places[TAPS] = {
    {-1, 0},  {0, -1},  {1, -1},  {-1, -1}, {-2, 0}, {0, -2},  {2, -1},  {-2, -1}, {1, -2},
    {-1, -2}, {2, -2},  {-2, -2}, {-3, 0},  {0, -3}, {3, -1},  {-3, -1}, {1, -3},  {-1, -3},
    {3, -2},  {-3, -2}, {2, -3},  {-2, -3}, {-4, 0}, {0, -4},  {4, -2},  {-4, -1}, {1, -4},
    {-1, -4}, {3, -3},  {-3, -3}, {-4, -2}, {2, -4}, {-2, -4}, {-5, 0},  {5, -2},  {-5, -1},
    {4, -3},  {-4, -3}, {3, -4},  {-3, -4}, {-6, 0}, {6, -2},  {-6, -1}, {-8, 0}};

static integer last_step(const wavefront *front) {
    return front->part->frame->width + 63;
}

static integer row_length(const wavefront *front) {
    return front->part->frame->width + 2 * MARGIN;
}

static kept *place_of(const wavefront *front, integer x, integer y) {
    return &front->rows[y % ROWS * row_length(front) + MARGIN + x];
}

static kept kept_at(const wavefront *front, integer x, integer y) {
    integer t = x + 4 * (y % LANES);
    bool visited = y >= 0 && t >= FIRST_STEP && t <= last_step(front);
    return visited ? *place_of(front, x, y) : (kept){.age = 63};
}

wavefront *new_wavefront(exact_part *part) {
    wavefront *front = ALLOCATE(wavefront, 1);
    front->part = part;
    front->t = FIRST_STEP - 1;
    front->rows = ALLOCATE(kept, (ROWS * row_length(front)));
    return front;
}

bool next_step(wavefront *front) {
    if (++front->t > last_step(front)) {
        front->t = FIRST_STEP;
        front->top_row += LANES;
    }
    if (front->top_row >= front->part->frame->height)
        return false;
    for (integer i = 0; i < LANES; i++) {
        lane *l = &front->lanes[i];
        l->x = front->t - 4 * i;
        l->y = front->top_row + i;
        l->valid = is_valid(front->part->frame, l->x, l->y);
        for (int k = 0; k < TAPS; k++)
            l->at[k] = kept_at(front, l->x + tap_places[k].dx, l->y + tap_places[k].dy);
    }
    return true;
}

void keep_lane(wavefront *front, const lane *l, kept values) {
    *place_of(front, l->x, l->y) = values;
    if (l->valid)
        front->part->ranks[l->y * front->part->frame->width + l->x] = values.rank;
}

static kept finish_hole(const lane *l) {
    kept own = {.error = min((l->spread + 32) >> 6, shl(1, 22)),
                .mean_error = l->near_error,
                .score = l->near_score};
    integer nearest = INT64_MAX;
    for (int k = W; k <= NE; k++) {
        if (l->at[k].age + k + 1 < nearest) {
            nearest = l->at[k].age + k + 1;
            own.rank = l->at[k].rank;
        }
    }
    own.age = min(nearest, 63);
    return own;
}

static kept finish_valid(const lane *l) {
    integer error = lim(s32(l->rank - l->centre), min((l->spread >> 5) + 1, shl(1, 22)));
    integer a = min(absolute(s32(l->rank - l->initial)), INT32_MAX);
    integer f = min(absolute(s32(l->rank - l->fitted)), INT32_MAX);
    integer merit = 4096 * ((f == 0) - (a == 0)) + 2048 * sign(a - f);
    return (kept){.rank = l->rank,
                  .error = error,
                  .mean_error = l->near_error + shr(64 * absolute(error) - l->near_error, 2),
                  .score = l->near_score + shr(merit - l->near_score, 6)};
}

void finish_step(wavefront *front) {
    for (const lane *l = front->lanes; l < front->lanes + LANES; l++)
        keep_lane(front, l, l->valid ? finish_valid(l) : finish_hole(l));
}
