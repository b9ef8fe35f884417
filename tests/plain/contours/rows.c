// Masks by rows.
#include "tests/plain/contours/modes.h"

#include "tests/plain/network.h"

typedef struct {
    integer level, uses;
} state;

typedef struct {
    message *m;
    plane *mask;
    const plane *predicted;
    model interrupted[2][17], ends[2], octaves[2][2][17];
    model pixels[1 << 11];
    state tables[4][1 << 14];
    integer weights[16][5], stretch[4096];
} row_reader;

// M(x, y) or P(x, y).
static integer at(const plane *p, integer x, integer y) {
    return p && is_inside(p, x, y) && p->hole[y * p->width + x];
}

// M[a..b, y] or P[a..b, y].
static integer strip(const plane *p, integer a, integer b, integer y) {
    integer v = 0;
    for (integer x = b; x >= a; x--)
        v = v << 1 | at(p, x, y);
    return v;
}

static bool is_near_edge(const row_reader *r, integer x, integer y) {
    integer five = strip(r->mask, x - 2, x + 2, y - 1), three = strip(r->mask, x - 1, x + 1, y - 1);
    return (five != 0 && five != 31) || three != strip(r->mask, x - 1, x + 1, y - 2) ||
           (r->predicted && three != strip(r->predicted, x - 1, x + 1, y));
}

static integer read_run(row_reader *r, integer v, integer span) {
    if (!adaptive(r->m, &r->interrupted[v][bitlength(span) - 1], 60))
        return span;
    bool from_end = span > 1 && adaptive(r->m, &r->ends[v], 60);
    integer max_distance = (span + 1 - from_end) / 2, o = 0;
    while (shl(2, o) <= max_distance && adaptive(r->m, &r->octaves[v][from_end][o], 60))
        o++;
    integer d =
        min(shl(1, o) + bits(r->m, min(o, bitlength(max_distance - shl(1, o)))), max_distance);
    return from_end ? span - d : d - 1;
}

static bool read_adaptive_pixel(row_reader *r, integer x, integer y) {
    integer c = strip(r->mask, x - 2, x - 1, y) | strip(r->mask, x - 2, x + 2, y - 1) << 2 |
                strip(r->mask, x - 1, x + 1, y - 2) << 7 | at(r->predicted, x, y) << 10;
    return adaptive(r->m, &r->pixels[c], 60);
}

static void start_mixing(row_reader *r) {
    for (int t = 0; t < 4; t++)
        for (int i = 0; i < 1 << 14; i++)
            r->tables[t][i].level = 2048;
    for (int set = 0; set < 16; set++)
        for (int i = 0; i < 4; i++)
            r->weights[set][i] = 21845;
    integer v = -2048;
    for (integer level = 0; level < 4096; level++) {
        while (logistic(v) < 16 * level + 7)
            v++;
        r->stretch[level] = v;
    }
}

static bool read_mixed_pixel(row_reader *r, integer x, integer y) {
    static const integer rate[16] = {64, 51, 43, 37, 32, 28, 24, 21, 18, 15, 13, 11, 9, 7, 6, 5};
    const plane *m = r->mask, *p = r->predicted;
    integer all = ones(strip(m, x - 11, x - 1, y)), narrow = ones(strip(m, x - 7, x - 1, y)) / 2;
    for (integer j = 1; j <= 5; j++) {
        all += ones(strip(m, x - 5, x + 5, y - j));
        narrow = 4 * narrow + ones(strip(m, x - 3, x + 3, y - j)) / 2;
    }
    integer four = at(m, x - 1, y) | strip(m, x - 1, x + 1, y - 1) << 1;
    integer foretold = at(p, x, y - 1) | strip(p, x - 1, x + 1, y) << 1 |
                       strip(p, x - 1, x + 1, min(y + 1, m->height - 1)) << 4;
    state *states[4] = {
        &r->tables[0][strip(m, x - 4, x - 1, y) | strip(m, x - 2, x + 2, y - 1) << 4 |
                      strip(m, x - 1, x + 1, y - 2) << 9 | (all / 17) << 12],
        &r->tables[1][strip(m, x - 12, x - 1, y) | at(m, x, y - 1) << 12],
        &r->tables[2][hash(four | (all / 5) << 4 | foretold << 8, 14)],
        &r->tables[3][hash(narrow << 1 | at(m, x - 1, y), 14)],
    };

    integer in[5], *w = r->weights[four], sum = 0;
    for (int i = 0; i < 5; i++) {
        in[i] = i < 4 ? r->stretch[states[i]->level] : 256;
        sum += in[i] * shr(w[i], 4);
    }
    integer probability = logistic(shr(sum, 12));
    bool b = bit(r->m, probability);

    integer error = (65536 * b - probability) / 2;
    for (int i = 0; i < 5; i++)
        w[i] = clamp(w[i] + shr(error * in[i] + 16384, 15), -131072, 131072);
    for (int i = 0; i < 4; i++) {
        state *c = states[i];
        c->level += shr((4095 * b - c->level) * rate[c->uses] + 128, 8);
        c->uses = min(c->uses + 1, 15);
    }
    return b;
}

static void read_row(row_reader *r, integer y, bool mixed) {
    integer width = r->mask->width, min_run = mixed ? 8 : 2;
    bool *row = r->mask->hole + y * width;
    for (integer x = 0; x < width;) {
        integer v = at(r->mask, x, y - 1);
        if (is_near_edge(r, x, y) || ones(strip(r->mask, x - min_run, x - 1, y)) != v * min_run) {
            row[x] = mixed ? read_mixed_pixel(r, x, y) : read_adaptive_pixel(r, x, y);
            x++;
            continue;
        }
        integer span = 1;
        while (x + span < width && !is_near_edge(r, x + span, y))
            span++;
        integer n = read_run(r, v, span);
        for (integer i = 0; i < n; i++)
            row[x++] = v;
        if (n < span)
            row[x++] = !v;
    }
}

void read_mask_by_rows(message *m, plane *frame, const plane *predicted, bool mixed) {
    row_reader *r = ALLOCATE(row_reader, 1);
    r->m = m;
    r->mask = frame;
    r->predicted = predicted;
    start_mixing(r);
    for (integer y = 0; y < frame->height; y++)
        read_row(r, y, mixed);
}
