/* Random choices in the pyramid: the real encoder's decisions, now and then overruled. */
#include "encoder/samples/pyramid.h"
#include "tests/random/sections/sections.h"

typedef struct {
    trc_pyramid_chooser real;
    const whims *rates;
} overruler;

static int skip(trc_pyramid_chooser *chooser, int k, int32_t node, int count,
                uint32_t probability) {
    const overruler *o = chooser->user;
    if (one_in(o->rates->c, o->rates->wild_flags))
        return from_to(o->rates->c, 0, count);
    return o->real.skip(chooser, k, node, count, probability);
}

static int32_t quantise(trc_pyramid_chooser *chooser, int k, int32_t node, int64_t error,
                        int32_t step, const trc_index_model *model) {
    const overruler *o = chooser->user;
    const whims *w = o->rates;
    if (one_in(w->c, w->wild_indices))
        return (int32_t)any_signed(w->c, one_in(w->c, 8) ? 1 << 27 : 4);
    if (k < 3 && !one_in(w->c, w->heeded))
        return 0;
    return o->real.quantise(chooser, k, node, error, step, model);
}

void write_pyramid(whims *w, const trc_plane *source, double step, canvas *on, trc_buffer *out) {
    trc_samples_job job = {
        .source = source,
        .side = {on->cracks, on->prediction, on->predicted_cracks, new_values(source)},
        .decoded = on->plane.samples,
        .bridged = one_in(w->c, 4)};
    trc_pyramid_encoder *encoder = must(trc_pyramid_encoder_create(
        trc_latest_model(), trc_simd_best(), source->width, source->height));
    if (!trc_pyramid_encoder_prepare(encoder, &job))
        must(NULL);
    trc_pyramid_chooser *chooser = trc_pyramid_encoder_chooser(encoder);
    overruler o = {*chooser, w};
    *chooser = (trc_pyramid_chooser){o.real.targets, skip, quantise, NULL, &o, NULL};
    int finest = one_in(w->c, 4) ? (int)any_size(w->c, 7) : 0;
    trc_pyramid_encoder_pass(encoder, step, finest, from_to(w->c, 0, TRC_GRADES - 1), out);
    free(job.side.reference);
    trc_pyramid_encoder_destroy(encoder);
}
