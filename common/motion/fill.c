/* Fills the pinholes and the disocclusions that forward warping leaves empty. */
#include "common/motion/view.h"

enum { SLOPE_BASE = 8 }; /* pixels over which a surface's slope is taken to continue it */

/* Fills one pixel between two others from the farther, or from both if they are one surface. It
 * continues the `crossing` cracks. */
static void fill_single(const trc_view *view, ptrdiff_t at, ptrdiff_t step, int crossing) {
    const trc_plane *plane = &view->plane;
    ptrdiff_t a = at - step, b = at + step;
    if (plane->holes[a] ||
        (!plane->holes[b] && trc_is_nearer(view, plane->samples[a], plane->samples[b])))
        a = b, b = at - step;
    plane->holes[at] = plane->holes[a];
    plane->samples[at] = plane->samples[a];
    view->cracks[at] = view->cracks[a] & crossing;
    if (!plane->holes[b] && trc_is_same_surface(view, plane->samples[a], plane->samples[b]))
        plane->samples[at] = (plane->samples[a] + plane->samples[b] + 1) / 2;
}

/* Where the view is magnified, warping skips whole rows and columns, one pixel wide. */
static void fill_singles(const trc_view *view) {
    const trc_plane *plane = &view->plane;
    const uint8_t *holes = plane->holes, *end = holes + trc_plane_pixels(plane);
    ptrdiff_t width = plane->width;
    for (const uint8_t *p = holes; (p = memchr(p, TRC_EMPTY, (size_t)(end - p))); p++) {
        ptrdiff_t at = p - holes, x = at % width;
        if (x > 0 && x + 1 < width && p[-1] != TRC_EMPTY && p[1] != TRC_EMPTY)
            fill_single(view, at, 1, TRC_CRACK_UP | TRC_CRACK_DOWN);
        else if (at >= width && end - p > width && p[-width] != TRC_EMPTY && p[width] != TRC_EMPTY)
            fill_single(view, at, width, TRC_CRACK_LEFT | TRC_CRACK_RIGHT);
    }
}

/* Continues the surface at `edge` over the next `count` pixels. There are `behind` pixels on its
 * other side. */
static void extrapolate(const trc_view *view, ptrdiff_t edge, ptrdiff_t step, ptrdiff_t count,
                        ptrdiff_t behind) {
    const trc_plane *plane = &view->plane;
    const int32_t *samples = plane->samples + edge;
    const uint8_t *holes = plane->holes + edge;
    ptrdiff_t half = -step * (SLOPE_BASE / 2);
    int32_t rise = 0;
    if (behind >= SLOPE_BASE && !holes[0] && !holes[half] && !holes[2 * half]) {
        int32_t near = samples[0] - samples[half], far = samples[half] - samples[2 * half];
        rise = abs(near - far) <= abs(near + far) / 2 + 1 ? near + far : 0;
    }
    for (ptrdiff_t i = 1; i <= count; i++) {
        int64_t sample = samples[0] + rise * i / SLOPE_BASE;
        plane->holes[edge + i * step] = holes[0];
        plane->samples[edge + i * step] =
            holes[0] ? 0 : (int32_t)trc_clamp(sample, plane->lowest, plane->highest);
    }
}

/* Fills the pixels from `first` up to `end` of a row or column from their farther neighbour, or
 * with holes if they have none. */
static void fill_gap(const trc_view *view, ptrdiff_t start, ptrdiff_t step, ptrdiff_t length,
                     ptrdiff_t first, ptrdiff_t end) {
    const trc_plane *plane = &view->plane;
    ptrdiff_t before = start + (first - 1) * step, after = start + end * step;
    if (end - first == length) {
        for (ptrdiff_t at = start; at < after; at += step)
            plane->holes[at] = 1;
    } else if (end == length ||
               (first > 0 && (plane->holes[before] ||
                              (!plane->holes[after] && trc_is_nearer(view, plane->samples[after],
                                                                     plane->samples[before]))))) {
        extrapolate(view, before, step, end - first, first - 1);
    } else {
        extrapolate(view, after, -step, end - first, length - end - 1);
    }
}

