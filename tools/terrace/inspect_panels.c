/* Draws the pictures of one inspected frame. */
#include "tools/terrace/inspect_panels.h"

#include "tools/io/holes.h"
#include "tools/runtime/message.h"
#include "tools/terrace/compare_geometry.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* The shares of the samples, and of the differences that are not zero, that lie beyond each end of
 * their scales. A few outliers would otherwise leave the rest one colour. */
static const double DEPTH_TAIL = 0.005, DIFFERENCE_TAIL = 0.01;
/* This share of the pixels is shaded as sloping by less than 35 degrees. */
static const double GENTLE_SHARE = 0.8, GENTLE_SLOPE = 0.7;
/* In a flatter frame, the slope that crosses this share of the scale in a row takes their place. */
static const double MIN_RELIEF = 0.25;

static const rgb_color HOLE = {0, 0, 0}, WHITE = {255, 255, 255}, FLYING = {235, 20, 20};

typedef struct {
    const inspected_frame *frame;
    panel_sink *sink;
    void *context;
    int width, height;
    size_t pixels;
    double *depth, *values; /* NaN at holes; the second is scratch */
    uint8_t *light;         /* the shading, which several panels are drawn over */
    uint8_t *flags;         /* scratch */
    io_image layer, picture;
    rgb_color *rgb; /* the picture's pixels */
    color_scale depth_scale;
    bool failed;
} canvas;

static void emit(canvas *c, const panel_caption *caption) {
    c->failed = c->failed || !c->sink(c->context, caption, &c->picture);
}

#define NOTE(caption, ...) snprintf((caption).note, sizeof(caption).note, __VA_ARGS__)

/* Returns whether the frame has the layer. */
static bool fetch(canvas *c, terrace_layer layer, void *data, size_t element_size) {
    terrace_status status =
        terrace_reader_layer(c->frame->reader, layer, data, (size_t)c->width * element_size);
    if (status == TERRACE_ERROR_MEMORY)
        c->failed = !cli_out_of_memory();
    return !status;
}

static void load_values(const canvas *c, const io_image *image, double *values) {
    for (size_t i = 0; i < c->pixels; i++)
        values[i] = is_hole(c->frame->info, image_sample(image, i)) ? NAN : image_sample(image, i);
}

static bool fetch_values(canvas *c, terrace_layer layer) {
    io_image samples = c->layer;
    samples.type = c->frame->depth->type;
    if (!fetch(c, layer, samples.data, sample_size(samples.type)))
        return false;
    load_values(c, &samples, c->values);
    return true;
}

static void paint(canvas *c, const double *values, const panel_caption *caption) {
    for (size_t i = 0; i < c->pixels; i++)
        c->rgb[i] = isnan(values[i]) ? HOLE : scale_color(&caption->scale, values[i]);
    emit(c, caption);
}

static rgb_color dimmed(rgb_color color, int light) {
    return (rgb_color){(uint8_t)(color.red * light / 255), (uint8_t)(color.green * light / 255),
                       (uint8_t)(color.blue * light / 255)};
}

/* A colour with faint shading, so that the scene shows through it. */
static rgb_color over_scene(const canvas *c, size_t at, rgb_color color) {
    return isnan(c->depth[at]) ? HOLE : dimmed(color, 170 + c->light[at] / 3);
}

/* ---- Depth ---- */

static void draw_depth(canvas *c) {
    const inspected_frame *frame = c->frame;
    load_values(c, frame->depth, c->depth);
    value_range range = frame->range;
    if (range.min == range.max)
        range = quantiles(c->depth, c->pixels, DEPTH_TAIL, 1 - DEPTH_TAIL);
    c->depth_scale = depth_scale(frame->info, range.min, range.max);
    size_t holes = 0;
    for (size_t i = 0; i < c->pixels; i++)
        holes += isnan(c->depth[i]) != 0;
    panel_caption caption = {"depth", "Depth", .scale = c->depth_scale};
    NOTE(caption, "%zu hole%s, in black.", holes, plural((int64_t)holes));
    paint(c, c->depth, &caption);
}

/* The mean difference to the valid neighbours along one axis. */
static double slope_at(const double *here, ptrdiff_t step, int place, int size) {
    double before = place > 0 ? *here - here[-step] : NAN,
           after = place + 1 < size ? here[step] - *here : NAN;
    return isnan(before) ? isnan(after) ? 0 : after : isnan(after) ? before : (before + after) / 2;
}

