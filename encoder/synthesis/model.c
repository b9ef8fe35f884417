/* Fits the quadratic model of the rendered error, from renderings of probes and of real codings. */
#include "encoder/synthesis/model.h"

#include "common/dsp/minmax.h"
#include "encoder/settings.h"
#include "encoder/synthesis/memory.h"
#include "encoder/synthesis/silhouettes.h"
#include "encoder/synthesis/views.h"

/* Pixels of disparity by which the first probes move every point. */
#define PROBE 0.5F
/* An error of this many pixels says as much about a weight as the earlier renderings do. */
#define TRUSTED_ERROR 0.1F
/* The share of the way that a weight moves towards what a rendering shows. */
#define LEARNING_RATE 0.5F
/* The min curvature, in squared luma over squared pixels. It keeps the search from leaning on
 * chance matches of luma, which another renderer would not repeat. */
#define FLOOR 0.4F
/* Of squared colour differences against squared luma. It keeps edges of equal luma in place. */
#define CHROMA_WEIGHT 0.05F
/* An edge's weight only adds boundaries. Without one that seems unseen, the samples would smear the
 * edge into places that are seen. */
#define MAX_EDGE_WEIGHT 4.0F

static size_t pixels_of(const trc_synthesis *s) {
    return trc_plane_pixels(&s->picture->plane);
}

static inline float maxf(float a, float b) {
    return a > b ? a : b;
}

/* Filters by 1 2 1 in both directions. */
static void blur(const trc_synthesis *s, float *restrict plane, float *restrict spare) {
    size_t width = (size_t)s->viewer.width, pixels = pixels_of(s);
    for (size_t at = 0; at < pixels; at += width) {
        const float *above = plane + (at ? at - width : at);
        const float *below = plane + (at + width < pixels ? at + width : at);
        for (size_t x = 0; x < width; x++)
            spare[at + x] = above[x] + 2 * plane[at + x] + below[x];
    }
    for (size_t at = 0; at < pixels; at += width) {
        const float *row = spare + at;
        for (size_t x = 1; x + 1 < width; x++)
            plane[at + x] = (row[x - 1] + 2 * row[x] + row[x + 1]) / 16;
        plane[at] = row[0] / 4;
        plane[at + width - 1] = row[width - 1] / 4;
    }
}

static inline float chroma_contrast(const uint8_t *a, const uint8_t *b) {
    int green = a[1] - b[1], red = a[0] - b[0] - green, blue = a[2] - b[2] - green;
    return (float)(red * red + blue * blue);
}

static void weigh_unseen(trc_synthesis *s, const terrace_image *image) {
    const trc_viewer *v = &s->viewer;
    ptrdiff_t pitch = v->width + 2 * TRC_LUMA_MARGIN;
    for (ptrdiff_t y = 0, at = 0; y < v->height; y++) {
        const uint8_t *color = image->color + (size_t)y * image->color_stride;
        const uint8_t *luma = v->own.luma + y * pitch + TRC_LUMA_MARGIN;
        const uint8_t *above = luma - (y > 0) * pitch, *below = luma + (y + 1 < v->height) * pitch;
        for (ptrdiff_t x = 0; x < v->width; x++, at++) {
            float rise = (float)(below[x] - above[x]) / 2;
            float chroma =
                chroma_contrast(color + 3 * (x - (x > 0)), color + 3 * (x + (x + 1 < v->width))) /
                4;
            s->unseen[at] = v->own.disparity[at] < 0
                                ? 0
                                : FLOOR + CHROMA_WEIGHT * chroma + v->rig.vertical * rise * rise;
        }
    }
}

static void find_slopes(trc_synthesis *s) {
    const trc_picture *picture = s->picture;
    depth_law law = s->viewer.rig.law;
    double unit = picture->map.linear ? trc_float_map_spacing(&picture->map) : 1;
    /* The law's derivative, written in terms of its result. */
    double determinant = law.a * law.d - law.b * law.c;
    for (size_t i = 0, pixels = pixels_of(s); i < pixels; i++) {
        double root = law.a - law.c * maxf(s->viewer.own.disparity[i], 0);
        s->slopes[i] = (float)(unit * root * root / determinant);
    }
}

