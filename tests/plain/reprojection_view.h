// The prediction while it is being drawn, from the frame before or from another view.
#ifndef PLAIN_REPROJECTION_VIEW_H
#define PLAIN_REPROJECTION_VIEW_H

#include "tests/plain/motion.h"

enum { LEFT, UP, RIGHT, DOWN };

typedef struct {
    enum { EMPTY, HOLE, VALID } kind;
    integer sample;
    bool crack[4];
} pixel;

typedef struct {
    bool inverse;
    integer offset;
    const plane *from;
    const region_map *cracks;
    integer width, height;
    pixel *pixels;
} view;

// All its pixels are empty.
view start_view(prediction reference, bool inverse, integer offset);

bool nearer(const view *v, integer a, integer b);
bool same_surface(const view *v, integer a, integer b);

// NULL outside the frame.
pixel *pixel_at(const view *v, integer x, integer y);

// Projects pixel (x, y) as if its sample were s, and draws it unless it is dropped.
typedef void projection(const view *v, const void *map, integer x, integer y, integer s);
void project_all(const view *v, projection *project, const void *map);

// Draws pixel (x, y) at (X, Y) = (to_x, to_y), with V = value.
void draw(const view *v, integer x, integer y, integer to_x, integer to_y, integer value);

void fill_singles(const view *v);
void fill_runs(const view *v, bool columns, integer longest);

prediction finish_view(const view *v, bool has_regions);

#endif
