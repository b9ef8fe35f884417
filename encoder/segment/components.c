/* Tidying a label map: small detached components, and labels that no pixel has. */
#include "encoder/segment/components.h"

/* A pixel's mark: its label is final, or its component is still to be absorbed, or is being. */
enum { FINAL, SMALL, QUEUED };
enum { SMOOTH_VOTES = 16 }; /* what a smooth crack counts for, against 1 for a step */

/* The components are a union-find forest over the first pixels of the rows' runs. A root holds
 * minus its component's size. */
static int32_t find_root(int32_t *parents, int32_t run) {
    while (parents[run] >= 0) {
        int32_t parent = parents[run];
        if (parents[parent] >= 0)
            parents[run] = parents[parent];
        run = parent;
    }
    return run;
}

static void unite(int32_t *parents, int32_t a, int32_t b) {
    a = find_root(parents, a);
    b = find_root(parents, b);
    if (a == b)
        return;
    int32_t larger = parents[a] < parents[b] ? a : b, smaller = larger == a ? b : a;
    parents[larger] += parents[smaller];
    parents[smaller] = larger;
}

static void find_components(const trc_cloud *cloud, const uint16_t *labels, int32_t *parents) {
    int32_t width = cloud->width, pixels = (int32_t)trc_cloud_pixels(cloud);
    for (int32_t row = 0; row < pixels; row += width) {
        int32_t above = row - width, above_end = above;
        for (int32_t run = row, end; run < row + width; run = end) {
            end = trc_run_end(labels, run, row + width);
            parents[run] = run - end;
            if (row == 0)
                continue;
            if (above_end > run - width && labels[above] == labels[run])
                unite(parents, above, run);
            while (above_end < end - width) {
                above = above_end;
                above_end = trc_run_end(labels, above, row);
                if (labels[above] == labels[run])
                    unite(parents, above, run);
            }
        }
    }
}

static void mark_small_components(trc_cloud *cloud, const uint16_t *labels, trc_label_state *states,
                                  int min_size) {
    int32_t *parents = cloud->queue, width = cloud->width;
    int32_t pixels = (int32_t)trc_cloud_pixels(cloud);
    for (int32_t row = 0; row < pixels; row += width)
        for (int32_t run = row; run < row + width; run = trc_run_end(labels, run, row + width)) {
            int32_t *largest = &states[labels[run]].largest;
            if (parents[run] < (*largest < 0 ? 0 : parents[*largest]))
                *largest = run;
        }
    for (int32_t row = 0; row < pixels; row += width)
        for (int32_t run = row, end; run < row + width; run = end) {
            end = trc_run_end(labels, run, row + width);
            int32_t root = find_root(parents, run);
            bool small =
                labels[run] && -parents[root] < min_size && root != states[labels[run]].largest;
            memset(cloud->marks + run, small ? SMALL : FINAL, end - run);
        }
}

typedef struct {
    trc_cloud *cloud;
    uint16_t *labels;
    trc_label_state *states;
    float smooth_step;
    int32_t queued; /* pixels in the cloud's queue: those of the components absorbed so far */
} absorber;

static bool is_smooth(const absorber *work, int32_t a, int32_t b) {
    return fabsf(work->cloud->z[a] - work->cloud->z[b]) <= work->smooth_step;
}

/* Queues the small component at `pixel`, and gives it the label of the final neighbour that it
 * borders most; with no such neighbour it keeps its own. */
static void absorb_component(absorber *work, int32_t pixel) {
    int32_t *queue = work->cloud->queue, first = work->queued, around[4];
    uint8_t *marks = work->cloud->marks;
    uint16_t *labels = work->labels, own = labels[pixel], chosen = own;
    queue[work->queued++] = pixel;
    marks[pixel] = QUEUED;
    for (int32_t i = first; i < work->queued; i++)
        for (int n = trc_cloud_neighbours(work->cloud, queue[i], around); n--;) {
            uint16_t label = labels[around[n]];
            if (marks[around[n]] == SMALL && label == own) {
                marks[around[n]] = QUEUED;
                queue[work->queued++] = around[n];
            } else if (marks[around[n]] == FINAL && label) {
                work->states[label].votes +=
                    is_smooth(work, queue[i], around[n]) ? SMOOTH_VOTES : 1;
                if (work->states[label].votes > work->states[chosen].votes)
                    chosen = label;
            }
        }
    for (int32_t i = first; i < work->queued; i++) {
        for (int n = trc_cloud_neighbours(work->cloud, queue[i], around); n--;)
            work->states[labels[around[n]]].votes = 0;
        labels[queue[i]] = chosen;
        marks[queue[i]] = FINAL;
    }
}

typedef enum { CONTACT_SMOOTH, CONTACT_ANY, CONTACT_NONE } contact;

static bool touches_final(const absorber *work, int32_t pixel, contact needed) {
    int32_t around[4];
    for (int n = trc_cloud_neighbours(work->cloud, pixel, around); n--;)
        if (work->cloud->marks[around[n]] == FINAL && work->labels[around[n]] &&
            (needed != CONTACT_SMOOTH || is_smooth(work, pixel, around[n])))
            return true;
    return needed == CONTACT_NONE;
}

/* Absorbs the small components that the queued pixels from `next` on lead to. */
static void propagate(absorber *work, int32_t next, contact needed) {
    int32_t around[4];
    for (; next < work->queued; next++) {
        int32_t pixel = work->cloud->queue[next];
        for (int n = trc_cloud_neighbours(work->cloud, pixel, around); n--;)
            if (work->cloud->marks[around[n]] == SMALL &&
                (needed != CONTACT_SMOOTH || is_smooth(work, pixel, around[n])))
                absorb_component(work, around[n]);
    }
}

void trc_absorb_components(trc_cloud *cloud, uint16_t *labels, trc_label_state *states,
                           int label_count, int min_size, float smooth_step) {
    for (int label = 0; label <= label_count; label++)
        states[label] = (trc_label_state){.largest = -1};
    find_components(cloud, labels, cloud->queue);
    mark_small_components(cloud, labels, states, min_size);

    /* Smooth contacts are used first, then steps; islands among holes come last. */
    absorber work = {cloud, labels, states, smooth_step, 0};
    const uint8_t *marks = cloud->marks, *end = marks + trc_cloud_pixels(cloud);
    for (contact needed = CONTACT_SMOOTH; needed <= CONTACT_NONE; needed++) {
        int32_t first = work.queued;
        for (const uint8_t *at = marks; (at = memchr(at, SMALL, end - at)); at++) {
            if (!touches_final(&work, (int32_t)(at - marks), needed))
                continue;
            absorb_component(&work, (int32_t)(at - marks));
            if (needed == CONTACT_NONE) {
                propagate(&work, first, needed);
                first = work.queued;
            }
        }
        propagate(&work, first, needed);
    }
}

int trc_close_label_gaps(uint16_t *labels, size_t pixels, trc_label_state *states,
                         int label_count) {
    for (int label = 0; label <= label_count; label++)
        states[label].new_label = 0;
    for (size_t i = 0; i < pixels; i++)
        states[labels[i]].new_label = 1;
    int used = 0;
    states[0].new_label = 0;
    for (int label = 1; label <= label_count; label++)
        if (states[label].new_label)
            states[label].new_label = (uint16_t)++used;
    for (size_t i = 0; used < label_count && i < pixels; i++)
        labels[i] = states[labels[i]].new_label;
    return used;
}
