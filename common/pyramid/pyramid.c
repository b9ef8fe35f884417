/* The pyramid's memory, and its fitting to a frame. */
#include "common/pyramid/pyramid.h"

#include "common/pyramid/reference.h"

bool trc_pyramid_init(trc_pyramid *pyramid, const trc_model *model, int width, int height) {
    *pyramid = (trc_pyramid){.networks = {model->pyramid_intra, model->pyramid_inter},
                             .rows = calloc(3, (size_t)width + TRC_ROW_PADDING)};
    return pyramid->rows && trc_shape_init(&pyramid->shape, width, height);
}

bool trc_pyramid_prepare(trc_pyramid *pyramid, const trc_plane *frame, const trc_layout *layout) {
    trc_shape *shape = &pyramid->shape;
    pyramid->predicted = layout->prediction != NULL;
    /* Pixels have neither traces nor changes; naming the samples spares their memory. */
    if (!trc_shape_build(shape, frame->holes, layout->cracks, layout->bridged) ||
        !trc_field_fit(&pyramid->values, shape, frame->samples) ||
        !trc_field_fit(&pyramid->traces, shape, frame->samples))
        return false;
    if (!layout->prediction)
        return true;
    if (!trc_field_fit(&pyramid->changes, shape, frame->samples) ||
        !trc_field_fit(&pyramid->reference, shape, layout->prediction->samples))
        return false;
    trc_fit_reference(pyramid->reference.levels[0], shape->levels, frame, layout);
    trc_field_average(&pyramid->reference, shape);
    return true;
}

void trc_pyramid_free(trc_pyramid *pyramid) {
    trc_shape_free(&pyramid->shape);
    trc_field_free(&pyramid->values);
    trc_field_free(&pyramid->traces);
    trc_field_free(&pyramid->reference);
    trc_field_free(&pyramid->changes);
    free(pyramid->rows);
}
