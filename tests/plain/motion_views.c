// The prediction from another view (docs/format/motion.md, "Between views").
#include "tests/plain/arithmetic.h"
#include "tests/plain/reprojection_view.h"

typedef struct {
    bool linear, world;
    integer offset, depth_bits, c[3][4], tilt_u, tilt_v, bend, gain, bias;
} view_map;

static integer number(message *m, integer precision) {
    if (!bits(m, 1))
        return 0;
    integer n = bits(m, 5);
    integer size = min(shl(shl(1, n) + bits(m, n), precision), shl(1, 30));
    return bits(m, 1) ? -size : size;
}

static view_map read_map(message *m) {
    view_map map = {0};
    bool general = bits(m, 1);
    map.linear = bits(m, 1);
    map.offset = number(m, 0);
    map.depth_bits = bits(m, 5);
    integer precision = bits(m, 5);
    if (general) {
        for (int i = 0; i < 12; i++)
            map.c[i / 4][i % 4] = number(m, precision);
        map.world = bits(m, 1);
    } else {
        map.c[0][2] = number(m, precision);
        map.c[0][3] = number(m, precision);
    }
    if (map.world) {
        map.tilt_u = number(m, precision);
        map.tilt_v = number(m, precision);
        map.bend = number(m, precision);
    }
    if (bits(m, 1)) {
        precision = bits(m, 5);
        map.gain = number(m, precision);
        map.bias = number(m, precision);
    }
    return map;
}

static void project(const view *to, const void *any_map, integer x, integer y, integer s) {
    const view_map *map = any_map;
    integer one = shl(1, 28), n = bitlength(max(to->width, to->height));
    integer u = shl(2 * x + 1 - to->width, 27 - n), v = shl(2 * y + 1 - to->height, 27 - n);
    integer depth = max(s + map->offset, map->linear);
    integer q = map->linear ? shl(one, map->depth_bits) / depth : shr(depth * one, map->depth_bits);
    q = min(q, 16 * one);
    if (map->world) {
        integer ray = clamp(one + shr(map->tilt_u * u + map->tilt_v * v, 24), 0, 4 * one);
        q = min(q * ray / max(one + shr(map->bend * q, 24), one / 4), 16 * one);
    }
    integer m[3] = {u, v, one};
    for (int k = 0; k < 3; k++)
        m[k] +=
            shr(map->c[k][0] * u + map->c[k][1] * v + map->c[k][2] * one + map->c[k][3] * q, 24);
    if (m[2] < one / 4 || max(m[2], max(absolute(m[0]), absolute(m[1]))) > 4 * one)
        return;
    integer inverse_z = one * one / m[2];
    integer ratio = map->world ? one : map->linear ? m[2] : inverse_z, limit = shl(1, 27);
    integer value = clamp(shl(s, 6) + shr(depth * (ratio - one), 22), -limit, limit);
    value += shr(value * map->gain, 24) + shr(shl(map->bias, bitlength(to->from->highest)), 18);
    draw(to, x, y, 32 * to->width + shr(m[0] * inverse_z, 50 - n),
         32 * to->height + shr(m[1] * inverse_z, 50 - n), clamp(value, -limit, limit));
}

// a lies on p's side `back`, and b opposite.
static bool is_pinhole(const view *v, const pixel *a, const pixel *p, const pixel *b, int back) {
    return a->kind == VALID && p->kind == VALID && b->kind == VALID && !a->crack[back + 2] &&
           !b->crack[back] && same_surface(v, a->sample, b->sample) &&
           nearer(v, a->sample, p->sample) && !same_surface(v, a->sample, p->sample);
}

static void empty_pinholes(const view *v) {
    for (integer y = 1; y < v->height - 1; y++) {
        for (integer x = 1; x < v->width - 1; x++) {
            pixel *p = pixel_at(v, x, y);
            if (is_pinhole(v, pixel_at(v, x - 1, y), p, pixel_at(v, x + 1, y), LEFT) ||
                is_pinhole(v, pixel_at(v, x, y - 1), p, pixel_at(v, x, y + 1), UP))
                *p = (pixel){.kind = EMPTY};
        }
    }
}

// Between pixel number i and the one to its left or above.
static bool is_step(const view *v, const bool *unseen, integer before, integer i) {
    const pixel *a = &v->pixels[before], *p = &v->pixels[i];
    return a->kind == VALID && p->kind == VALID && !same_surface(v, a->sample, p->sample) &&
           !unseen[nearer(v, p->sample, a->sample) ? i : before];
}

prediction decode_view_motion(bytes section, prediction reference) {
    message m = start_message(section);
    view_map map = read_map(&m);
    view v = start_view(reference, !map.linear, map.offset);
    integer count = v.width * v.height;
    project_all(&v, project, &map);
    empty_pinholes(&v);
    fill_singles(&v);
    bool *unseen = ALLOCATE(bool, count);
    for (integer i = 0; i < count; i++)
        unseen[i] = v.pixels[i].kind == EMPTY;
    bool vertical = absolute(map.c[1][3]) > absolute(map.c[0][3]);
    fill_runs(&v, vertical, (vertical ? v.height : v.width) - 1);
    fill_runs(&v, !vertical, vertical ? v.width : v.height);

    prediction result = finish_view(&v, true);
    region_map *regions = result.regions;
    regions->unseen = unseen;
    regions->step_left = ALLOCATE(bool, count);
    regions->step_up = ALLOCATE(bool, count);
    for (integer i = 0; i < count; i++) {
        regions->step_left[i] = i % v.width > 0 && is_step(&v, unseen, i - 1, i);
        regions->step_up[i] = i >= v.width && is_step(&v, unseen, i - v.width, i);
    }
    if (!reference.regions) {
        regions->left = regions->step_left;
        regions->up = regions->step_up;
    }
    return result;
}
