// The scan of a joint part (docs/format/joint.md).
#include "tests/plain/exact/tokens.h"

enum { STRIPE = 64, MARGIN = 2 * STRIPE + 4 };

// All zeros is a pixel that was not visited.
typedef struct {
    bool valid;
    integer rank, error, mean;
} pixel;

typedef struct {
    integer fill, centre, near_mean, spread, vote, context;
} estimate;

typedef struct {
    plane *frame;
    token_reader *reader;
    pixel *pixels; // with a margin on each side, and two rows above
} scan;

static pixel *at(const scan *s, integer x, integer y) {
    return &s->pixels[(y + 2) * (s->frame->width + 2 * (integer)MARGIN) + MARGIN + x];
}

static integer side(integer v, integer centre) {
    return lim(s16(v - centre), 1);
}

static integer surface_context(const estimate *e, integer equal) {
    integer spread = e->spread, vote = absolute(e->vote);
    if (spread < 64)
        return 16 + equal + 4 * (min(vote, 2) + (vote > 3)) +
               16 * (integer)((spread > 2) + (spread > 15) + (spread > 35));
    return 80 + 5 * (equal > 0) + (spread >= 128) + (spread >= 512) + (spread >= 2048) +
           (spread >= 8192);
}

static estimate estimate_at(const scan *s, integer x, integer y) {
    pixel w = *at(s, x - 1, y), n = *at(s, x, y - 1);
    pixel ne = *at(s, x + 1, y - 1), nw = *at(s, x - 1, y - 1);
    integer ww = at(s, x - 2, y)->rank, nn = at(s, x, y - 2)->rank, nne = at(s, x + 1, y - 2)->rank;
    integer slope_x = minmod(s16(w.rank - ww), s16(n.rank - nw.rank), s16(ne.rank - n.rank));
    integer slope_y = minmod(s16(n.rank - nn), s16(w.rank - nw.rank), s16(ne.rank - nne));
    estimate e = {.fill = w.valid ? w.rank : n.valid ? n.rank : ne.valid ? ne.rank : w.rank};
    integer rise = median(slope_x, s16(n.rank + slope_y - w.rank), s16(n.rank - nw.rank));
    integer c = e.centre = w.valid && n.valid ? s16(w.rank + rise) : e.fill;
    e.near_mean = shr(w.mean + ne.mean, 1);
    e.spread = 8 * (w.error + n.error) + e.near_mean;
    e.vote = 2 * (side(w.rank + slope_x, c) + side(n.rank + slope_y, c) +
                  side(ne.rank - slope_x + slope_y, c)) +
             side(nw.rank + slope_x + slope_y, c) + side(nn + 2 * slope_y, c);
    integer holes = !w.valid + 2 * !n.valid + 4 * !ne.valid + 8 * !nw.valid;
    if (x >= 0 && x < s->frame->width)
        e.context =
            holes > 0 ? holes : surface_context(&e, (w.rank == c) + (n.rank == c) + (ne.rank == c));
    return e;
}

static integer next_byte(token_reader *reader) {
    if (reader->rest.size == 0)
        return 0;
    reader->rest.size--;
    return *reader->rest.data++;
}

static pixel finish(token_reader *reader, const estimate *e, integer token) {
    if (token == 1)
        token = min(next_byte(reader), 41);
    if (token < 2)
        return (pixel){false, e->fill, shr(e->near_mean, 6), e->near_mean};
    integer d = unfold(folded_value(reader, token - 2));
    integer rank = s16(e->vote < 0 ? e->centre - d : e->centre + d);
    integer error = min(absolute(s16(rank - e->centre)), min(shr(e->spread, 5) + 2, 255));
    return (pixel){true, rank, error, e->near_mean + shr(64 * error - e->near_mean, 2)};
}

static void decode_step(const scan *s, integer top_row, integer rows, integer t) {
    estimate estimates[STRIPE] = {0};
    integer tokens[STRIPE];
    for (integer i = 0; i < rows; i++)
        estimates[i] = estimate_at(s, t - 1 - 2 * i, top_row + i);
    for (int i = 0; i < STRIPE; i++) {
        tokens[i] = take_token(s->reader, i, estimates[i].context);
        integer *state = &s->reader->state[i];
        if (*state < 32768) {
            integer low = next_byte(s->reader);
            *state = *state << 16 | next_byte(s->reader) << 8 | low;
        }
    }
    for (integer i = 0; i < rows; i++)
        *at(s, t - 1 - 2 * i, top_row + i) = finish(s->reader, &estimates[i], tokens[i]);
}

void decode_joint_plane(plane *frame, const level_table *levels, message *m, bytes body) {
    scan s = {frame, new_token_reader(m, body, (alphabet){90, 42, 1024}, STRIPE),
              ALLOCATE(pixel, (frame->width + 2 * (integer)MARGIN) * (frame->height + 2))};
    for (int i = 0; i < STRIPE; i++)
        s.reader->state[i] = (32768 + s.reader->state[i]) & INT32_MAX;
    for (integer top_row = 0; top_row < frame->height; top_row += STRIPE) {
        integer rows = min(frame->height - top_row, STRIPE);
        bool skipped = false;
        for (integer t = 0; t < frame->width + 2 * rows; t++) {
            if (t % 32 == 0)
                skipped = raw_bits(s.reader, 1);
            if (!skipped)
                decode_step(&s, top_row, rows, t);
        }
    }
    for (integer i = 0; i < frame->width * frame->height; i++) {
        const pixel *p = at(&s, i % frame->width, i / frame->width);
        frame->hole[i] = !p->valid;
        frame->sample[i] = p->valid ? level_of(levels, min(u16(p->rank), levels->top)) : 0;
    }
}
