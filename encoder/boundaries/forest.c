/* Selects the cracks that pay. It grows maximum spanning trees along the best cracks, and then
 * keeps, by dynamic programming, the subtrees whose gain covers their start, ends and forks. */
#include <math.h>
#include <stdlib.h>

#include "encoder/boundaries/chain.h"

/* What a boundary costs besides its cracks, in the region map and in the samples. An open end lets
 * two surfaces share a mean; an end at a hole or the border makes the start cheaper; a loop adds a
 * region. */
typedef struct {
    float start, fork, open_end, anchored_end, loop;
} overheads;

static const overheads COARSE_OVERHEADS = {1, 0.5F, 5, 0, 0};
static const overheads FULL_OVERHEADS = {11, 2, 13, -5, 3};

/* A coarse selection lowers the threshold to this share. Less finds more long, faint, straight
 * edges, and leaves more to straighten. */
static const float COARSE_THRESHOLD = 0.65F;
/* Steps under this share of the threshold are not followed. */
static const float MIN_STEP_RATIO = 0.4F;
static const float MAX_GAIN = 6.5F;
/* A tree stops growing where a run of poor cracks has lost this much. */
static const float MAX_CREDIT = 12;

/* A larger tree is grown in parts, and the cracks between those count as closing loops. */
enum { MAX_NODES = 1 << 17, NONE = -1 };

/* A crack, and the corner at its far end. */
typedef struct {
    int32_t corner, parent;
    int32_t next;        /* in its queue */
    float gain, credit;  /* the credit is the capped sum of the gains from the root */
    float joined, apart; /* the subtree's best gain, with and without this corner */
    uint8_t heading;
    uint8_t branches; /* children worth joining */
    bool closed;      /* meets another crack */
    bool wanted;      /* its parent gains by this crack */
    bool kept;        /* its corner is in the selection */
} node;

struct trc_forest {
    trc_graph *graph;
    const uint8_t *levels;
    bool pruning;
    overheads costs;
    float gains[LEVELS];
    int lowest; /* the level that is still followed */
    int32_t queues[LEVELS];
    int highest;   /* no queue above this one holds a node */
    size_t cracks; /* joined so far, in all trees */
    int32_t count, capacity;
    node nodes[];
};

trc_forest *trc_forest_create(size_t corners) {
    size_t capacity = corners < MAX_NODES / 4 ? 4 * corners : MAX_NODES;
    trc_forest *forest = malloc(sizeof *forest + capacity * sizeof(node));
    if (forest)
        forest->capacity = (int32_t)capacity;
    return forest;
}

/* Queues the cracks that lead on from a node's corner. */
static void queue_children(trc_forest *forest, int32_t parent) {
    trc_graph *graph = forest->graph;
    node *from = &forest->nodes[parent];
    bool offers = graph->trial.offered && !forest->pruning;
    graph->corners[from->corner] |= CORNER_SEEN;
    for (int heading = 0; heading < TRC_HEADINGS; heading++) {
        int level = forest->levels[graph_crack(graph, from->corner, heading)];
        float offered =
            offers ? trc_offered_gain(graph, graph_point(graph, from->corner), heading) : 0;
        if ((level < forest->lowest && offered == 0) ||
            (from->parent != NONE && heading == trc_opposite(from->heading)))
            continue;
        ptrdiff_t corner = from->corner + graph->steps[heading];
        float gain = forest->gains[level] + offered, credit = from->credit + gain;
        if (credit < 0 || graph->corners[corner] & CORNER_SEEN) {
            from->closed |= gain > 0 || (forest->pruning && credit >= 0);
            continue;
        }
        level = trc_max(level, forest->lowest - 1);
        forest->nodes[forest->count] = (node){.corner = (int32_t)corner,
                                              .parent = parent,
                                              .next = forest->queues[level],
                                              .gain = gain,
                                              .credit = credit < MAX_CREDIT ? credit : MAX_CREDIT,
                                              .heading = (uint8_t)heading};
        forest->queues[level] = forest->count++;
        forest->highest = trc_max(level, forest->highest);
    }
}

/* Grows a maximum spanning tree. A crack that would close a loop becomes a leaf. Every node comes
 * after its parent. */
static void grow_tree(trc_forest *forest, ptrdiff_t root) {
    const uint8_t *corners = forest->graph->corners;
    forest->nodes[0] = (node){.corner = (int32_t)root, .parent = NONE, .credit = MAX_CREDIT / 2};
    forest->count = 1;
    forest->highest = NONE;
    queue_children(forest, 0);
    for (int32_t grown = 1; grown < forest->count; grown++) {
        while (forest->queues[forest->highest] == NONE)
            forest->highest--;
        int32_t at = forest->queues[forest->highest];
        node *n = &forest->nodes[at];
        forest->queues[forest->highest] = n->next;
        if (corners[n->corner] & CORNER_SEEN || forest->count + TRC_HEADINGS > forest->capacity)
            n->closed = true;
        else
            queue_children(forest, at);
    }
}

