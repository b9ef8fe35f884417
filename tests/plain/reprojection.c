// The reference as the moved camera sees it (docs/format/motion.md, "Reprojection").
#include "tests/plain/reprojection_view.h"

#include <stddef.h>

typedef struct {
    const camera_motion *camera;
    integer focal, across[3], down[3], origin[3]; // F, A, D and O
} lens;

static void set_up_camera(lens *v, integer width, integer height) {
    const integer *r = v->camera->rotation;
    integer one = shl(1, 22), norm = r[0] * r[0] + r[1] * r[1] + r[2] * r[2];
    v->focal = shl(max(width, height), 6) * (v->camera->focal + 111) / 128;
    for (int i = 0; i < 3; i++) {
        integer row[3];
        for (int j = 0; j < 3; j++) {
            integer e = 2 * r[i] * r[j];
            if (i == j)
                e += one * one - norm;
            else
                e += (j == (i + 1) % 3 ? -2 : 2) * one * r[3 - i - j];
            row[j] = shl(shr(e, 12), 28) / shr(one * one + norm, 12);
        }
        v->across[i] = shl(row[0], 18) / v->focal;
        v->down[i] = shl(row[1], 18) / v->focal;
        v->origin[i] =
            shl(row[2], 12) - (v->across[i] * (width - 1) + v->down[i] * (height - 1)) / 2;
    }
}

// Projects pixel (x, y) as if its sample were s.
static void project(const view *v, const void *map, integer x, integer y, integer s) {
    const lens *l = map;
    const camera_motion *c = l->camera;
    integer depth = max(s + c->offset, 1);
    integer inverse_depth = c->inverse ? depth : (shl(1, 32) - 1) / depth;
    integer m[3];
    for (int k = 0; k < 3; k++)
        m[k] = shr(l->origin[k] + l->down[k] * y + l->across[k] * x, 12) +
               shr(c->translation[k] * inverse_depth, 10);
    if (m[2] < shl(1, 26) || m[2] > shl(1, 30) || max(absolute(m[0]), absolute(m[1])) > shl(1, 32))
        return;
    integer inverse_z = shl(1, 56) / m[2];
    integer to_x = 32 * v->width + shr(shr(m[0] * inverse_z, 28) * l->focal + shl(1, 27), 28);
    integer to_y = 32 * v->height + shr(shr(m[1] * inverse_z, 28) * l->focal + shl(1, 27), 28);
    integer growth = shr(depth * ((c->inverse ? inverse_z : m[2]) - shl(1, 28)), 22);
    draw(v, x, y, to_x, to_y, shl(s, 6) + growth);
}

prediction reproject(const camera_motion *camera, prediction reference) {
    view v = start_view(reference, camera->inverse, camera->offset);
    lens l = {.camera = camera};
    set_up_camera(&l, v.width, v.height);
    project_all(&v, project, &l);
    fill_singles(&v);
    fill_runs(&v, false, v.width / 8);
    fill_runs(&v, true, v.height);
    return finish_view(&v, reference.regions != NULL);
}
