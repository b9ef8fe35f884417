/* The pool of planes. */
#include "common/pool.h"

#include <stdlib.h>

void trc_pool_free(trc_pool *pool) {
    while (pool->count > 0)
        free(pool->planes[--pool->count].data);
}

void *trc_pool_take(trc_pool *pool, trc_plane_kind kind) {
    int i = 0;
    while (i < pool->count && (pool->planes[i].taken || pool->planes[i].kind != kind))
        i++;
    if (i == pool->count) {
        size_t pixels = (size_t)pool->width * (size_t)pool->height;
        void *data = i < TRC_POOL_PLANES ? calloc(pixels, kind == TRC_BYTE_PLANE ? 1 : 4) : NULL;
        if (!data)
            return NULL;
        pool->planes[pool->count].data = data;
        pool->planes[pool->count++].kind = kind;
    }
    pool->planes[i].taken = true;
    return pool->planes[i].data;
}

static void mark(trc_pool *pool, const void *plane, bool taken) {
    for (int i = 0; i < pool->count; i++)
        if (pool->planes[i].data == plane)
            pool->planes[i].taken = taken;
}

static void mark_picture(trc_pool *pool, const trc_picture *picture, bool taken) {
    mark(pool, picture->plane.samples, taken);
    mark(pool, picture->plane.holes, taken);
    mark(pool, picture->cracks, taken);
    mark(pool, picture->fills, taken);
}

void trc_pool_give(trc_pool *pool, const void *plane) {
    mark(pool, plane, false);
}

bool trc_pool_take_picture(trc_pool *pool, trc_picture *picture, bool cracks, bool fills) {
    *picture = (trc_picture){.plane = {.width = pool->width, .height = pool->height}};
    return (picture->plane.samples = trc_pool_take(pool, TRC_WORD_PLANE)) &&
           (picture->plane.holes = trc_pool_take(pool, TRC_BYTE_PLANE)) &&
           (!cracks || (picture->cracks = trc_pool_take(pool, TRC_BYTE_PLANE))) &&
           (!fills || (picture->fills = trc_pool_take(pool, TRC_FILL_PLANE)));
}

void trc_pool_give_picture(trc_pool *pool, trc_picture *picture) {
    mark_picture(pool, picture, false);
    *picture = (trc_picture){0};
}

void trc_pool_reclaim(trc_pool *pool) {
    for (int i = 0; i < pool->count; i++)
        pool->planes[i].taken = false;
}

void trc_pool_keep(trc_pool *pool, const trc_picture *picture) {
    mark_picture(pool, picture, true);
}