static float end_cost(const trc_forest *forest, const node *n) {
    if (forest->graph->corners[n->corner] & CORNER_ANCHOR)
        return forest->costs.anchored_end;
    return n->closed ? forest->costs.loop : forest->costs.open_end;
}

/* From the leaves up, finds what each subtree is worth with and without the crack to its parent. */
static void evaluate_subtrees(trc_forest *forest) {
    const overheads *costs = &forest->costs;
    for (int32_t at = forest->count - 1; at >= 0; at--) {
        node *n = &forest->nodes[at];
        /* At the top of a tree, one branch makes an end and two make no fork. */
        float alone =
            n->joined - costs->start + (n->branches > 1 ? costs->fork : -end_cost(forest, n));
        n->kept = n->branches && alone > n->apart;
        if (n->parent == NONE)
            break;
        node *parent = &forest->nodes[n->parent];
        float apart = n->kept ? alone : n->apart;
        float joined = n->joined + n->gain - (n->branches ? 0 : end_cost(forest, n)) -
                       (parent->branches ? costs->fork : 0);
        /* The first branch also spares its parent an end. */
        n->wanted = joined + (parent->branches ? 0 : end_cost(forest, parent)) > apart;
        parent->joined += n->wanted ? joined : apart;
        parent->apart += apart;
        parent->branches += n->wanted;
    }
}

static void commit_tree(trc_forest *forest) {
    trc_graph *graph = forest->graph;
    for (int32_t at = 1; at < forest->count; at++) {
        node *n = &forest->nodes[at];
        if (n->wanted && forest->nodes[n->parent].kept) {
            n->kept = true;
            forest->cracks++;
            graph_add(graph, n->corner, trc_opposite(n->heading));
        } else if (forest->pruning) {
            graph->net_gains[graph_crack(graph, n->corner, trc_opposite(n->heading))] = 0;
        }
    }
}

/* The highest level among the cracks that `count` corners own. */
static inline int highest_level(const trc_forest *forest, ptrdiff_t first, ptrdiff_t count) {
    const uint8_t *east = forest->levels + first, *south = east + forest->graph->plane;
    uint8_t highest = 0;
    for (ptrdiff_t i = 0; i < count; i++) {
        uint8_t level = east[i] > south[i] ? east[i] : south[i];
        highest = level > highest ? level : highest;
    }
    return highest;
}

/* Roots a tree at every crack that gains and is in none yet. */
static void select_trees(trc_forest *forest) {
    enum { RUN = 64 }; /* corners that are passed over at once */
    uint8_t *corners = forest->graph->corners;
    ptrdiff_t count = forest->graph->count;
    for (ptrdiff_t i = 0; i < count; i++)
        corners[i] &= CORNER_ANCHOR;
    forest->cracks = 0;
    int first_gaining = LEVELS;
    for (int level = LEVELS - 1; level >= 0; level--) {
        first_gaining = forest->gains[level] > 0 ? level : first_gaining;
        forest->queues[level] = NONE;
    }
    for (ptrdiff_t first = 0; first < count; first += RUN) {
        ptrdiff_t run = count - first < RUN ? count - first : RUN;
        if (run == RUN && highest_level(forest, first, RUN) < first_gaining)
            continue;
        for (ptrdiff_t corner = first; corner < first + run; corner++)
            if (!(corners[corner] & CORNER_SEEN) &
                (highest_level(forest, corner, 1) >= first_gaining)) {
                grow_tree(forest, corner);
                evaluate_subtrees(forest);
                commit_tree(forest);
            }
    }
}

size_t trc_select_cracks(trc_forest *forest, trc_graph *graph, bool coarse) {
    double threshold = graph->trial.step * graph->trial.threshold * (coarse ? COARSE_THRESHOLD : 1);
    forest->graph = graph;
    forest->levels = graph->strengths;
    forest->pruning = false;
    forest->costs = coarse ? COARSE_OVERHEADS : FULL_OVERHEADS;
    forest->lowest = LEVELS;
    for (int level = LEVELS - 1; level >= 0; level--) {
        double step = ldexp(1 + (double)(level % STRENGTHS_PER_OCTAVE) / STRENGTHS_PER_OCTAVE,
                            level / STRENGTHS_PER_OCTAVE - UNIT_STRENGTH / STRENGTHS_PER_OCTAVE);
        double ratio = level ? step / threshold : 0;
        forest->gains[level] = (float)fmin(ratio * ratio - 1, MAX_GAIN);
        forest->lowest = ratio >= MIN_STEP_RATIO ? level : forest->lowest;
    }
    select_trees(forest);
    return forest->cracks;
}

void trc_prune_cracks(trc_forest *forest, trc_graph *graph) {
    forest->graph = graph;
    forest->levels = graph->net_gains;
    forest->pruning = true;
    forest->costs = FULL_OVERHEADS;
    forest->lowest = 1;
    for (int level = 0; level < LEVELS; level++)
        forest->gains[level] = (float)(level - ZERO_GAIN) / LEVELS_PER_BIT;
    select_trees(forest);
}