/* Relief is scaled to the frame's own slopes, so it needs no camera and shows small steps. */
static void draw_shaded(canvas *c) {
    const double *at = c->depth;
    for (int y = 0; y < c->height; y++)
        for (int x = 0; x < c->width; x++, at++)
            c->values[at - c->depth] = isnan(*at) ? NAN
                                                  : fabs(slope_at(at, 1, x, c->width)) +
                                                        fabs(slope_at(at, c->width, y, c->height));
    double span = c->depth_scale.last - c->depth_scale.first;
    double gentle = fmax(quantiles(c->values, c->pixels, 0, GENTLE_SHARE).max,
                         MIN_RELIEF * fabs(span) / c->width);
    double gain = copysign(GENTLE_SLOPE / gentle, span);
    size_t i = 0;
    for (int y = 0; y < c->height; y++)
        for (int x = 0; x < c->width; x++, i++) {
            double right = gain * slope_at(c->depth + i, 1, x, c->width);
            double down = gain * slope_at(c->depth + i, c->width, y, c->height);
            double facing =
                (0.8 - 0.36 * right - 0.48 * down) / sqrt(1 + right * right + down * down);
            c->light[i] = (uint8_t)nearest_byte((float)(125 + 130 * facing));
            c->rgb[i] = isnan(c->depth[i]) ? HOLE : dimmed(WHITE, c->light[i]);
        }
    emit(c, &(panel_caption){"shaded", "Shaded",
                             .note = "Lit from the upper left, with the relief exaggerated."});
}

/* Draws the depth less c->values, where both are valid. */
static void draw_difference(canvas *c, const char *name, const char *title, const char *meaning) {
    const terrace_camera *camera = &c->frame->info->camera;
    double squares = 0, worst = 0, count = 0;
    for (size_t i = 0; i < c->pixels; i++) {
        double difference = c->depth[i] - c->values[i];
        c->flags[i] = (uint8_t)(isnan(difference) ? 0 : difference < 0 ? 1 : 2);
        c->values[i] = difference != 0 ? fabs(difference) : NAN;
        count += c->flags[i] != 0;
        if (!isnan(c->values[i])) {
            squares += difference * difference;
            worst = c->values[i] > worst ? c->values[i] : worst;
        }
    }
    panel_caption caption = {
        name, title,
        .scale =
            difference_scale(camera, quantiles(c->values, c->pixels, 0, 1 - DIFFERENCE_TAIL).max)};
    for (size_t i = 0; i < c->pixels; i++)
        c->values[i] = !c->flags[i]          ? NAN
                       : isnan(c->values[i]) ? 0
                       : c->flags[i] == 1    ? -c->values[i]
                                             : c->values[i];
    NOTE(caption, "%s RMS %s, largest %s.", meaning,
         difference_text(camera, sqrt(squares / fmax(count, 1))).text,
         difference_text(camera, worst).text);
    paint(c, c->values, &caption);
}

/* ---- What the stream holds ---- */

static void draw_regions(canvas *c) {
    static const double GOLDEN_RATIO = 0.6180339887; /* sets close labels far apart on the ramp */
    uint32_t *labels = c->layer.data, count = 0;
    if (!fetch(c, TERRACE_LAYER_REGIONS, labels, sizeof *labels) ||
        !fetch(c, TERRACE_LAYER_BOUNDARIES, c->flags, 1))
        return;
    int64_t cracks = 0;
    for (size_t i = 0; i < c->pixels; i++) {
        double turns = labels[i] * GOLDEN_RATIO;
        rgb_color tint = ramp_color(RAMP_RAINBOW, turns - floor(turns));
        tint = (rgb_color){tint.red / 2 + 128, tint.green / 2 + 128, tint.blue / 2 + 128};
        c->rgb[i] = c->flags[i] ? (rgb_color){30, 30, 110} : over_scene(c, i, tint);
        count = labels[i] > count ? labels[i] : count;
        cracks += __builtin_popcount(c->flags[i]);
    }
    panel_caption caption = {"regions", .title = "Region map"};
    NOTE(caption,
         "%" PRIu32 " region%s. Coded boundaries are dark blue, and %" PRId64
         " pixel edge%s long. Holes are black.",
         count, plural(count), cracks, plural(cracks));
    emit(c, &caption);
}

static void draw_grid(canvas *c) {
    enum {
        COARSEST_OCTAVE = 8,
        MIN_RULED = 4 /* pixels between lines that leave room for colour */
    };
    if (!fetch(c, TERRACE_LAYER_GRID, c->flags, 1))
        return;
    panel_caption caption = {
        "grid", "Sample grid",
        octave_scale(RAMP_RAINBOW, 0, COARSEST_OCTAVE, "pixels between samples"),
        "The finest spacing at which the stream corrects each place; white has no correction. "
        "Finer samples are interpolated."};
    size_t i = 0;
    for (int y = 0; y < c->height; y++)
        for (int x = 0; x < c->width; x++, i++) {
            int octave = c->flags[i] - 1, spacing = octave < 0 ? 0 : 1 << octave;
            rgb_color color = spacing ? scale_color(&caption.scale, octave) : WHITE;
            bool on_line = spacing >= MIN_RULED && (x % spacing == 0 || y % spacing == 0);
            c->rgb[i] = isnan(c->depth[i]) ? HOLE : on_line ? dimmed(color, 150) : color;
        }
    emit(c, &caption);
}

