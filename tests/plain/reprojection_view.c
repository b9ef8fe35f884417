// Drawing projected pixels and filling the gaps (docs/format/motion.md, "Reprojection").
#include "tests/plain/reprojection_view.h"

#include <assert.h>
#include <stddef.h>

static const integer side_x[4] = {-1, 0, 1, 0}, side_y[4] = {0, -1, 0, 1};

bool nearer(const view *v, integer a, integer b) {
    return v->inverse ? a > b : a < b;
}

bool same_surface(const view *v, integer a, integer b) {
    return (absolute(a - b) - 1) * 32 <= a + v->offset;
}

pixel *pixel_at(const view *v, integer x, integer y) {
    return is_inside(v->from, x, y) ? &v->pixels[y * v->width + x] : NULL;
}

static integer limit(integer v, integer n) {
    return clamp(v, -n, n);
}

static integer along(integer before, integer after, bool blocked_before, bool blocked_after,
                     integer t) {
    after = blocked_after ? 0 : limit(after, shl(1, 17));
    before = blocked_before ? after : limit(before, shl(1, 17));
    if (blocked_after)
        after = before;
    integer a = limit(before, 3 * absolute(after) + 1);
    integer b = limit(after, 3 * absolute(before) + 1);
    return shr(t * ((a + b) * 64 + t * (b - a)), 7);
}

// The neighbour on that side must be inside the frame.
static bool has_crack(const view *v, integer x, integer y, int side) {
    if (!v->cracks)
        return false;
    integer i = (y + (side == DOWN)) * v->width + x + (side == RIGHT);
    return side == LEFT || side == RIGHT ? v->cracks->left[i] : v->cracks->up[i];
}

// What valid pixel (x, y) draws at the position (to_x, to_y), given its value there.
static pixel projected(const view *v, integer x, integer y, integer to_x, integer to_y,
                       integer value) {
    pixel p = {.kind = VALID};
    integer s = sample_at(v->from, x, y), beside[4];
    bool blocked[4];
    for (int side = 0; side < 4; side++) {
        bool shut = !is_valid(v->from, x + side_x[side], y + side_y[side]);
        bool cracked = !shut && has_crack(v, x, y, side);
        blocked[side] = shut || cracked;
        beside[side] = shut ? 0 : sample_at(v->from, x + side_x[side], y + side_y[side]);
        p.crack[side] = cracked && (side == LEFT || side == UP ? !nearer(v, beside[side], s)
                                                               : nearer(v, s, beside[side]));
    }
    value += 32;
    value +=
        along(s - beside[LEFT], beside[RIGHT] - s, blocked[LEFT], blocked[RIGHT], 32 - (to_x & 63));
    value += along(s - beside[UP], beside[DOWN] - s, blocked[UP], blocked[DOWN], 32 - (to_y & 63));
    p.sample = clamp(shr(value, 6), v->from->lowest, v->from->highest);
    return p;
}

static void splat(const view *v, pixel *target, pixel p) {
    if (target->kind == VALID && same_surface(v, p.sample, target->sample)) {
        if (nearer(v, p.sample, target->sample))
            target->sample = p.sample;
        for (int side = 0; side < 4; side++)
            target->crack[side] |= p.crack[side];
    } else if (target->kind != VALID || nearer(v, p.sample, target->sample)) {
        *target = p;
    }
}

void draw(const view *v, integer x, integer y, integer to_x, integer to_y, integer value) {
    pixel *target = pixel_at(v, shr(to_x, 6), shr(to_y, 6));
    if (!target)
        return;
    if (is_valid(v->from, x, y))
        splat(v, target, projected(v, x, y, to_x, to_y, value));
    else if (target->kind == EMPTY)
        target->kind = HOLE;
}

view start_view(prediction reference, bool inverse, integer offset) {
    const plane *from = reference.values;
    return (view){inverse,
                  offset,
                  from,
                  reference.regions,
                  from->width,
                  from->height,
                  ALLOCATE(pixel, (from->width * from->height))};
}

void project_all(const view *v, projection *project, const void *map) {
    integer pixels = v->width * v->height, first = 0;
    while (first < pixels && v->from->hole[first])
        first++;
    integer s = first < pixels ? v->from->sample[first] : 0;
    for (integer i = 0; i < pixels; i++) {
        if (!v->from->hole[i])
            s = v->from->sample[i];
        project(v, map, i % v->width, i / v->width, s);
    }
}