/* Fills each run of empty pixels along its row, unless it is longer than `max`. */
static void fill_rows(const trc_view *view, ptrdiff_t max) {
    ptrdiff_t width = view->plane.width;
    const uint8_t *holes = view->plane.holes, *stop = holes + trc_plane_pixels(&view->plane);
    for (const uint8_t *p = holes; (p = memchr(p, TRC_EMPTY, (size_t)(stop - p)));) {
        ptrdiff_t first = (p - holes) % width, end = first, start = p - holes - first;
        for (; end < width && *p == TRC_EMPTY; p++)
            end++;
        if (end - first <= max)
            fill_gap(view, start, 1, width, first, end);
    }
}

/* The same along columns. */
static void fill_columns(const trc_view *view, ptrdiff_t max) {
    ptrdiff_t width = view->plane.width, height = view->plane.height;
    const uint8_t *holes = view->plane.holes, *stop = holes + trc_plane_pixels(&view->plane);
    for (const uint8_t *p = holes; (p = memchr(p, TRC_EMPTY, (size_t)(stop - p))); p++) {
        ptrdiff_t first = (p - holes) / width, end = first;
        if (first > 0 && p[-width] == TRC_EMPTY) /* in a run that was too long */
            continue;
        while (end < height && p[(end - first) * width] == TRC_EMPTY)
            end++;
        if (end - first <= max)
            fill_gap(view, (p - holes) % width, width, height, first, end);
    }
}

/* Moves right and down cracks to the pixels that a region map stores them in, and drops those
 * beside holes. It starts from the bottom right, so that each is read before it is cleared. */
static void gather_cracks(const trc_view *view) {
    ptrdiff_t width = view->plane.width;
    for (ptrdiff_t y = view->plane.height; y-- > 0;) {
        uint8_t *row = view->cracks + y * width;
        const uint8_t *holes = view->plane.holes + y * width;
        for (ptrdiff_t x = width - 1; x > 0; x--)
            row[x] |= row[x - 1] >> 2 & TRC_CRACK_LEFT;
        for (ptrdiff_t x = 1; x < width; x++)
            row[x] &= (uint8_t)(((holes[x] | holes[x - 1]) ^ 1) | TRC_CRACK_UP | TRC_UNSEEN);
        row[0] &= TRC_CRACK_UP | TRC_UNSEEN;
        for (ptrdiff_t x = 0; y > 0 && x < width; x++)
            row[x] = (uint8_t)((row[x] | (row[x - width] >> 2 & TRC_CRACK_UP)) &
                               (((holes[x] | holes[x - width]) ^ 1) * TRC_CRACK_UP |
                                TRC_CRACK_LEFT | TRC_UNSEEN));
    }
    for (ptrdiff_t x = 0; x < width; x++)
        view->cracks[x] &= TRC_CRACK_LEFT | TRC_UNSEEN;
}

void trc_fill_view(const trc_view *view) {
    fill_singles(view);
    /* Short gaps are filled along rows. Long ones lie at the top or bottom, so they use columns. */
    fill_rows(view, view->plane.width / SLOPE_BASE);
    fill_columns(view, view->plane.height);
    if (view->has_cracks)
        gather_cracks(view);
}

void trc_fill_warped_view(const trc_view *view, bool vertical) {
    const uint8_t *holes = view->plane.holes;
    uint8_t *restrict cracks = view->cracks;
    fill_singles(view);
    for (size_t i = 0, pixels = trc_plane_pixels(&view->plane); i < pixels; i++)
        cracks[i] |= holes[i] == TRC_EMPTY ? TRC_UNSEEN : 0;
    if (vertical)
        fill_columns(view, view->plane.height - 1);
    fill_rows(view, view->plane.width - !vertical);
    fill_columns(view, view->plane.height);
    if (view->has_cracks)
        gather_cracks(view);
}
