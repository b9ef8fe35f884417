/* The fast model: a short predictor, and a static table of odds for each context. */
#ifndef TRC_EXACT_FAST_H
#define TRC_EXACT_FAST_H

#include "common/entropy/coder.h"
#include "common/exact/band.h"

typedef struct trc_fast trc_fast;

trc_fast *trc_fast_create(void);
void trc_fast_destroy(trc_fast *fast);

/* Both code the odds through `coder`, and the ranks as a body of bytes that they hold apart. */
void trc_fast_write(trc_fast *fast, trc_simd simd, bool regresses, trc_band *band,
                    const trc_plane *ranks, trc_coder *coder, trc_buffer *body);
bool trc_fast_read(trc_fast *fast, trc_simd simd, bool regresses, trc_band *band,
                   const trc_plane *ranks, trc_coder *coder, const uint8_t *body, size_t size);

#endif
