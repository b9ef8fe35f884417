/* Depth as a PLY point cloud. */
#include "tools/camera/geometry.h"
#include "tools/io/samples.h"
#include "tools/render/layer.h"
#include "tools/runtime/message.h"

#include <stdlib.h>
#include <string.h>

enum { POSITION_SIZE = 3 * sizeof(float), COLOR_SIZE = 3 };

static size_t count_points(const render_view *view, float *nearness) {
    size_t count = 0;
    for (int y = 0; y < view->depth->height; y++) {
        view_nearness(view, true, y, nearness);
        for (int x = 0; x < view->depth->width; x++)
            count += nearness[x] > FARTHEST;
    }
    return count;
}

static bool write_points(io_output *output, const render_view *view, bool colored, float *nearness,
                         uint8_t *records) {
    matrix3 rays = camera_rays(&view->info.camera);
    terrace_pose pose = camera_pose(&view->info.camera);
    double mirror = camera_mirror(&view->info.camera);
    for (int y = 0; y < view->depth->height; y++) {
        view_nearness(view, true, y, nearness);
        uint8_t *next = records;
        for (int x = 0; x < view->depth->width; x++) {
            if (!(nearness[x] > FARTHEST))
                continue;
            double ray[3] = {x, y, 1};
            float position[3];
            matrix_apply(rays, ray, ray);
            for (int i = 0; i < 3; i++)
                position[i] = (float)(mirror * pose.position[i] + ray[i] / nearness[x]);
            next = mempcpy(next, position, POSITION_SIZE);
            if (colored)
                next = mempcpy(next,
                               (uint8_t *)view->color->data + y * image_stride(view->color) + 3 * x,
                               COLOR_SIZE);
        }
        if (!output_write(output, records, (size_t)(next - records)))
            return false;
    }
    return true;
}

bool write_point_cloud(io_output *output, const render_view *views, int count) {
    float *nearness = calloc(views->depth->width, sizeof(float) + POSITION_SIZE + COLOR_SIZE);
    if (!nearness)
        return cli_out_of_memory();
    size_t points = 0;
    bool colored = true, ok = true;
    for (int i = 0; i < count; i++) {
        points += count_points(&views[i], nearness);
        colored = colored && views[i].color;
    }
    fprintf(output->file,
            "ply\nformat binary_%s_endian 1.0\nelement vertex %zu\n"
            "property float x\nproperty float y\nproperty float z\n%send_header\n",
            HOST_IS_BIG_ENDIAN ? "big" : "little", points,
            colored ? "property uchar red\nproperty uchar green\nproperty uchar blue\n" : "");
    for (int i = 0; ok && i < count; i++)
        ok = write_points(output, &views[i], colored, nearness,
                          (uint8_t *)(nearness + views->depth->width));
    free(nearness);
    return ok;
}
