/* Moves borders by rendered error. The label on one side of a straight piece of border is spread
 * over the other side, line by line, and kept to the depth at which that pays most. */
#include "common/dsp/minmax.h"
#include "encoder/synthesis/regions.h"

enum { MAX_PUSH = 48 };

/* A push is given up once its error has risen by more than so many bits could make up for. */
#define MAX_SAVING 7.0F
/* The bits' worth by which the rest of a column may yet lower its error. */
#define MAX_RECOVERY 4.0F

/* A row or column of pixels. */
typedef struct {
    int x, y, count;
    bool vertical;
} trc_line;

static trc_line moved(trc_line line, int by) {
    *(line.vertical ? &line.x : &line.y) += by;
    return line;
}

/* The bits of the corners between a line and the one before it in the direction `way`. Either may
 * be taken to have another label along the line's length; -1 leaves it as it is. */
static float seam_bits(const trc_region_map *map, trc_line line, int way, int before, int own) {
    ptrdiff_t along = line.vertical ? map->pitch : 1, across = line.vertical ? 1 : map->pitch;
    const int16_t *here = map->labels + line.y * map->pitch + line.x, *there = here - way * across;
    int position = (line.vertical ? line.x : line.y) + (way < 0),
        start = line.vertical ? line.y : line.x;
    int a = there[-along], c = here[-along];
    float bits = 0, straight = trc_corner_bits(0, 0, 0, 0, 1, 1);
    /* Corners cost the same when mirrored or transposed. */
    for (int i = 0; i <= line.count; i++) {
        int b = before >= 0 && i < line.count ? before : there[i * along];
        int d = own >= 0 && i < line.count ? own : here[i * along];
        bits += a != b || c != d         ? trc_corner_bits(start + i, position, a, b, c, d)
                : a != c && (a | c) >= 0 ? straight
                                         : 0;
        a = b;
        c = d;
    }
    return bits;
}

/* The rise in error for `depth` columns, from the line on. It stops early once it is past `max`. */
static float try_columns(const trc_region_map *map, trc_line line, int way, int depth, int label,
                         float max) {
    float rise = 0;
    for (int i = 0; i < line.count && rise <= max; i++)
        rise += trc_try_label(map, way < 0 ? line.x - depth + 1 : line.x, line.y + i, depth, label);
    return rise;
}

/* The same for the rows from `start` up to `depth`. Unlike columns, rows add up. */
static float try_rows(const trc_region_map *map, trc_line line, int way, int start, int depth,
                      int label, float max) {
    float rise = 0;
    for (int i = start; i < depth && rise <= max; i++)
        rise += trc_try_label(map, line.x, line.y + way * i, line.count, label);
    return rise;
}

/* Spreads a label over the line and onwards in the direction `way`, as far as that pays. A depth is
 * rendered only if the error is falling, or if it would pay at the error of the last one. */
static void push(trc_region_map *map, trc_line first, int way, int label) {
    int position = first.vertical ? first.x : first.y;
    int room = way < 0 ? position + 1 : (first.vertical ? map->width : map->height) - position;
    float error = 0, behind = -seam_bits(map, first, way, -1, -1), min_bits = INFINITY,
          best = -0.01F * map->lambda;
    float best_bits = 0, max_saving = MAX_SAVING + 0.1F * (float)first.count;
    int best_depth = 0, rendered = 0;
    for (int depth = 1; depth <= trc_min(room, MAX_PUSH); depth++) {
        trc_line line = moved(first, way * (depth - 1)), next = moved(line, way);
        behind += seam_bits(map, line, way, depth > 1 ? label : -1, label) -
                  seam_bits(map, next, way, -1, -1);
        float bits = behind + seam_bits(map, next, way, label, -1);
        bool falling = depth == 1 || (error < 0 && !(first.vertical && (depth & (depth - 1))));
        if (!falling && (bits >= min_bits || error + map->lambda * bits >= best)) {
            if (error > map->lambda * (max_saving - behind))
                break;
            continue;
        }
        float hopeless = best + map->lambda * (max_saving - trc_minf(bits, 0));
        if (first.vertical)
            error = try_columns(map, first, way, depth, label,
                                best + map->lambda * (MAX_RECOVERY - bits));
        else
            error += try_rows(map, first, way, rendered, depth, label, hopeless - error);
        if (error > hopeless)
            break;
        rendered = depth;
        min_bits = trc_minf(bits, min_bits);
        if (error + map->lambda * bits < best) {
            best = error + map->lambda * bits;
            best_bits = bits;
            best_depth = depth;
        }
    }
    map->saved -= best_bits;
    int start = way < 0 ? position - best_depth + 1 : position;
    for (int i = 0; best_depth && i < (first.vertical ? first.count : best_depth); i++) {
        if (first.vertical)
            trc_set_label(map, start, first.y + i, best_depth, label);
        else
            trc_set_label(map, first.x, start + i, first.count, label);
    }
}

/* Pushes the pieces of border that start at a pixel, with the pushing label before it in the
 * direction `way`: the piece against this pixel's label, and the whole side of the pusher. */
static void try_pieces(trc_region_map *map, trc_line line, int way) {
    ptrdiff_t along = line.vertical ? map->pitch : 1, across = line.vertical ? 1 : map->pitch;
    const int16_t *here = map->labels + line.y * map->pitch + line.x, *there = here - way * across;
    int label = *there, own = *here;
    bool side_goes_on = there[-along] == label && here[-along] != label;
    if (label == own || (side_goes_on && here[-along] == own))
        return;
    while (there[line.count * along] == label && here[line.count * along] == own)
        line.count++;
    trc_line side = line;
    while (!side_goes_on && there[side.count * along] == label && here[side.count * along] != label)
        side.count++;
    if (side.count > line.count)
        push(map, side, way, label);
    if (*here == own)
        push(map, line, way, label);
}

void trc_move_borders(trc_region_map *map) {
    for (int y = 0; y < map->height && !trc_met_quota(map); y++) {
        const int16_t *row = map->labels + y * map->pitch;
        for (int x = 0; x < map->width; x++) {
            if (y > 0 && row[x] != row[x - map->pitch]) {
                try_pieces(map, (trc_line){x, y, 1, false}, 1);
                try_pieces(map, (trc_line){x, y - 1, 1, false}, -1);
            }
            if (x > 0 && row[x] != row[x - 1]) {
                try_pieces(map, (trc_line){x, y, 1, true}, 1);
                try_pieces(map, (trc_line){x - 1, y, 1, true}, -1);
            }
        }
    }
}
