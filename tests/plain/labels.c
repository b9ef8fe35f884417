// Regions that are constant, slope evenly or copy the prediction.
#include "tests/plain/labels.h"

#include "tests/plain/arithmetic.h"
#include "tests/plain/exact/parts.h"
#include "tests/plain/network.h"

enum { COPY = 256, MAX_RAMPS = 767, LABELS = COPY + 1 + MAX_RAMPS, NONE = -1 };
enum { INSIDE, CLOSING, BELOW, AFTER, FORK };
enum { STRETCH = 15, ALIGNED, COPIES, LEVEL, SLOPED, KNOWN, RAMP, DIGITS, ZEROS, KINDS };

typedef struct {
    integer run, last, move;
} track;

typedef struct {
    message m;
    const plane *prediction;
    integer base, step, count, width, y, behind;
    integer *L, *A;
    track *T, *TA;
    integer ramps, start, other;
    integer uses[LABELS], seen[LABELS], origin[LABELS], gx[LABELS], gy[LABELS];
    integer weight[KINDS][5][64], variance[KINDS][5][64];
} state;

static bool bin(state *s, integer kind, integer prior, const integer c[4]) {
    integer sum = 0;
    for (int i = 0; i < 5; i++)
        sum += s->weight[kind][i][i ? c[i - 1] : 0];
    integer p = logistic(64 * prior + shr(sum, 8));
    bool b = bit(&s->m, p);
    for (int i = 0; i < 5; i++) {
        integer *weight = &s->weight[kind][i][i ? c[i - 1] : 0];
        integer *variance = &s->variance[kind][i][i ? c[i - 1] : 0];
        *variance = min(*variance + shr(p * (65536 - p), 16), shl(1, 22));
        integer rate = shl(1, 18) / (shr(*variance, 14) + 12);
        *weight = clamp(*weight + (shl(b, 16) - p) * rate / 65536, -shl(1, 19), shl(1, 19));
    }
    return b;
}

static integer size(integer v, integer most) {
    return v == 0 ? 0 : min(1 + bitlength(absolute(v) - 1), most);
}

static integer align(integer v) {
    integer n = 4;
    while (v % shl(1, n) != 0)
        n--;
    return n;
}

static integer ahead_of(const state *s, integer x) {
    integer ahead = x + 1;
    while (ahead < s->width && s->A[ahead] == s->A[x])
        ahead++;
    return ahead;
}

static integer label_above(const state *s, integer x) {
    return x < s->width ? s->A[x] : NONE;
}

static integer stretch(state *s, integer x, integer end) {
    integer n = size(end - x, 12), ay = align(s->y), k = 0;
    if (!bin(s, STRETCH, s->y > 0 ? n + 3 * ay - 30 : 0,
             (integer[4]){ay, n, end == s->width, s->A[x] == COPY}))
        return end;
    while (k < 4 && shr(end - 1, k + 1) != shr(x - 1, k + 1) &&
           bin(s, ALIGNED, 4, (integer[4]){k, ay, n}))
        k++;
    integer first = shr(x - 1, k) + 1, last = shr(end - 1, k), stride = 1;
    if (k < 4 && (first | 1) <= last) {
        first |= 1;
        stride = 2;
    }
    return shl(first + stride * uniform(&s->m, (last - first) / stride), k);
}

static integer distance(integer v, integer to) {
    return to == NONE ? 9 : size(v - to, 8);
}

static integer level(const state *s, integer label, integer x) {
    if (label < COPY)
        return label;
    if (label > COPY)
        return clamp(shr(s->origin[label] + s->gx[label] * x + s->gy[label] * s->y, 12), 0,
                     s->count - 1);
    if (!s->prediction || !is_valid(s->prediction, x, s->y))
        return NONE;
    return clamp((sample_at(s->prediction, x, s->y) - s->base + s->step / 2) / s->step, 0,
                 s->count - 1);
}

static bool is_candidate(integer label, const integer c[3]) {
    return label == c[0] || label == c[1] || label == c[2];
}