// Fills an empty pixel from its neighbours on side `back` and opposite, if it has both.
static void fill_single(const view *v, integer x, integer y, int back) {
    pixel *p = pixel_at(v, x, y);
    const pixel *a = pixel_at(v, x + side_x[back], y + side_y[back]);
    const pixel *b = pixel_at(v, x - side_x[back], y - side_y[back]);
    if (p->kind != EMPTY || !a || !b || a->kind == EMPTY || b->kind == EMPTY)
        return;
    if (a->kind == HOLE || (b->kind == VALID && nearer(v, a->sample, b->sample))) {
        const pixel *other = a;
        a = b;
        b = other;
    }
    *p = *a;
    p->crack[back] = p->crack[back + 2] = false;
    if (b->kind == VALID && same_surface(v, a->sample, b->sample))
        p->sample = (a->sample + b->sample + 1) / 2;
}

static integer empty_run(const view *v, integer x, integer y, integer dx, integer dy) {
    for (integer n = 0;; n++) {
        const pixel *p = pixel_at(v, x + n * dx, y + n * dy);
        if (!p || p->kind != EMPTY)
            return n;
    }
}

// Fills the n pixels after the edge (x, y) in the direction (dx, dy).
static void continue_edge(const view *v, integer x, integer y, integer dx, integer dy, integer n) {
    const pixel *e0 = pixel_at(v, x, y);
    const pixel *e4 = pixel_at(v, x - 4 * dx, y - 4 * dy),
                *e8 = pixel_at(v, x - 8 * dx, y - 8 * dy);
    bool valid = e0 && e0->kind == VALID;
    integer rise = 0;
    if (valid && e4 && e8 && e4->kind == VALID && e8->kind == VALID) {
        integer near = e0->sample - e4->sample, far = e4->sample - e8->sample;
        if (absolute(near - far) <= absolute(near + far) / 2 + 1)
            rise = near + far;
    }
    for (integer i = 1; i <= n; i++) {
        pixel *p = pixel_at(v, x + i * dx, y + i * dy);
        assert(p);
        p->kind = valid ? VALID : HOLE;
        if (valid)
            p->sample = clamp(e0->sample + rise * i / 8, v->from->lowest, v->from->highest);
    }
}

// Fills the run of n pixels from (x, y) in the direction (dx, dy).
static void fill_run(const view *v, integer x, integer y, integer dx, integer dy, integer n) {
    const pixel *p = pixel_at(v, x - dx, y - dy), *q = pixel_at(v, x + n * dx, y + n * dy);
    if (!q || (p && (p->kind == HOLE || (q->kind == VALID && nearer(v, q->sample, p->sample)))))
        continue_edge(v, x - dx, y - dy, dx, dy, n);
    else
        continue_edge(v, x + n * dx, y + n * dy, -dx, -dy, n);
}

void fill_singles(const view *v) {
    for (integer y = 0; y < v->height; y++) {
        for (integer x = 0; x < v->width; x++) {
            fill_single(v, x, y, LEFT);
            fill_single(v, x, y, UP);
        }
    }
}

void fill_runs(const view *v, bool columns, integer longest) {
    integer dx = !columns, dy = columns;
    for (integer line = 0; line < (columns ? v->width : v->height); line++) {
        for (integer at = 0, n; at < (columns ? v->height : v->width); at += n + 1) {
            integer x = columns ? line : at, y = columns ? at : line;
            n = empty_run(v, x, y, dx, dy);
            if (n > 0 && n <= longest)
                fill_run(v, x, y, dx, dy, n);
        }
    }
}

// Whether the prediction has a crack on side `back`, left or up, of pixel (x, y).
static bool keeps_crack(const view *v, integer x, integer y, int back) {
    const pixel *p = pixel_at(v, x, y), *other = pixel_at(v, x + side_x[back], y + side_y[back]);
    return other && p->kind == VALID && other->kind == VALID &&
           (p->crack[back] || other->crack[back + 2]);
}

prediction finish_view(const view *v, bool has_regions) {
    prediction result = {new_plane(v->width, v->height, v->from->lowest, v->from->highest),
                         has_regions ? new_region_map(v->width, v->height) : NULL};
    for (integer i = 0; i < v->width * v->height; i++) {
        result.values->hole[i] = v->pixels[i].kind == HOLE;
        result.values->sample[i] = v->pixels[i].sample;
        if (result.regions) {
            result.regions->left[i] = keeps_crack(v, i % v->width, i / v->width, LEFT);
            result.regions->up[i] = keeps_crack(v, i % v->width, i / v->width, UP);
        }
    }
    return result;
}
