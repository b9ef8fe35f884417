// The annex's records (docs/format.md, "Annex").
#ifndef PLAIN_ANNEX_H
#define PLAIN_ANNEX_H

#include "tests/plain/fields.h"
#include "tests/plain/value_map.h"

enum { MAX_MARKERS = 6 };

// What the annexes have said of a view since its key packet, and of its last packet.
typedef struct {
    double peak;
    integer marker_count;
    double markers[MAX_MARKERS];
    bool equirectangular;
    double degrees[4];

    bool dropped;
    bytes metadata;
} annex_state;

// Applies a packet's records, which `annex` starts at and ends with. It refuses nothing.
void read_annex(fields annex, bool key, pixel_type type, annex_state *state);

#endif