static integer new_level(state *s, integer x, const integer c[3], bool sloped) {
    for (integer away = 0; absolute(away) < s->count; away = away > 0 ? -away : 1 - away) {
        integer v = s->start + away;
        if (v < 0 || v >= s->count || (!sloped && is_candidate(v, c)))
            continue;
        integer n = sloped ? 0 : s->uses[v], age = n > 0 ? size(s->y - s->seen[v], 8) : 9 + sloped;
        bool same_side = (v > s->start) == (s->other != NONE && s->other > s->start);
        if (bin(s, LEVEL, n > 0 ? -10 : -14,
                (integer[4]){size(away, 8), 4 * age + size(n, 3),
                             2 * distance(v, s->other) + same_side,
                             distance(v, level(s, COPY, x))}))
            return v;
    }
    return s->start;
}

static integer slope(state *s, integer c) {
    integer digits = 0;
    while (digits < 14 && bin(s, DIGITS, digits > 0 ? 18 - 2 * digits : 2,
                              (integer[4]){digits, digits > 0 ? 0 : c}))
        digits++;
    if (digits == 0)
        return 0;
    integer zeros = digits - 1;
    while (zeros > 0 && bin(s, ZEROS, 0, (integer[4]){digits - zeros}))
        zeros--;
    integer n = shl(1, digits - 1) | shl(1, zeros) |
                shl(bits(&s->m, max(digits - zeros - 2, 0)), zeros + 1);
    return bits(&s->m, 1) ? -n : n;
}

static integer new_ramp(state *s, integer x, const integer c[3]) {
    integer r = COPY + ++s->ramps;
    s->gx[r] = slope(s, 1);
    s->gy[r] = slope(s, s->gx[r] == 0 ? 2 : 3);
    integer v = new_level(s, x, c, true);
    if (v == 0 || v == s->count - 1) {
        integer n = golomb(&s->m, 0);
        v += n % 2 ? (n + 1) / 2 : -n / 2;
    }
    s->origin[r] = (4 * v + bits(&s->m, 2) - shr(s->gx[r] * x + s->gy[r] * s->y, 10)) * 1024;
    return r;
}

static integer new_label(state *s, integer x, const integer c[3]) {
    if (s->prediction && !is_candidate(COPY, c) && bin(s, COPIES, -4, (integer[4]){0}))
        return COPY;
    s->start = level(s, c[0], x) == NONE ? 0 : level(s, c[0], x);
    s->other = level(s, c[1] != NONE ? c[1] : c[2], x);
    if (!bin(s, SLOPED, -6, (integer[4]){c[0] > COPY}))
        return new_level(s, x, c, false);
    if (s->ramps > 0 && bin(s, KNOWN, -2, (integer[4]){0})) {
        for (integer r = COPY + s->ramps; r > COPY; r--) {
            integer age = size(s->y - s->seen[r], 8);
            if (!is_candidate(r, c) &&
                bin(s, RAMP, -4 - age, (integer[4]){age, distance(level(s, r, x), s->start)}))
                return r;
        }
    }
    return s->ramps == MAX_RAMPS ? 0 : new_ramp(s, x, c);
}

