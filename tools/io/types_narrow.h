/* From the 64-bit samples of a file to a type that the library takes. */
#ifndef IO_TYPES_NARROW_H
#define IO_TYPES_NARROW_H

#include "tools/io/source.h"

/* Converts the frame's integers exactly, and drops the markers that the type cannot be. */
bool narrow_integers(source_frame *frame, terrace_sample_type type, const char *advice);

/* int32, or uint32 if a sample is above its range. */
terrace_sample_type type_for_int64(const io_image *depth);

/* Rounds the frame's doubles and its markers to floats, and sets its `rounding`. No valid sample
 * becomes zero or a declared marker. Fails on a valid sample beyond the range of floats. */
bool round_doubles(source_frame *frame, const nodata_options *named);

#endif
