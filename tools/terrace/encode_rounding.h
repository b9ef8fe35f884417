/* Doubles are coded as floats. So that each bound holds against the doubles, a share of it is set
 * aside for that rounding, and the encoder gets the rest. */
#ifndef TERRACE_ENCODE_ROUNDING_H
#define TERRACE_ENCODE_ROUNDING_H

#include "tools/io/source_set.h"

typedef struct {
    terrace_settings requested;
    double rms_error[TERRACE_MAX_VIEWS]; /* that the PSNR or the RMS error allows in each view */
    bool unlimited;                      /* nothing is promised that rounding could break */
    double share;                        /* of each bound, from 0 to 1 */
} rounding_budget;

/* Sets the budget from a part's first frames, and tightens the settings by it. Fails if rounding
 * alone breaks a bound, or if coding is lossless and not `may_round`. */
bool rounding_reserve(rounding_budget *budget, const frame_set *first,
                      const terrace_stream_info *infos, int views, bool may_round,
                      terrace_settings *settings);

/* If not, the frame must start a new part. */
bool rounding_fits(const rounding_budget *budget, int view, const source_frame *frame);

#endif
