/* Codes a hole mask row by row: as runs where all around is alike, and elsewhere pixel by pixel. */
#ifndef TRC_RASTER_H
#define TRC_RASTER_H

#include "common/entropy/coder.h"

typedef struct trc_raster trc_raster;

/* Free it with free. */
trc_raster *trc_raster_create(int width, int height);

/* A pixel's odds come from one small context or, if `mixed`, from several, at five times the cost.
 */
void trc_code_raster(trc_raster *raster, trc_coder *coder, uint8_t *holes, const uint8_t *predicted,
                     bool mixed);

#endif
