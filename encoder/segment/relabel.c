/* The Bayesian stage: iterated conditional modes, under a prior for smooth surfaces (neighbours
 * share a label) and one for smooth edges (a label runs straight through a pixel). */
#include "encoder/segment/faces.h"

#include <string.h>

enum { MAX_CANDIDATES = 8, MAX_SWEEPS = 8 };
enum { FIXED, IDLE, ACTIVE }; /* a pixel's mark */

enum { SURROUNDED = 5 }; /* of an outlier's 8 neighbours; with 4, faces swallow thin ones */
static const double CREASE_WEIGHT = 8; /* the energy of the wrong side of a crease, in kappas */

typedef struct {
    trc_faces *map;
    trc_relabelling scope;
    bool priors;
} labeller;

typedef struct {
    int left, right, top, bottom; /* inclusive */
} box;

static box box_around(const trc_range_image *range, int x, int y, int radius) {
    return (box){trc_max(x - radius, 0), trc_min(x + radius, range->width - 1),
                 trc_max(y - radius, 0), trc_min(y + radius, range->height - 1)};
}

/* The labels of the 8 neighbours, clockwise from the one above; 0 outside the frame. */
static void read_ring(const trc_faces *map, int x, int y, uint16_t ring[8]) {
    static const int DX[8] = {0, 1, 1, 1, 0, -1, -1, -1}, DY[8] = {-1, -1, 0, 1, 1, 1, 0, -1};
    int width = map->range.width, height = map->range.height;
    const uint16_t *centre = map->labels + (size_t)y * width + x;
    bool interior = x > 0 && y > 0 && x + 1 < width && y + 1 < height;
    for (int i = 0; i < 8; i++) {
        int at_x = x + DX[i], at_y = y + DY[i];
        bool inside = interior || (at_x >= 0 && at_x < width && at_y >= 0 && at_y < height);
        ring[i] = inside ? centre[DY[i] * width + DX[i]] : 0;
    }
}

/* Bit i is set if neighbour i has the label. */
static unsigned ring_bits(const uint16_t ring[8], uint16_t label) {
    unsigned bits = 0;
    for (int i = 0; i < 8; i++)
        bits |= (unsigned)(ring[i] == label) << i;
    return bits;
}

/* Mazouzi and Batouche's two potentials. Each 4-neighbour adds -zeta if it agrees, else zeta. Two
 * agreeing neighbours in a straight line give -kappa, at 135 degrees 0, and anything else kappa. */
static float prior_energy(const terrace_segment_settings *settings, unsigned bits) {
    unsigned twice = bits | bits << 8;
    int agreeing = (bits & 1) + (bits >> 2 & 1) + (bits >> 4 & 1) + (bits >> 6 & 1);
    int edge = bits & twice >> 4 ? -1 : bits & twice >> 3 ? 0 : 1;
    return (float)(settings->zeta * (4 - 2 * agreeing) + settings->kappa * edge);
}

/* Scanning windows is most of this stage's work, so they are read several labels at a time. */
typedef uint16_t lanes __attribute__((vector_size(TRC_LABEL_LANES * sizeof(uint16_t))));
static const lanes LANE_NUMBERS = {0, 1, 2, 3, 4, 5, 6, 7};

/* The snapshot's labels from (x, y) on, with 0 past the window's right side. */
static lanes read_snapshot(const trc_faces *map, box window, int x, int y) {
    lanes labels;
    memcpy(&labels, map->snapshot + (size_t)y * map->range.width + x, sizeof labels);
    return labels & (lanes)(LANE_NUMBERS <= (uint16_t)(window.right - x));
}

static bool any(lanes values) {
    uint64_t halves[2];
    memcpy(halves, &values, sizeof halves);
    return halves[0] | halves[1];
}

static int total(lanes values) {
    int sum = 0;
    for (int i = 0; i < TRC_LABEL_LANES; i++)
        sum += values[i];
    return sum;
}

static int list_candidates(const trc_faces *map, box window, uint16_t list[MAX_CANDIDATES]) {
    int count = 0;
    for (int x = window.left; x <= window.right; x += TRC_LABEL_LANES)
        for (int y = window.top; y <= window.bottom; y++) {
            lanes unlisted = read_snapshot(map, window, x, y);
            for (int i = 0; i < count; i++)
                unlisted &= (lanes)(unlisted != list[i]);
            for (int lane = 0; any(unlisted) && count < MAX_CANDIDATES; lane++) {
                uint16_t label = unlisted[lane];
                if (label)
                    list[count++] = label;
                unlisted &= (lanes)(unlisted != label);
            }
        }
    return count;
}

/* The mean of an affine function over a candidate's pixels in the window. */
static double mean_over(const trc_faces *map, box window, uint16_t label, const trc_fit *function) {
    lanes counts = {0}, sums_x = {0}, sums_y = {0};
    for (int x = window.left; x <= window.right; x += TRC_LABEL_LANES)
        for (int y = window.top; y <= window.bottom; y++) {
            lanes match = (lanes)(read_snapshot(map, window, x, y) == label);
            counts += match & 1;
            sums_x += match & (LANE_NUMBERS + (uint16_t)(x - window.left));
            sums_y += match & (uint16_t)(y - window.top);
        }
    double count = total(counts);
    return trc_fit_at(function, window.left + total(sums_x) / count,
                      window.top + total(sums_y) / count);
}

/* Near a crease both planes fit, and noise would make the border wander. The line where the planes
 * meet is known far better: this says whether it passes nearby with (x, y) on the other label's
 * side. */
