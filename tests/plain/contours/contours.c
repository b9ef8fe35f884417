// Choosing a mode.
#include "tests/plain/contours/contours.h"

#include "tests/plain/contours/modes.h"

#include <string.h>

static void trace_outline(message *m, plane *frame, const plane *predicted) {
    corners c = outline_corners(frame->width, frame->height, predicted);
    read_traced_cracks(m, &c);
    for (integer x = 0; x < frame->width; x++) {
        bool odd = false;
        for (integer y = 0; y < frame->height; y++) {
            odd ^= has_crack(&c, (point){x, y}, EAST);
            frame->hole[y * frame->width + x] = odd;
        }
    }
}

void decode_hole_mask(bytes part, plane *frame, const plane *predicted) {
    message m = start_message(part);
    if (!bits(&m, 1))
        return;
    if (predicted && !bits(&m, 1))
        memcpy(frame->hole, predicted->hole, frame->width * frame->height * sizeof(bool));
    else if (!bits(&m, 1))
        trace_outline(&m, frame, predicted);
    else
        read_mask_by_rows(&m, frame, predicted, !bits(&m, 1));
}

void decode_region_map(bytes part, region_map *map, const plane *holes,
                       const region_map *predicted) {
    message m = start_message(part);
    if (!bits(&m, 1))
        return;
    corners c = region_corners(holes, predicted);
    if (bits(&m, 1))
        read_chain_code(&m, &c);
    else
        read_traced_cracks(&m, &c);
    for (integer y = 0; y < map->height; y++) {
        for (integer x = 0; x < map->width; x++) {
            if (!is_valid(holes, x, y))
                continue;
            point p = {x, y};
            map->left[y * map->width + x] = is_valid(holes, x - 1, y) && has_crack(&c, p, SOUTH);
            map->up[y * map->width + x] = is_valid(holes, x, y - 1) && has_crack(&c, p, EAST);
        }
    }
}
