/* The exact part of a packet, which codes every valid sample of a plane as its rank in a table of
 * levels. docs/exact-coder.md describes the design, and docs/format/exact.md the syntax. */
#ifndef TRC_EXACT_EXACT_H
#define TRC_EXACT_EXACT_H

#include "common/buffer.h"
#include "common/dsp/cpu.h"
#include "common/entropy/meter.h"
#include "common/plane.h"
#include "common/tables/model.h"
#include "common/task.h"
#include "common/terrace.h"

/* How ranks are coded: uniformly, by fast.h, or by neural.h with a small or large perceptron. */
typedef enum { TRC_EXACT_RAW, TRC_EXACT_FAST, TRC_EXACT_SMALL, TRC_EXACT_LARGE } trc_exact_method;

/* The part's first byte. */
typedef struct {
    trc_exact_method method;
    /* The level of online training, from 0 to 7. At 0 the small method uses the tiny perceptron,
     * and the fast method has no regression. */
    int training;
    bool residual; /* the levels are added to the prediction */
} trc_exact_mode;

/* Working memory for planes of this width and at most this height. It keeps nothing from one plane
 * to the next, so a frame may be coded as independent slices. */
typedef struct trc_exact trc_exact;

trc_exact *trc_exact_create(const trc_model *model, int width, int height);
void trc_exact_destroy(trc_exact *exact);

/* Replaces the best SIMD level, so that tests can compare the levels. */
void trc_exact_use_simd(trc_exact *exact, trc_simd simd);

/* Has later decoding charge its bits to this meter, or to none if it is NULL. Tables have no place,
 * and are not charged. */
void trc_exact_use_meter(trc_exact *exact, trc_meter *meter);

/* Lets later writing take a second thread, once that task is done; it need not be running. NULL
 * forbids that. The bytes are the same either way. */
void trc_exact_use_thread(trc_exact *exact, trc_task *spare_thread);

/* Fills frame->samples, given its holes and range. `prediction` has holes of its own, and may be
 * NULL. Any bytes decode to some frame within the range, or are refused. */
terrace_status trc_exact_decode(trc_exact *exact, const uint8_t *data, size_t size,
                                const trc_plane *prediction, trc_plane *frame);

/* As that for a joint part, which fills frame->holes too. */
terrace_status trc_exact_decode_joint(trc_exact *exact, const uint8_t *data, size_t size,
                                      trc_plane *frame);

/* The level table, which a writer fills before it calls the functions below. */
struct trc_levels *trc_exact_levels(trc_exact *exact);

/* Appends the part for a plane of ranks. It may stop early once it has written over `limit` bytes.
 */
void trc_exact_write(trc_exact *exact, trc_exact_mode mode, const trc_plane *ranks,
                     const trc_plane *prediction, size_t limit, trc_buffer *out);

/* Appends a joint part, which holds the plane's holes too. joint.h explains `rarity`. */
void trc_exact_write_joint(trc_exact *exact, const trc_plane *ranks, uint32_t rarity,
                           trc_buffer *out);

/* Turns the ranks in frame->samples into the decoded samples. */
void trc_exact_reconstruct(const trc_exact *exact, trc_exact_mode mode, const trc_plane *prediction,
                           trc_plane *frame);

#endif