/* Renders the best disparity with a constant added. */
static void probe(trc_synthesis *s, float change, float *blame) {
    for (size_t i = 0, pixels = pixels_of(s); i < pixels; i++)
        s->work[0][i] = s->best[i] < 0 ? s->best[i] : maxf(s->best[i] + change, 0);
    trc_rendered_error(&s->viewer, s->work[0], blame);
    blur(s, blame, s->work[0]);
}

/* Fits a parabola through the baseline and a probe on either side. If the best
 * disparity `moves`, it goes to the vertex, but no further than the probes. */
static void fit_parabolas(trc_synthesis *s, bool moves) {
    float *nearer = s->work[1], *farther = s->work[2], size = PROBE;
    probe(s, size, nearer);
    probe(s, -size, farther);
    for (size_t i = 0, pixels = pixels_of(s); i < pixels; i++) {
        float gradient = (nearer[i] - farther[i]) / (2 * size);
        float curvature = maxf((nearer[i] + farther[i]) / (2 * size * size), 0);
        s->curvature[i] = maxf(curvature, moves ? fabsf(gradient) / (2 * size) : 0);
        if (moves && s->best[i] >= 0)
            s->best[i] = maxf(s->best[i] - gradient / (2 * (s->curvature[i] + s->unseen[i])), 0);
    }
}

/* Writes the max of each 3x3 neighbourhood if `sign` is 1, and the min if it is -1. */
static void spread(const trc_synthesis *s, const float *in, float sign, float *restrict out) {
    ptrdiff_t width = s->viewer.width, height = s->viewer.height;
    for (ptrdiff_t y = 0, at = 0; y < height; y++) {
        ptrdiff_t up = y > 0 ? -width : 0, down = y + 1 < height ? width : 0;
        for (ptrdiff_t x = 0; x < width; x++, at++) {
            float around[4] = {in[at + up], in[at + down], in[at - (x > 0)],
                               in[at + (x + 1 < width)]};
            float extreme = sign * in[at];
            for (int i = 0; i < 4; i++)
                extreme = around[i] >= 0 ? maxf(extreme, sign * around[i]) : extreme;
            out[at] = in[at] < 0 ? in[at] : sign * extreme;
        }
    }
}

/* Probes with every edge moved to one side, and then to the other. */
static void weigh_edges(trc_synthesis *s) {
    size_t pixels = pixels_of(s);
    float *costs = s->edge_weights, *sizes = s->weights, *moved = s->work[0], *blame = s->work[1];
    const float prior = PROBE * PROBE; /* the parabola counts as much as its own probe */
    for (size_t i = 0; i < pixels; i++) {
        costs[i] = s->curvature[i] * prior;
        sizes[i] = prior;
    }
    for (int sign = -1; sign <= 1; sign += 2) {
        spread(s, s->best, (float)sign, blame);
        spread(s, blame, (float)sign, moved);
        trc_rendered_error(&s->viewer, moved, blame);
        for (size_t i = 0; i < pixels; i++) {
            costs[i] += maxf(blame[i], 0);
            sizes[i] += (moved[i] - s->best[i]) * (moved[i] - s->best[i]);
        }
    }
    for (size_t i = 0; i < pixels; i++)
        costs[i] = (costs[i] / sizes[i] + s->unseen[i]) * s->slopes[i] * s->slopes[i];
}

static void publish_weights(trc_synthesis *s) {
    float scale = (float)(1 / s->scale);
    for (size_t i = 0, pixels = pixels_of(s); i < pixels; i++)
        s->weights[i] =
            ((s->curvature[i] + s->unseen[i]) * s->slopes[i] * s->slopes[i] + s->min_weight) *
            scale;
}

/* A guarantee on the depth's own error would be dear to meet if any pixel had little weight. */
static void guard_depth(trc_synthesis *s) {
    size_t pixels = pixels_of(s);
    double total = 0;
    for (size_t i = 0; i < pixels; i++)
        total += s->curvature[i] * s->slopes[i] * s->slopes[i];
    s->min_weight = (float)(total / (double)pixels);
}

