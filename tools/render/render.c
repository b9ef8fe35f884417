/* The library's renderer, for the tools' images. */
#include "tools/render/render.h"

#include "tools/io/yuv.h"
#include "tools/runtime/message.h"

#include <limits.h>
#include <stdlib.h>

struct renderer {
    terrace_renderer *library;
    int width, height, count;
    terrace_view *views;
    io_image picture;
};

static terrace_picture library_picture(const io_image *image) {
    yuv_layout yuv = image->yuv;
    terrace_picture picture = {image->width, image->height, .bits = yuv.bits,
                               .planes = {image->data}, .strides = {image_stride(image)}};
    if (!yuv.bits)
        return picture;
    picture.layout = yuv.luma_only ? TERRACE_LAYOUT_YUV400
                     : yuv.down    ? TERRACE_LAYOUT_YUV420
                     : yuv.across  ? TERRACE_LAYOUT_YUV422
                                   : TERRACE_LAYOUT_YUV444;
    size_t size = sample_size(image->type);
    for (int plane = 0; plane < (yuv.luma_only ? 1 : 3); plane++) {
        picture.planes[plane] = (uint8_t *)image->data + size * yuv_plane_start(image, plane);
        picture.strides[plane] = size * chroma_extent(image->width, plane ? yuv.across : 0);
    }
    return picture;
}

terrace_view library_view(const render_view *view) {
    const io_image *depth = view->depth;
    terrace_view out = {view->info, depth->data, image_stride(depth), .shift = view->shift,
                        .offset = view->offset};
    out.info.format.width = depth->width;
    out.info.format.height = depth->height;
    out.info.format.type = depth->type;
    if (view->color)
        out.color = library_picture(view->color);
    return out;
}

renderer *renderer_create(int width, int height, int view_count) {
    const terrace_limits limits = {.max_side = INT_MAX, .max_pixels = INT64_MAX};
    renderer *self = calloc(1, sizeof *self);
    if (self) {
        *self = (renderer){.width = width, .height = height, .count = view_count};
        self->views = calloc(view_count, sizeof *self->views);
    }
    if (self && self->views && !terrace_renderer_create(&limits, &self->library, NULL))
        return self;
    renderer_destroy(self);
    cli_out_of_memory();
    return NULL;
}

void renderer_destroy(renderer *self) {
    if (!self)
        return;
    terrace_renderer_destroy(self->library);
    free(self->views);
    image_free(&self->picture);
    free(self);
}

const io_image *render_for(renderer *self, const render_view *views,
                           const terrace_stream_info *target) {
    if (!color_allocate(&self->picture, target ? target->format.width : self->width,
                        target ? target->format.height : self->height, views->color->yuv))
        return NULL;
    for (int i = 0; i < self->count; i++)
        self->views[i] = library_view(&views[i]);
    terrace_picture picture = library_picture(&self->picture);
    terrace_error error;
    if (!terrace_render(self->library, self->views, self->count, target, &picture, &error))
        return &self->picture;
    cli_fail("cannot render: %s", error.message);
    return NULL;
}

const io_image *render(renderer *self, const render_view *views, const terrace_camera *target) {
    if (!target)
        return render_for(self, views, NULL);
    terrace_stream_info info = {{.width = self->width, .height = self->height}, .camera = *target};
    return render_for(self, views, &info);
}

bool render_can_shift(const char *path, const terrace_camera *camera) {
    return camera->meaning != TERRACE_MEANING_LINEAR ||
           cli_usage("%s: holds distance, and --shift is for disparity; render with cameras", path);
}

static double squared_error(const io_image *a, const io_image *b, size_t samples) {
    int64_t sum = 0;
    if (a->type == TERRACE_U8) {
        const uint8_t *first = a->data, *second = b->data;
        for (size_t i = 0; i < samples; i++)
            sum += (first[i] - second[i]) * (first[i] - second[i]);
    } else {
        const uint16_t *first = a->data, *second = b->data;
        for (size_t i = 0; i < samples; i++)
            sum += (int64_t)(first[i] - second[i]) * (first[i] - second[i]);
    }
    return (double)sum;
}

double picture_squared_error(const io_image *a, const io_image *b) {
    return squared_error(a, b, color_samples(a));
}

double luma_squared_error(const io_image *a, const io_image *b) {
    return squared_error(a, b, image_pixels(a));
}
