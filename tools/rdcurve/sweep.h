/* Measuring the codecs' curves. */
#ifndef RDCURVE_SWEEP_H
#define RDCURVE_SWEEP_H

#include "tools/rdcurve/score.h"

/* `curves` has an empty curve for each of the options' codecs, in order. */
bool sweep(const rd_options *options, const score_rule *rule, rd_curve *curves);

#endif
