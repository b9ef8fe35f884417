/* Faces that share a plane: neighbours become one, and small ones further off borrow it. */
#include "encoder/segment/faces.h"

/* The excess error that a merge may give each face. Sensors bend planes a little, so faces within a
 * few degrees of parallel may take more. */
static const double MERGING_EXCESS = 4;
static const double PARALLEL_EXCESS = 25;
static const double PARALLEL_ANGLE = 10;

/* A face of up to so many pixels borrows from one so many times its size. */
static const int MAX_BORROWER = 400;
static const int LENDER_RATIO = 20;
static const double BORROWING_EXCESS = 4;
static const double BORROWING_ANGLE = 25;

/* How much worse a face lies on another plane than on its own, in its variances. */
static double excess_error(const trc_face *face, const trc_fit *plane) {
    return (trc_fit_error(&face->moments, plane) - trc_fit_error(&face->moments, &face->plane)) /
           (face->sigma * face->sigma);
}

static bool angle_is_under(const trc_faces *map, const trc_face *first, const trc_face *second,
                           double degrees) {
    return trc_planes_cosine(map->range.cloud, &first->plane, &second->plane) > trc_cosine(degrees);
}

static void try_merge(trc_faces *map, uint16_t label, uint16_t other, double leniency) {
    trc_face *first = &map->faces[label], *second = &map->faces[other];
    if (label == other || !first->moments.count || !second->moments.count)
        return;
    trc_moments both = trc_moments_join(&first->moments, &second->moments);
    trc_fit plane = trc_fit_plane(&both);
    bool parallel = angle_is_under(map, first, second, PARALLEL_ANGLE);
    double allowed = leniency * (parallel ? PARALLEL_EXCESS : MERGING_EXCESS);
    if (!(excess_error(first, &plane) <= allowed && excess_error(second, &plane) <= allowed))
        return;
    first->moments = both;
    trc_face_update(map, first);
    second->parent = label;
}

void trc_merge_coplanar(trc_faces *map) {
    static const double LENIENCY[] = {0.125, 0.25, 0.5, 1, 1}; /* the surest merges come first */
    trc_face *faces = map->faces;
    trc_faces_measure(map);
    for (size_t pass = 0; pass < sizeof LENIENCY / sizeof *LENIENCY; pass++)
        for (int label = 1; label <= map->count; label++)
            for (int i = 0; i < TRC_FACE_NEIGHBOURS; i++)
                try_merge(map, trc_face_root(faces, (uint16_t)label),
                          trc_face_root(faces, faces[label].neighbours[i]), LENIENCY[pass]);
    trc_faces_apply_merges(map);
}

static void borrow_plane(const trc_faces *map, trc_face *face, const uint16_t *lenders) {
    const trc_face *best = NULL;
    double min = BORROWING_EXCESS;
    for (int i = 0; i < TRC_FACE_NEIGHBOURS; i++) {
        const trc_face *lender = &map->faces[lenders[i]];
        if (lender->moments.count >= LENDER_RATIO * face->moments.count &&
            excess_error(face, &lender->plane) < min &&
            angle_is_under(map, face, lender, BORROWING_ANGLE)) {
            min = excess_error(face, &lender->plane);
            best = lender;
        }
    }
    if (best) {
        face->plane = best->plane;
        face->borrowed = true;
    }
}

void trc_borrow_planes(trc_faces *map) {
    uint16_t lenders[TRC_FACE_NEIGHBOURS] = {0};
    for (int label = 1; label <= map->count; label++)
        trc_faces_shortlist(map, lenders, (uint16_t)label);
    for (int label = 1; label <= map->count; label++) {
        trc_face *face = &map->faces[label];
        if (face->moments.count && face->moments.count <= MAX_BORROWER)
            borrow_plane(map, face, lenders);
    }
}