static void draw_prediction(canvas *c) {
    if (!fetch_values(c, TERRACE_LAYER_PREDICTION) ||
        !fetch(c, TERRACE_LAYER_PREDICTION_HOLES, c->flags, 1))
        return;
    for (size_t i = 0; i < c->pixels; i++)
        c->values[i] = c->flags[i] ? NAN : c->values[i];
    paint(
        c, c->values,
        &(panel_caption){"prediction", "Prediction", c->depth_scale,
                         "From the frame or view before, after motion. Black has no prediction."});
    draw_difference(c, "inter-residual", "Inter residual", "The depth less the prediction.");
}

/* Most lossy frames are their surface, which would then only repeat the depth. */
static void draw_surface(canvas *c) {
    if (!fetch_values(c, TERRACE_LAYER_SURFACE) ||
        !memcmp(c->layer.data, c->frame->depth->data, image_bytes(c->frame->depth)))
        return;
    paint(c, c->values,
          &(panel_caption){"surface", "Surface", c->depth_scale,
                           "What the regions and their samples predict, before the residual."});
    draw_difference(c, "residual", "Residual", "The depth less the surface.");
}

static void draw_bits(canvas *c) {
    float *bits = c->layer.data;
    if (!fetch(c, TERRACE_LAYER_BITS, bits, sizeof *bits))
        return;
    double placed = 0;
    for (size_t i = 0; i < c->pixels; i++) {
        placed += bits[i];
        c->values[i] = log2f(bits[i]);
    }
    bool dense = placed > (double)c->pixels / 4; /* as lossless frames are */
    panel_caption caption = {
        "bits", "Where the bits went",
        .scale = octave_scale(RAMP_HEAT, dense ? -4 : -10, dense ? 4 : 2, "bits a pixel")};
    NOTE(caption,
         "Measured while decoding: %.1f%% of the packet. The rest has no place: its header and any "
         "tables, motion, raw samples or JPEG2000 residual.",
         fmin(100 * placed / 8 / (double)c->frame->packet_size, 100));
    paint(c, c->values, &caption);
}

/* ---- Against the original ---- */

/* A single pixel would vanish when the picture is scaled down, so each mark gets a halo. */
static void mark_with_halo(canvas *c, int x, int y) {
    for (ptrdiff_t row = y ? y - 1 : 0; row <= y + 1 && row < c->height; row++)
        for (int column = x ? x - 1 : 0; column <= x + 1 && column < c->width; column++)
            c->rgb[row * c->width + column] =
                c->flags[row * c->width + column] ? FLYING : (rgb_color){255, 150, 110};
}

static void draw_flying(canvas *c) {
    const inspected_frame *frame = c->frame;
    row_pair rows = {0};
    int64_t count = 0;
    c->failed = c->failed || !row_pair_start(&rows, frame->info, frame->original, frame->depth);
    while (!c->failed && row_pair_next(&rows))
        count +=
            mark_flying_pixels(&rows, frame->flying_step, c->flags + (ptrdiff_t)rows.y * c->width);
    row_pair_free(&rows);
    for (size_t i = 0; i < c->pixels; i++)
        c->rgb[i] = over_scene(c, i, WHITE);
    for (int y = 0; y < c->height; y++)
        for (int x = 0; x < c->width; x++)
            if (c->flags[(ptrdiff_t)y * c->width + x])
                mark_with_halo(c, x, y);
    panel_caption caption = {"flying", .title = "Flying pixels"};
    NOTE(caption, "%" PRId64 " in red: over %s from every original value in the 3x3 around.", count,
         difference_text(&frame->info->camera, frame->flying_step).text);
    emit(c, &caption);
}

static void draw_all(canvas *c) {
    draw_depth(c);
    draw_shaded(c);
    if (c->frame->reader) {
        draw_regions(c);
        draw_grid(c);
        draw_prediction(c);
        draw_surface(c);
        draw_bits(c);
    }
    if (c->frame->original) {
        load_values(c, c->frame->original, c->values);
        draw_difference(c, "error", "Error", "The depth less the original.");
        draw_flying(c);
    }
}

bool draw_panels(const inspected_frame *frame, panel_sink *sink, void *context) {
    canvas c = {frame,
                sink,
                context,
                frame->depth->width,
                frame->depth->height,
                .pixels = image_pixels(frame->depth)};
    c.depth = calloc(c.pixels, sizeof *c.depth);
    c.values = calloc(c.pixels, sizeof *c.values);
    c.light = calloc(c.pixels, 1);
    c.flags = calloc(c.pixels, 1);
    bool ready = c.depth && c.values && c.light && c.flags;
    if (!ready)
        cli_out_of_memory();
    ready = ready && image_allocate(&c.layer, c.width, c.height, 1, TERRACE_F32) &&
            image_allocate(&c.picture, c.width, c.height, 3, TERRACE_U8);
    c.rgb = c.picture.data;
    if (ready)
        draw_all(&c);
    free(c.depth);
    free(c.values);
    free(c.light);
    free(c.flags);
    image_free(&c.layer);
    image_free(&c.picture);
    return ready && !c.failed;
}
