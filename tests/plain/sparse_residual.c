// Changes to single pixels.
#include "tests/plain/sparse_residual.h"

#include "tests/plain/arithmetic.h"

typedef struct {
    integer place, slope, slope_sign, nearby, nearby_sign;
} context;

// The step to the nearest valid pixel within `reach` in the direction (dx, dy), or 0.
static integer step_to(const plane *s, integer x, integer y, integer dx, integer dy,
                       integer reach) {
    for (integer n = 1; n <= reach; n++)
        if (is_valid(s, x + n * dx, y + n * dy))
            return sample_at(s, x + n * dx, y + n * dy) - sample_at(s, x, y);
    return 0;
}

static integer change_at(const plane *before, const plane *now, integer x, integer y) {
    return is_inside(now, x, y) ? sample_at(now, x, y) - sample_at(before, x, y) : 0;
}

static context context_at(const plane *before, const plane *now, integer x, integer y,
                          integer jump) {
    integer r[4] = {step_to(before, x, y, -1, 0, 32), step_to(before, x, y, 1, 0, 32),
                    step_to(before, x, y, 0, -1, 1), step_to(before, x, y, 0, 1, 1)};
    integer gentle = 0, sum = 0;
    for (int i = 0; i < 4; i++) {
        if (r[i] != 0 && absolute(r[i]) < jump) {
            gentle++;
            sum += r[i];
        }
    }
    integer a = change_at(before, now, x - 1, y), b = change_at(before, now, x - 1, y - 1);
    integer c = change_at(before, now, x, y - 1), d = change_at(before, now, x + 1, y - 1);
    return (context){
        .place = min(r[0], r[1]) <= -jump ? 2 : max(r[0], r[1]) >= jump,
        .slope = min(2, gentle),
        .slope_sign = sign(sum),
        .nearby = min(2, (a != 0) + (b != 0) + 2 * (c != 0) + (d != 0)),
        .nearby_sign = sign(sign(a) + sign(b) + sign(c) + sign(d)),
    };
}

void apply_sparse_residual(bytes section, plane *frame) {
    const plane *before = copy_plane(frame);
    message m = start_message(section);
    integer set[3][3][3] = {0}, seen[3][3][3] = {0};
    model signs[2][3][3] = {0}, larger[2] = {0};
    integer unit = 1 + golomb(&m, 0) % 65536;
    for (integer i = 0; i < frame->width * frame->height; i++) {
        if (frame->hole[i])
            continue;
        context s = context_at(before, frame, i % frame->width, i / frame->width, 2 * unit);
        if (s.place == 0 && s.slope == 0 && s.nearby == 0)
            continue;
        integer *set_here = &set[s.place][s.slope][s.nearby];
        integer *seen_here = &seen[s.place][s.slope][s.nearby];
        integer prior = s.nearby ? 4 : s.place == 2 ? 16 : 128;
        bool changed = bit(&m, 1 + 65534 * (*set_here + 1) / (*seen_here + prior));
        *set_here += changed;
        *seen_here += 1;
        if (!changed)
            continue;
        bool negative = adaptive(&m, &signs[s.place != 0][s.slope_sign + 1][s.nearby_sign + 1], 60);
        integer size = 1;
        while (size < 16 && adaptive(&m, &larger[size > 1], 60))
            size++;
        frame->sample[i] = clamp(before->sample[i] + (negative ? -size : size) * unit,
                                 frame->lowest, frame->highest);
    }
}
