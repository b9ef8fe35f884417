/* Random choices in the pyramid: the real quantiser, now and then overruled. */
#include "encoder/samples/pyramid.h"
#include "tests/random/sections/sections.h"

typedef struct {
    trc_pyramid_encoder quantiser; /* first, so that the walk's calls find the rest */
    trc_chooser wise;
    whims *whims;
} fickle_quantiser;

static int flag(trc_chooser *chooser, int level, int32_t node, int count, uint32_t probability) {
    const fickle_quantiser *q = (fickle_quantiser *)chooser;
    if (one_in(q->whims->c, q->whims->wild_flags))
        return from_to(q->whims->c, 0, count);
    return q->wise.flag(chooser, level, node, count, probability);
}

static int32_t quantise(trc_chooser *chooser, int level, int32_t node, int64_t error, int32_t step,
                        const trc_expectation *expected) {
    const fickle_quantiser *q = (fickle_quantiser *)chooser;
    const whims *w = q->whims;
    if (one_in(w->c, w->wild_indices))
        return (int32_t)any_signed(w->c, one_in(w->c, 8) ? 1 << 27 : 4);
    if (level < 3 && !one_in(w->c, w->heeded))
        return 0;
    return q->wise.quantise(chooser, level, node, error, step, expected);
}

void write_pyramid(whims *w, const trc_plane *source, double step, canvas *on, trc_buffer *out) {
    trc_plane copy = working_copy(on);
    fickle_quantiser q = {.whims = w};
    trc_layout layout = {on->cracks, one_in(w->c, 4), on->prediction ? &copy : NULL,
                         on->predicted_cracks};
    if (!trc_pyramid_encoder_init(&q.quantiser, trc_latest_model(), source->width,
                                  source->height) ||
        !trc_pyramid_encoder_prepare(&q.quantiser, source, &layout, NULL, on->plane.samples))
        must(NULL);
    q.wise = q.quantiser.chooser;
    q.quantiser.chooser.flag = flag;
    q.quantiser.chooser.quantise = quantise;
    int finest = one_in(w->c, 4) ? (int)any_size(w->c, 7) : 0;
    trc_pyramid_encoder_pass(&q.quantiser, step, finest, from_to(w->c, 0, TRC_GRADES - 1), out);
    free(copy.samples);
    trc_pyramid_encoder_free(&q.quantiser);
}