static void publish(trc_synthesis *s) {
    const trc_plane *plane = &s->picture->plane;
    size_t pixels = pixels_of(s);
    double total = 0, valid = 0;
    s->scale = 1;
    publish_weights(s);
    for (size_t i = 0; i < pixels; i++) {
        float change = (s->best[i] - s->viewer.own.disparity[i]) / s->slopes[i];
        float target = (float)plane->samples[i] + (isfinite(change) ? change : 0);
        s->targets[i] = trc_minf(maxf(target, 0), (float)plane->highest);
        total += plane->holes[i] ? 0 : s->weights[i];
        valid += !plane->holes[i];
    }
    s->scale = total > 0 ? total / valid : 1;
    publish_weights(s);
    for (size_t i = 0; i < pixels; i++)
        s->edge_weights[i] =
            trc_minf(maxf(s->edge_weights[i] / (float)s->scale, 1), MAX_EDGE_WEIGHT);
}

bool trc_synthesis_start(trc_synthesis *s, const trc_scene *scene, const terrace_settings *settings,
                         const trc_picture *picture) {
    const trc_scene_view *view = &scene->views[scene->current];
    float **planes[] = {&s->targets,   &s->weights, &s->edge_weights, &s->best,
                        &s->curvature, &s->unseen,  &s->silhouettes,  &s->slopes,
                        &s->work[0],   &s->work[1], &s->work[2]};
    size_t count = sizeof planes / sizeof *planes, pixels = trc_plane_pixels(&picture->plane);
    s->picture = picture;
    s->type = view->info->format.type;
    trc_arena arena = {0};
    for (size_t i = 0; i < count; i++)
        trc_take(&arena, pixels, sizeof(float));
    if (!trc_place_arena(&arena, &s->memory) || !trc_viewer_start(&s->viewer, scene, settings))
        return false;
    for (size_t i = 0; i < count; i++)
        *planes[i] = trc_take(&arena, pixels, sizeof(float));
    weigh_unseen(s, &view->frame->image);
    trc_weigh_silhouettes(&s->viewer, &view->frame->image, s->silhouettes);
    find_slopes(s);
    bool guarded = !trc_has_ceiling(settings),
         moves = !guarded && (view->frame->coded_color || scene->current > 0);
    if (guarded)
        memcpy(s->best, s->viewer.own.disparity, pixels * sizeof *s->best);
    else
        trc_follow_partners(&s->viewer, s->best);
    trc_set_baseline(&s->viewer, s->best);
    fit_parabolas(s, moves);
    if (moves)
        trc_set_baseline(&s->viewer, s->best);
    weigh_edges(s);
    for (size_t i = 0; i < pixels; i++)
        s->curvature[i] += s->silhouettes[i] * trc_silhouette_error(PROBE) / (PROBE * PROBE);
    s->min_weight = 0;
    if (guarded)
        guard_depth(s);
    publish(s);
    return true;
}

void trc_synthesis_free(trc_synthesis *synthesis) {
    trc_viewer_free(&synthesis->viewer);
    trc_buffer_free(&synthesis->memory);
}

/* Leaves the samples' disparity in work[0]. */
static double measure(trc_synthesis *s, const int32_t *decoded, float *blame) {
    const float *original = s->viewer.own.disparity;
    float *disparity = s->work[0];
    trc_to_disparity(s->picture, s->type, s->viewer.rig.law, decoded, disparity);
    double error = trc_rendered_error(&s->viewer, disparity, blame);
    for (size_t i = 0, pixels = pixels_of(s); i < pixels; i++) {
        float miss = disparity[i] - original[i];
        float on_silhouette = s->silhouettes[i] * trc_silhouette_error(miss);
        error += s->unseen[i] * miss * miss + on_silhouette;
        if (blame)
            blame[i] += on_silhouette;
    }
    return error;
}

double trc_synthesis_error(trc_synthesis *synthesis, const int32_t *decoded) {
    return measure(synthesis, decoded, NULL);
}

double trc_synthesis_learn(trc_synthesis *s, const int32_t *decoded) {
    float *sizes = s->work[0], *blame = s->work[1];
    float trusted = TRUSTED_ERROR * TRUSTED_ERROR, rate = LEARNING_RATE;
    size_t pixels = pixels_of(s);
    double error = measure(s, decoded, blame);
    for (size_t i = 0; i < pixels; i++)
        sizes[i] = (sizes[i] - s->best[i]) * (sizes[i] - s->best[i]);
    blur(s, sizes, s->work[2]);
    blur(s, blame, s->work[2]);
    for (size_t i = 0; i < pixels; i++)
        s->curvature[i] +=
            rate * (maxf(blame[i], 0) - s->curvature[i] * sizes[i]) / (sizes[i] + trusted);
    publish_weights(s);
    return error;
}
