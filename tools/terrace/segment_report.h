/* What terrace segment shows of a segmented frame: a picture, and the regions as JSON. */
#ifndef TERRACE_SEGMENT_REPORT_H
#define TERRACE_SEGMENT_REPORT_H

#include "tools/io/source.h"

#include <stdio.h>

typedef struct {
    terrace_stream_info info; /* with the camera that the segmenter assumes, where none is known */
    const source_frame *frame;
    io_image labels;
    int region_count;
    io_image distance; /* each pixel's z; NaN at holes, and infinite where the camera gives none */
} segmented_frame;

/* Fills in info and distance, given the frame. */
bool segmented_frame_measure(segmented_frame *segmented, const terrace_stream_info *info);

/* Tints the regions over the colour image, or over the shaded depth, and outlines them. */
bool draw_regions(const segmented_frame *segmented, io_image *picture);

/* Prints a list with each region's size, box and plane. */
bool print_regions_json(FILE *file, const segmented_frame *segmented);

#endif