static bool beyond_crease(const trc_faces *map, int x, int y, uint16_t label,
                          uint16_t other_label) {
    trc_fit gap = trc_fit_difference(&map->faces[label].plane, &map->faces[other_label].plane);
    if (!trc_fit_crosses_zero(&gap, x, y, map->settings.window))
        return false;
    box window = box_around(&map->range, x, y, map->settings.window / 2 + 1);
    return (mean_over(map, window, label, &gap) > mean_over(map, window, other_label, &gap)) !=
           (trc_fit_at(&gap, x, y) > 0);
}

static bool may_take(const labeller *work, const trc_face *face, float distance, unsigned bits) {
    return distance <= face->tolerance ||
           (work->scope == TRC_RELABEL_OUTLIERS && __builtin_popcount(bits) >= SURROUNDED);
}

static uint16_t best_label(const labeller *work, int x, int y) {
    const trc_faces *map = work->map;
    const terrace_segment_settings *settings = &map->settings;
    uint16_t candidates[MAX_CANDIDATES], ring[8];
    int count =
        list_candidates(map, box_around(&map->range, x, y, settings->window / 2), candidates);
    if (count == 0)
        return 0;
    read_ring(map, x, y, ring);
    struct {
        uint16_t label;
        float energy;
    } best = {0, INFINITY}, second = best;
    for (int i = 0; i < count; i++) {
        const trc_face *face = &map->faces[candidates[i]];
        float distance = trc_face_distance(face, &map->range, x, y);
        unsigned bits = ring_bits(ring, candidates[i]);
        if (!may_take(work, face, distance, bits))
            continue;
        if (count == 1)
            return candidates[i];
        float energy =
            trc_face_energy(face, distance) + (work->priors ? prior_energy(settings, bits) : 0);
        if (energy < best.energy) {
            second = best;
            best.label = candidates[i];
            best.energy = energy;
        } else if (energy < second.energy) {
            second.label = candidates[i];
            second.energy = energy;
        }
    }
    if (second.label && second.energy - best.energy < CREASE_WEIGHT * settings->kappa &&
        beyond_crease(map, x, y, best.label, second.label))
        return second.label;
    return best.label;
}

/* A border that moves frees the pixels ahead of it. */
static void activate_neighbours(const labeller *work, int centre_x, int centre_y) {
    const trc_range_image *range = &work->map->range;
    bool frees = work->priors && work->scope != TRC_RELABEL_UNLABELLED;
    box around = box_around(range, centre_x, centre_y, 1);
    for (int y = around.top; y <= around.bottom; y++)
        for (int x = around.left; x <= around.right; x++) {
            size_t pixel = (size_t)y * range->width + x;
            if (range->cloud->marks[pixel] != FIXED ||
                (frees && !isnan(range->inverse_depth[pixel])))
                range->cloud->marks[pixel] = ACTIVE;
        }
}

/* Visits the active pixels, and returns whether any changed. */
static bool sweep(const labeller *work) {
    trc_cloud *cloud = work->map->range.cloud;
    bool changed = false;
    for (int y = 0; y < cloud->height; y++) {
        uint8_t *marks = cloud->marks + (size_t)y * cloud->width, *end = marks + cloud->width;
        uint16_t *labels = work->map->labels + (size_t)y * cloud->width;
        for (uint8_t *at = marks; (at = memchr(at, ACTIVE, end - at)); at++) {
            int x = (int)(at - marks);
            uint16_t label = best_label(work, x, y);
            if (label != labels[x]) {
                labels[x] = label;
                activate_neighbours(work, x, y);
                changed = true;
            }
            *at = work->priors || !label ? IDLE : ACTIVE;
        }
    }
    return changed;
}

static void mark_free_pixels(trc_faces *map, bool borders) {
    const uint16_t *restrict labels = map->labels;
    const float *restrict inverse_depth = map->range.inverse_depth;
    uint8_t *restrict marks = map->range.cloud->marks;
    size_t width = map->range.width, pixels = trc_cloud_pixels(map->range.cloud);
    for (size_t i = 0; i < pixels; i++)
        marks[i] = ACTIVE * (!labels[i] & !isnan(inverse_depth[i]));
    for (size_t i = width; borders && i + width < pixels; i++) {
        uint16_t own = labels[i];
        bool border = (labels[i - 1] != own) | (labels[i + 1] != own) | (labels[i - width] != own) |
                      (labels[i + width] != own);
        marks[i] |= ACTIVE * (border & (own != 0));
    }
}

/* Takes a new snapshot, and activates the surroundings of the labels that changed. Returns whether
 * any did. */
static bool renew_snapshot(const labeller *work) {
    trc_faces *map = work->map;
    int width = map->range.width;
    bool changed = false;
    for (int y = 0; y < map->range.height; y++) {
        const uint16_t *labels = map->labels + (size_t)y * width;
        uint16_t *snapshot = map->snapshot + (size_t)y * width;
        if (memcmp(labels, snapshot, width * sizeof *labels) == 0)
            continue;
        for (int x = 0; x < width; x++)
            if (snapshot[x] != labels[x])
                activate_neighbours(work, x, y);
        memcpy(snapshot, labels, width * sizeof *labels);
        changed = true;
    }
    return changed;
}

static void converge(const labeller *work) {
    for (int sweeps = 0; sweeps < MAX_SWEEPS && sweep(work);)
        sweeps++;
}

void trc_relabel(trc_faces *map, trc_relabelling scope, int rounds) {
    memcpy(map->snapshot, map->labels, trc_cloud_pixels(map->range.cloud) * sizeof *map->labels);
    mark_free_pixels(map, scope != TRC_RELABEL_UNLABELLED);

    /* The first sweep uses the data term alone: the priors would favour whichever face came first.
     */
    labeller work = {map, scope, .priors = false};
    sweep(&work);
    work.priors = true;
    converge(&work);
    for (int round = 1; round < rounds && renew_snapshot(&work); round++)
        converge(&work);
}
