/* Measures of the damage to shapes: flying pixels, the error of surface normals, and flicker. */
#ifndef TERRACE_COMPARE_GEOMETRY_H
#define TERRACE_COMPARE_GEOMETRY_H

#include "common/dsp/cpu.h"
#include "tools/terrace/compare_rows.h"

/* Of the peak: above a sensor's noise, and below the step at an object's outline. */
#define DEFAULT_EDGE_SHARE 0.02

/* Marks with 1 the row's flying pixels, the others with 0, and returns how many fly. A valid
 * decoded pixel flies if it is further than `step` from every valid original of the 3x3 around it.
 */
int mark_flying_pixels(const row_pair *pair, double step, uint8_t *marks);

/* All zeros is empty. */
typedef struct {
    int64_t flying_pixels;
    int64_t normals; /* of pixels whose 3x3 is valid on both sides */
    double angles;   /* between those, summed in radians */
    int64_t changes; /* of the error, at pixels that are valid on both sides in successive frames */
    double squared_changes;

    bool has_last_errors;
    io_image last_errors, marks, scratch;
} geometry_tally;

/* Fails for lack of memory. With `has_next`, the errors are kept for the next frame's flicker. */
bool geometry_start_frame(geometry_tally *tally, const row_pair *pair, bool has_next);
void geometry_row(geometry_tally *tally, const row_pair *pair, double step);
void geometry_free(geometry_tally *tally);

double mean_normal_error_degrees(const geometry_tally *tally);
double rms_flicker(const geometry_tally *tally); /* in stored units */

typedef struct {
    int (*mark_flying)(const row_pair *pair, double step, uint8_t *marks);
    void (*add_row)(geometry_tally *tally, const row_pair *pair, double step);
} geometry_kernels;
TRC_DECLARE_KERNELS(geometry_kernels)

#endif
