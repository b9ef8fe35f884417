/* Depth as a PLY point cloud. */
#include "tools/io/samples.h"
#include "tools/render/render.h"
#include "tools/runtime/message.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { POSITION_SIZE = 3 * sizeof(float), COLOR_SIZE = 3, RUN = 1024 };

/* Returns the view's points, to be freed, and adds the valid ones to the count. */
static float *find_points(const render_view *view, size_t *count) {
    size_t pixels = image_pixels(view->depth);
    float *points = calloc(pixels, POSITION_SIZE);
    if (!points) {
        cli_out_of_memory();
        return NULL;
    }
    terrace_view seen = library_view(view);
    terrace_error error;
    if (terrace_view_points(&seen, points, &error)) {
        cli_fail("cannot make a point cloud: %s", error.message);
        free(points);
        return NULL;
    }
    for (size_t i = 0; i < pixels; i++)
        *count += !isnan(points[3 * i]);
    return points;
}

/* The colour under the centre of a depth pixel. */
static const uint8_t *color_of(const render_view *view, size_t x, size_t y) {
    const io_image *color = view->color, *depth = view->depth;
    if (color->width != depth->width || color->height != depth->height) {
        x = (2 * x + 1) * color->width / (2 * (size_t)depth->width);
        y = (2 * y + 1) * color->height / (2 * (size_t)depth->height);
    }
    return (const uint8_t *)color->data + y * image_stride(color) + COLOR_SIZE * x;
}

static bool write_points(io_output *output, const render_view *view, bool colored,
                         const float *points) {
    uint8_t records[RUN * (POSITION_SIZE + COLOR_SIZE)], *next = records;
    for (int y = 0; y < view->depth->height; y++)
        for (int x = 0; x < view->depth->width; x++, points += 3) {
            if (isnan(*points))
                continue;
            next = mempcpy(next, points, POSITION_SIZE);
            if (colored)
                next = mempcpy(next, color_of(view, x, y), COLOR_SIZE);
            if (records + sizeof records - next >= POSITION_SIZE + COLOR_SIZE)
                continue;
            if (!output_write(output, records, (size_t)(next - records)))
                return false;
            next = records;
        }
    return output_write(output, records, (size_t)(next - records));
}

bool write_point_cloud(io_output *output, const render_view *views, int count) {
    float **points = (float **)calloc(count, sizeof *points);
    if (!points)
        return cli_out_of_memory();
    size_t total = 0;
    bool colored = true, ok = true;
    for (int i = 0; ok && i < count; i++) {
        points[i] = find_points(&views[i], &total);
        ok = points[i];
        colored = colored && views[i].color;
    }
    fprintf(output->file,
            "ply\nformat binary_%s_endian 1.0\nelement vertex %zu\n"
            "property float x\nproperty float y\nproperty float z\n%send_header\n",
            HOST_IS_BIG_ENDIAN ? "big" : "little", total,
            colored ? "property uchar red\nproperty uchar green\nproperty uchar blue\n" : "");
    for (int i = 0; i < count; i++) {
        ok = ok && write_points(output, &views[i], colored, points[i]);
        free(points[i]);
    }
    free((void *)points);
    return ok;
}
