/* Hoover's comparison of a label map with the true one. Every tolerance is over a half, so a region
 * can only match through its parent: the region of the other map that holds most of its pixels. */
#include "tools/terrace/segment_score.h"

#include "tools/runtime/message.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LABELS = 1 << 16 };
enum { TRUTH, MACHINE };

static const int TOLERANCES[HOOVER_TOLERANCES] = {51, 60, 70, 80, 90, 95};
static const char *const CLASS_NAMES[HOOVER_CLASSES] = {"correct", "over", "under", "missed",
                                                        "noise"};

typedef struct {
    double score; /* 0 while there is no such match, or once a better one has replaced it */
} match;

typedef struct {
    int64_t size, overlap;            /* with its parent */
    uint16_t parent;                  /* meaningful only if it holds over half of the region */
    uint16_t first_child, next_child; /* the regions whose parent it is, as a list */
    match *match;
    match alone, split; /* its matches with one child, and with several */
} region;

typedef struct {
    region regions[2][LABELS];
    int end[2]; /* past the last label in use */
} comparison;

/* Boyer and Moore's vote finds each parent, and a second pass measures the overlap. */
static void find_parents(comparison *maps, int side, const io_image *own, const io_image *other) {
    region *regions = maps->regions[side];
    size_t pixels = image_pixels(own);
    for (size_t i = 0; i < pixels; i++) {
        region *at = &regions[(int)image_sample(own, i)];
        uint16_t parent = (uint16_t)image_sample(other, i);
        at->size++;
        if (at->overlap == 0)
            at->parent = parent;
        at->overlap += at->parent == parent ? 1 : -1;
    }
    for (int label = 1; label < LABELS; label++) {
        if (!regions[label].size)
            continue;
        region *parent = &maps->regions[!side][regions[label].parent];
        regions[label].overlap = 0;
        regions[label].next_child = parent->first_child;
        parent->first_child = (uint16_t)label;
        maps->end[side] = label + 1;
    }
    for (size_t i = 0; i < pixels; i++) {
        region *at = &regions[(int)image_sample(own, i)];
        at->overlap += at->parent == (uint16_t)image_sample(other, i);
    }
}

static bool lies_within_host(const region *child, double tolerance) {
    return (double)child->overlap >= tolerance * (double)child->size;
}

static double score_of(const region *of) {
    return of->match ? of->match->score : 0;
}

static void join(region *member, match *better) {
    if (member->match)
        member->match->score = 0;
    member->match = better;
}

static void match_correct(comparison *maps, region *truth, double tolerance) {
    region *machine = &maps->regions[MACHINE][truth->parent];
    double overlap = (double)truth->overlap;
    if (!truth->parent || !lies_within_host(truth, tolerance) ||
        overlap < tolerance * (double)machine->size)
        return;
    truth->alone.score = overlap / (double)truth->size + overlap / (double)machine->size;
    truth->match = machine->match = &truth->alone;
}

/* Matches a region with the several that make it up, if that beats all their matches so far. */
static void match_split(region *parent, region *children, double tolerance) {
    double overlap = 0, size = 0, rival = score_of(parent);
    int count = 0;
    for (int child = parent->first_child; child; child = children[child].next_child) {
        if (!lies_within_host(&children[child], tolerance))
            continue;
        count++;
        overlap += (double)children[child].overlap;
        size += (double)children[child].size;
        rival = score_of(&children[child]) > rival ? score_of(&children[child]) : rival;
    }
    if (count < 2 || overlap / (double)parent->size < tolerance)
        return;
    double score = overlap / (double)parent->size + overlap / size;
    if (score <= rival)
        return;
    join(parent, &parent->split);
    for (int child = parent->first_child; child; child = children[child].next_child)
        if (lies_within_host(&children[child], tolerance))
            join(&children[child], &parent->split);
    parent->split.score = score;
}

static void classify(comparison *maps, double tolerance, int64_t counts[HOOVER_CLASSES]) {
    for (int side = TRUTH; side <= MACHINE; side++)
        for (int label = 1; label < maps->end[side]; label++) {
            region *at = &maps->regions[side][label];
            at->match = NULL;
            at->alone.score = at->split.score = 0;
        }
    for (int label = 1; label < maps->end[TRUTH]; label++)
        match_correct(maps, &maps->regions[TRUTH][label], tolerance);
    for (int side = TRUTH; side <= MACHINE; side++)
        for (int label = 1; label < maps->end[side]; label++)
            match_split(&maps->regions[side][label], maps->regions[!side], tolerance);
    for (int side = TRUTH; side <= MACHINE; side++)
        for (int label = 1; label < maps->end[side]; label++) {
            const region *at = &maps->regions[side][label];
            counts[HOOVER_CORRECT] += at->alone.score > 0;
            counts[side == TRUTH ? HOOVER_OVER : HOOVER_UNDER] += at->split.score > 0;
            counts[side == TRUTH ? HOOVER_MISSED : HOOVER_NOISE] += at->size && score_of(at) == 0;
        }
}

bool hoover_add(hoover_score *score, const io_image *truth, const io_image *labels) {
    comparison *maps = calloc(1, sizeof *maps);
    if (!maps)
        return cli_out_of_memory();
    find_parents(maps, TRUTH, truth, labels);
    find_parents(maps, MACHINE, labels, truth);
    for (int label = 1; label < maps->end[TRUTH]; label++)
        score->true_regions += maps->regions[TRUTH][label].size > 0;
    for (int i = 0; i < HOOVER_TOLERANCES; i++)
        classify(maps, TOLERANCES[i] / 100.0, score->counts[i]);
    free(maps);
    return true;
}

void hoover_print_table(FILE *file, const hoover_score *score) {
    fputs("tolerance  regions", file);
    for (int kind = 0; kind < HOOVER_CLASSES; kind++)
        fprintf(file, " %8s", CLASS_NAMES[kind]);
    for (int i = 0; i < HOOVER_TOLERANCES; i++) {
        fprintf(file, "\n%8d%% %8" PRId64, TOLERANCES[i], score->true_regions);
        for (int kind = 0; kind < HOOVER_CLASSES; kind++)
            fprintf(file, " %8" PRId64, score->counts[i][kind]);
    }
    fputc('\n', file);
}

void hoover_print_json(FILE *file, const hoover_score *score) {
    for (int i = 0; i < HOOVER_TOLERANCES; i++) {
        fprintf(file, "%s\n    {\"tolerance\": %d, \"regions\": %" PRId64, i ? "," : "[",
                TOLERANCES[i], score->true_regions);
        for (int kind = 0; kind < HOOVER_CLASSES; kind++)
            fprintf(file, ", \"%s\": %" PRId64, CLASS_NAMES[kind], score->counts[i][kind]);
        fputc('}', file);
    }
    fputs("\n  ]", file);
}
