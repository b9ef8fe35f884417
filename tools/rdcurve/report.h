/* The table, the CSV and the pictures. */
#ifndef RDCURVE_REPORT_H
#define RDCURVE_REPORT_H

#include "tools/rdcurve/score.h"

#include <stdio.h>

void print_heading(FILE *file, const test_clip *clip);

/* Without an anchor there are no Bjontegaard deltas. */
void print_table(FILE *file, const curve_set *set, const rd_curve *anchor);

void write_csv(FILE *file, const curve_set *set);

/* Adds the points of a file with the columns codec, psnr, and bytes or bpp. With `pixels` 0, for an
 * unknown input, a point has only the rates that its row gives. */
bool read_csv(const char *path, double pixels, curve_set *set);

/* Writes REPORT-1.png and so on: for each point of the first curve, the first frame's view from the
 * original, from that point and from each anchor at the nearest size, each over its errors. */
bool write_pictures(const rd_options *options, const score_rule *rule, const curve_set *set);

#endif
