/* The few drawing operations that a plot needs, and the file formats that carry them out. */
#ifndef RDCURVE_CANVAS_H
#define RDCURVE_CANVAS_H

#include "tools/io/image.h"

#include <stdio.h>

/* From the page's top left corner. */
typedef struct {
    double x, y;
} canvas_point;

enum { MAX_DASHES = 6 };

/* Colours are 0xRRGGBB. */
typedef struct {
    unsigned color;
    double width;
    double dashes[MAX_DASHES + 1]; /* lengths on and off, up to the first 0 */
    bool filled;                   /* the path is closed, and painted with `fill` */
    unsigned fill;
} path_style;

typedef enum { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT } text_align;

typedef struct {
    double size;
    text_align align;
    unsigned color;
    bool upward;
} text_style;

typedef struct canvas canvas;

typedef struct {
    void (*begin)(canvas *page, double width, double height);
    void (*path)(canvas *page, const canvas_point *points, int count, const path_style *style);
    /* `at` is on the baseline. The text is printable UTF-8. */
    void (*text)(canvas *page, canvas_point at, const char *text, text_style style);
    /* Confines drawing to the box between two corners, until it is called with NULL. */
    void (*clip)(canvas *page, const canvas_point *corners);
    bool (*end)(canvas *page);
} canvas_format;

struct canvas {
    const canvas_format *format;
    FILE *file;
    void *state; /* the format's own */
};

const canvas_format *canvas_svg(void);
const canvas_format *canvas_pdf(void); /* NULL in a build without cairo */

/* Writes ASCII text in black along the top of a box of an RGB picture, smaller if it would not fit.
 * A build without cairo writes nothing. */
bool label_picture(io_image *picture, int x, int y, int width, int height, const char *text);

#endif