static integer pixel(state *s, integer x, bool differs) {
    static const integer PRIORS[5][3] = {
        {-22, 0, 6}, {-10, 0, 0}, {-14, 4, 0}, {-10, 8, -2}, {-2, 4, 0}};
    integer N = s->A[x], W = x > 0 ? s->L[x - 1] : N, C = x > 0 ? s->A[x - 1] : N;
    integer ahead = ahead_of(s, x), beyond = label_above(s, ahead);
    integer is = W == N && N == C ? INSIDE
                 : W == N         ? CLOSING
                 : W == C         ? BELOW
                 : N == C         ? AFTER
                                  : FORK;
    integer candidates[3] = {is == AFTER ? W : N,
                             is == AFTER ? N
                             : W == N    ? NONE
                                         : W,
                             beyond == W ? NONE : beyond};
    track t = s->TA[is == INSIDE ? ahead : is == AFTER ? s->behind : x];
    integer length = is == INSIDE ? ahead - x : is == BELOW ? 0 : x - s->behind;
    integer aligned = (is == INSIDE || is == AFTER ? align(x) : 0) +
                      (is == INSIDE || is == BELOW ? align(s->y) : 0);
    integer far = beyond == NONE ? 0 : size(ahead - x, 5);
    integer c[4] = {5 * align(x) + align(s->y),
                    9 * (size(t.run, 5) - (t.run > 0)) + 3 * (1 + sign(t.run - t.last)) + 1 +
                        sign(t.move),
                    4 * size(length, 7) + (t.move == 0 ? 0 : 2 + sign(length - absolute(t.move))),
                    3 * (2 * far + (beyond == W)) + (W == COPY   ? 1
                                                     : N == COPY ? 2
                                                                 : 0)};
    if (!differs && !bin(s, 3 * is, PRIORS[is][0] + 2 * aligned, c))
        return candidates[0];
    for (int i = 1; i <= 2; i++)
        if (candidates[i] != NONE &&
            bin(s, 3 * is + i, PRIORS[is][i] - (is == INSIDE ? 2 * far : 0), c))
            return candidates[i];
    return new_label(s, x, candidates);
}

static track track_at(const state *s, integer x) {
    integer ahead = ahead_of(s, x), label = s->L[x];
    integer from = s->A[x] != s->A[x - 1]           ? x
                   : s->A[x] == label               ? s->behind
                   : label_above(s, ahead) == label ? ahead
                                                    : s->width;
    track t = s->TA[from];
    if (from == x)
        return (track){min(t.run + 1, 255), t.last, t.move};
    return t.run > 0 ? (track){1, t.run, clamp(x - from, -64, 64)} : (track){1, 0, 0};
}

static void row(state *s) {
    integer *L = s->L, *A = s->A;
    for (integer x = 0; x < s->width; x++) {
        bool agrees = x == 0 || L[x - 1] == A[x - 1], differs = false;
        integer ahead = ahead_of(s, x), end = ahead < s->width ? ahead - 4 : s->width;
        if (agrees && 0 < x && x < end && A[x] == A[x - 1]) {
            integer change = stretch(s, x, end);
            for (; x < change; x++)
                L[x] = A[x];
            differs = change < end;
            if (x == s->width)
                return;
        }
        if (agrees)
            s->behind = x;
        L[x] = pixel(s, x, differs);
        if (x > 0 && L[x] != L[x - 1])
            s->T[x] = track_at(s, x);
        if (x == 0 || L[x] != L[x - 1]) {
            s->uses[L[x]] += L[x] != A[x];
            s->seen[L[x]] = s->y;
        }
    }
}

void decode_labels(bytes section, plane *frame, const plane *prediction) {
    state *s = ALLOCATE(state, 1);
    s->m = start_message(section);
    s->prediction = prediction;
    s->width = frame->width;
    s->base = golomb(&s->m, 5);
    s->step = 1 + golomb(&s->m, 0);
    s->count = 1 + bits(&s->m, 8);
    s->L = ALLOCATE(integer, s->width);
    s->T = ALLOCATE(track, s->width + 1);
    for (integer x = 0; x < s->width; x++)
        s->L[x] = prediction ? COPY : 0;
    for (s->y = 0; s->y < frame->height; s->y++) {
        s->A = s->L;
        s->TA = s->T;
        s->L = ALLOCATE(integer, s->width);
        s->T = ALLOCATE(track, s->width + 1);
        row(s);
        for (integer x = 0, i = s->y * s->width; x < s->width; x++, i++) {
            integer v = prediction && s->L[x] == COPY ? prediction->sample[i]
                                                      : s->base + level(s, s->L[x], x) * s->step;
            frame->sample[i] = frame->hole[i] ? 0 : clamp(v, frame->lowest, frame->highest);
        }
    }
}
