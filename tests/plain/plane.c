// Planes and region maps.
#include "tests/plain/plane.h"

#include <string.h>

plane *new_plane(integer width, integer height, integer lowest, integer highest) {
    plane *p = ALLOCATE(plane, 1);
    *p = (plane){.width = width, .height = height, .lowest = lowest, .highest = highest};
    p->hole = ALLOCATE(bool, (width * height));
    p->sample = ALLOCATE(integer, (width * height));
    return p;
}

plane *copy_plane(const plane *from) {
    plane *p = new_plane(from->width, from->height, from->lowest, from->highest);
    memcpy(p->hole, from->hole, p->width * p->height * sizeof(bool));
    memcpy(p->sample, from->sample, p->width * p->height * sizeof(integer));
    return p;
}

region_map *new_region_map(integer width, integer height) {
    region_map *map = ALLOCATE(region_map, 1);
    *map = (region_map){.width = width, .height = height};
    map->left = ALLOCATE(bool, (width * height));
    map->up = ALLOCATE(bool, (width * height));
    return map;
}

region_map *copy_region_map(const region_map *from) {
    region_map *map = new_region_map(from->width, from->height);
    memcpy(map->left, from->left, map->width * map->height * sizeof(bool));
    memcpy(map->up, from->up, map->width * map->height * sizeof(bool));
    return map;
}

plane *plane_rows(const plane *whole, integer first, integer count) {
    if (!whole)
        return NULL;
    plane *rows = ALLOCATE(plane, 1);
    *rows = *whole;
    rows->height = count;
    rows->hole += first * whole->width;
    rows->sample += first * whole->width;
    return rows;
}

region_map *region_map_rows(const region_map *whole, integer first, integer count) {
    if (!whole)
        return NULL;
    region_map *rows = ALLOCATE(region_map, 1);
    *rows = *whole;
    rows->height = count;
    rows->left += first * whole->width;
    rows->up += first * whole->width;
    if (whole->unseen) {
        rows->step_left += first * whole->width;
        rows->step_up += first * whole->width;
        rows->unseen += first * whole->width;
    }
    return rows;
}
