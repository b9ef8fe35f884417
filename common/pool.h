/* The pool from which an encoder or decoder takes every array of a frame's size. A plane that is
 * given back is the next one taken, so the memory in use is that of the busiest moment, and nothing
 * is allocated once the first frames are done. One thread uses it; slices share what it took. */
#ifndef TRC_POOL_H
#define TRC_POOL_H

#include "common/picture.h"

typedef enum {
    TRC_WORD_PLANE, /* four bytes a pixel */
    TRC_BYTE_PLANE,
    TRC_FILL_PLANE /* words that are seldom written, and kept apart so that their pages stay unused
                    */
} trc_plane_kind;

enum { TRC_POOL_PLANES = 32 + 8 * TERRACE_MAX_VIEWS /* a view has up to two pictures */ };

/* All zeros but for the size is an empty pool. */
typedef struct {
    int width, height;
    int count;
    struct {
        void *data;
        trc_plane_kind kind;
        bool taken;
    } planes[TRC_POOL_PLANES];
} trc_pool;

void trc_pool_free(trc_pool *pool);

/* The plane's content is undefined. Returns NULL when memory runs out. */
void *trc_pool_take(trc_pool *pool, trc_plane_kind kind);
void trc_pool_give(trc_pool *pool, const void *plane); /* takes NULL */

/* Makes a picture with samples and holes, and if asked a region map and fills. */
bool trc_pool_take_picture(trc_pool *pool, trc_picture *picture, bool cracks, bool fills);
/* Leaves the picture all zeros. */
void trc_pool_give_picture(trc_pool *pool, trc_picture *picture);

/* Takes back all planes, so a step that fails need give back none. The pictures that live on are
 * then kept one by one. */
void trc_pool_reclaim(trc_pool *pool);
void trc_pool_keep(trc_pool *pool, const trc_picture *picture);

#endif
