/* Chooses the pyramid's indices for weighted squared error. Planning goes up the pyramid and gives
 * each node a quadratic cost, by minimising over its details with their bits as a quadratic
 * penalty. The pass then goes down, and takes each index by its effect on the children's costs. */
#include "encoder/samples/weighted.h"

#include <math.h>

#include "encoder/samples/index_bits.h"

/* About what a node's details cost once any is coded. */
#define NODE_BITS 6.0F
/* How much of a pass's predictions replaces those of earlier passes. */
#define OFFSET_RATE 0.6F
/* Under this share of NODE_BITS to gain, a node is taken to have no details. */
#define MIN_NEED 0.05F
/* What an index of 1 costs besides the bin that says it is not 0. */
#define SIGN_AND_SIZE_BITS 1.5F
#define MIN_WEIGHT 1e-7F

enum { MAX_CHILDREN = 16 };

typedef struct {
    int count;
    float mass[MAX_CHILDREN], weight[MAX_CHILDREN], target[MAX_CHILDREN];
} family;

typedef struct {
    float weight, target;
} parabola;

/* The price of a bit at a level, in weighted squared values. */
static float price(const trc_weighted_chooser *c, int k) {
    return c->lambda * trc_level_discount(k) * c->step * c->step;
}

/* ---- Planning ---- */

/* The children's targets come less their offsets, so each is what it wants of the parent. */
static inline parabola combine(const family *f, int count, float node_price) {
    float weight = 0, mass = 0, sum = 0, spread = 0;
    for (int i = 0; i < count; i++) {
        weight += f->weight[i];
        mass += f->mass[i];
        sum += f->weight[i] * f->target[i];
    }
    float mean = sum / weight;
    for (int i = 0; i < count; i++)
        spread += f->weight[i] * (f->target[i] - mean) * (f->target[i] - mean);
    float need = spread / node_price;
    if (need < MIN_NEED)
        return (parabola){weight, mean};
    /* Details move the children apart at this cost for each pixel's squared change. */
    float stiffness = weight / mass / (trc_minf(need, 1) * need);
    float held = 0, held_sum = 0, moved = 0, moved_sum = 0, slack = 0;
    for (int i = 0; i < count; i++) {
        float give = f->mass[i] / (f->weight[i] + stiffness * f->mass[i]);
        float follows = give * f->weight[i], target = f->target[i] - mean;
        held += stiffness * follows;
        held_sum += stiffness * follows * target;
        moved += follows;
        moved_sum += follows * target;
        slack += give * f->mass[i];
    }
    weight = held + moved * moved / slack;
    return (parabola){weight + MIN_WEIGHT, mean + (held_sum + moved * moved_sum / slack) / weight};
}

static void plan_piece(trc_weighted_chooser *c, const trc_level *level, int32_t node, float cost) {
    const trc_level *fine = level - 1;
    int32_t children[4];
    trc_children_of(level, node, children);
    family f;
    f.count = 0;
    float mass = 0, offsets = 0;
    TRC_EACH_CHILD(child, q, children, fine) {
        float child_mass = (float)trc_moments_of(fine, child).mass;
        if (child_mass == 0 || f.count == MAX_CHILDREN)
            continue;
        f.mass[f.count] = child_mass;
        f.weight[f.count] = c->weights[fine->k][child];
        f.target[f.count++] = (float)c->targets.levels[fine->k][child] - c->offsets[fine->k][child];
        mass += child_mass;
        offsets += child_mass * c->offsets[fine->k][child];
    }
    parabola p = f.count ? combine(&f, f.count, cost) : (parabola){MIN_WEIGHT, 0};
    c->weights[level->k][node] = p.weight;
    p.target += f.count ? offsets / mass : 0;
    c->targets.levels[level->k][node] = (int32_t)fminf(fmaxf(p.target, 0), TRC_VALUE_LIMIT);
}

static void plan_level(trc_weighted_chooser *c, const trc_level *level) {
    int k = level->k;
    const float *weights = c->weights[k - 1], *offsets = c->offsets[k - 1];
    const int32_t *targets = c->targets.levels[k - 1];
    float cost = price(c, k) * NODE_BITS, mass = (float)(1 << 2 * trc_min(k - 1, 14));
    for (int32_t y = 0, cell = 0, width = level[-1].width; y < level->height; y++) {
        for (int32_t x = 0; x < level->width; x++, cell++) {
            if (level->closed[cell])
                continue;
            family f;
            float offset = 0;
            for (int q = 0; q < 4; q++) {
                int32_t child = (2 * y + q / 2) * width + 2 * x + q % 2;
                f.mass[q] = mass;
                f.weight[q] = weights[child];
                f.target[q] = (float)targets[child] - offsets[child];
                offset += offsets[child] / 4;
            }
            parabola p = combine(&f, 4, cost);
            c->weights[k][cell] = p.weight;
            p.target = trc_minf(p.target + offset, TRC_VALUE_LIMIT);
            c->targets.levels[k][cell] = p.target > 0 ? (int32_t)p.target : 0;
        }
    }
    for (int32_t node = level->cells; node < trc_node_count(level); node++)
        plan_piece(c, level, node, cost);
}

void trc_weighted_plan(trc_weighted_chooser *c, int64_t step, float lambda) {
    const trc_shape *shape = &c->pyramid->shape;
    c->step = (float)step;
    c->lambda = lambda;
    for (int32_t i = 0; i < shape->levels[0].cells; i++)
        c->weights[0][i] = c->job.weights[i] + MIN_WEIGHT;
    for (int k = 1; k <= shape->top; k++)
        plan_level(c, &shape->levels[k]);
    c->passes++;
}

/* ---- The pass ---- */

/* A node's quadrants: their weights, and their targets less their values. */
typedef struct {
    float weights[4], errors[4];
} quadrants;

/* Twins will be coded apart, so their quadrant needs only their mean right. */
static quadrants quadrants_of(const trc_weighted_chooser *c, const trc_level *fine,
                              const int32_t children[4]) {
    const int32_t *values = c->pyramid->values.levels[fine->k];
    float masses[4] = {0}, slack[4] = {0};
    quadrants out = {0};
    TRC_EACH_CHILD(child, q, children, fine) {
        float mass = (float)trc_moments_of(fine, child).mass;
        masses[q] += mass;
        slack[q] += mass * mass / c->weights[fine->k][child];
        out.errors[q] += mass * (float)(c->targets.levels[fine->k][child] - values[child]);
    }
    for (int q = 0; q < 4; q++) {
        out.weights[q] = masses[q] > 0 ? masses[q] * masses[q] / slack[q] : 0;
        out.errors[q] /= masses[q] > 0 ? masses[q] : 1;
    }
    return out;
}

static inline void record_offset(trc_weighted_chooser *c, int k, int32_t child, float offset) {
    float *kept = &c->offsets[k][child];
    *kept += (c->passes > 1 ? OFFSET_RATE : 1) * (offset - *kept);
}

static void record_offsets(trc_weighted_chooser *c, const trc_level *level, int32_t node,
                           const int32_t children[4], const int64_t corrections[4]) {
    const trc_field *values = &c->pyramid->values;
    TRC_EACH_CHILD(child, q, children, level - 1)
        record_offset(c, level->k - 1, child,
                      (float)(values->levels[level->k - 1][child] + corrections[q] -
                              values->levels[level->k][node]));
}

/* What a unit of each detail adds to each quadrant. */
typedef struct {
    float of[TRC_DETAILS][4];
} basis;

static basis basis_of(const trc_haar *haar) {
    enum { UNIT = 1 << 20 };
    basis b;
    for (int d = 0; d < TRC_DETAILS; d++) {
        int64_t details[TRC_DETAILS] = {0}, changes[4];
        details[d] = haar->steps[d] ? UNIT : 0;
        trc_haar_inverse(haar, details, changes);
        for (int q = 0; q < 4; q++)
            b.of[d][q] = (float)changes[q] / UNIT;
    }
    return b;
}

static inline float product(const float weights[4], const float a[4], const float b[4]) {
    return weights[0] * a[0] * b[0] + weights[1] * a[1] * b[1] + weights[2] * a[2] * b[2] +
           weights[3] * a[3] * b[3];
}

/* Whether some detail alone would remove more than this cost. */
static inline bool any_pays(const quadrants *n, const basis *b, float cost) {
    for (int d = 0; d < TRC_DETAILS; d++) {
        float pull = product(n->weights, n->errors, b->of[d]);
        if (pull * pull > cost * product(n->weights, b->of[d], b->of[d]))
            return true;
    }
    return false;
}

static bool skips_piece(trc_weighted_chooser *c, const trc_level *level, int32_t node, float cost) {
    int32_t children[4];
    trc_children_of(level, node, children);
    quadrants n = quadrants_of(c, level - 1, children);
    if (product(n.weights, n.errors, n.errors) > cost) {
        trc_haar haar;
        trc_parent parent = trc_parent_of(level, node);
        trc_haar_of_children(&haar, level, &parent, (int64_t)c->step);
        basis b = basis_of(&haar);
        if (any_pays(&n, &b, cost))
            return false;
    }
    record_offsets(c, level, node, children, (int64_t[4]){0});
    return true;
}

static int skip(trc_pyramid_chooser *chooser, int k, int32_t node, int count,
                uint32_t probability) {
    static const basis FULL = {{{-1, -1, 1, 1}, {-1, 1, -1, 1}, {1, -1, -1, 1}}};
    trc_weighted_chooser *c = (trc_weighted_chooser *)chooser;
    const trc_level *level = &c->pyramid->shape.levels[k];
    float cost = price(c, k) * trc_flagged_bits(count, probability);
    if (trc_is_piece(level, node))
        return skips_piece(c, level, node, cost);
    const int32_t *values = c->pyramid->values.levels[k - 1], *targets = c->targets.levels[k - 1];
    int32_t children[4];
    trc_children_of(level, node, children);
    for (int i = 0; i < count; i++) {
        quadrants n;
        for (int q = 0; q < 4; q++) {
            n.weights[q] = c->weights[k - 1][children[q] + 2 * i];
            n.errors[q] = (float)(targets[children[q] + 2 * i] - values[children[q] + 2 * i]);
        }
        if (product(n.weights, n.errors, n.errors) > cost && any_pays(&n, &FULL, cost))
            return i;
        for (int q = 0; q < 4; q++)
            record_offset(
                c, k - 1, children[q] + 2 * i,
                (float)(values[children[q] + 2 * i] - c->pyramid->values.levels[k][node + i]));
    }
    return count;
}

typedef struct {
    int32_t index;
    float cost;
} choice;

/* Minimises weight * (error - index)^2 + bits, for an error in steps. Bits grow with the index's
 * binary digits, so where the weight is low the largest index with fewer may win. */
static choice best_index(float error, float weight, const trc_index_model *model) {
    float size = trc_minf(fabsf(error), 1 << 24),
          offset = (float)model->of[TRC_OFFSET] / TRC_NETWORK_ONE;
    int32_t sign = error < 0 ? -1 : 1, index = (int32_t)fmaxf(size - offset + 0.5F, 1);
    choice best = {0, weight * size * size + trc_bits_of_zero(model->of[TRC_NONZERO])};
    for (; index > 0; index = index > 1 ? 1 << (trc_bit_length((uint32_t)index - 1) - 1) : 0) {
        float rest = size - (float)index - offset, cost = weight * rest * rest;
        if (cost >= best.cost)
            break;
        cost += trc_index_bits(model, sign * index);
        best = cost < best.cost ? (choice){sign * index, cost} : best;
    }
    return best;
}

static void remove_part(const float weights[4], const float along[4], float vector[4]) {
    float share = product(weights, vector, along) / (product(weights, along, along) + 1e-30F);
    for (int q = 0; q < 4; q++)
        vector[q] -= share * along[q];
}

/* About the bits that a later detail adds by not being 0, with the error that rounding leaves. */
static float later_bits(const trc_detail_context *detail, int d, float size, float weight) {
    return trc_minf(-(float)detail->nonzero_odds[d] * (1.442695F / TRC_NETWORK_ONE), 12) +
           SIGN_AND_SIZE_BITS + 2 * log2f(fmaxf(size, 1)) + weight / 12;
}

/* Tries the detail with each set of the later ones free, since weights make them interact. */
static int32_t choose_detail(trc_weighted_chooser *c, int k, const trc_detail_context *detail,
                             const trc_index_model *model) {
    const trc_level *level = &c->pyramid->shape.levels[k];
    const trc_haar *haar = detail->haar;
    int first = detail->detail;
    int64_t corrections[4];
    trc_haar_inverse(haar, detail->details, corrections);
    if (first == 0 || (!haar->steps[0] && (first == 1 || !haar->steps[1])))
        record_offsets(c, level, detail->parent->node, detail->parent->children, corrections);
    quadrants n = quadrants_of(c, level - 1, detail->parent->children);
    float to_bits = 1 / price(c, k);
    for (int q = 0; q < 4; q++) {
        n.errors[q] -= (float)corrections[q];
        n.weights[q] *= to_bits;
    }
    if (product(n.weights, n.errors, n.errors) < 1 && model->of[TRC_NONZERO] < 0)
        return 0;
    basis steps = basis_of(haar);
    for (int d = 0; d < TRC_DETAILS; d++)
        for (int q = 0; q < 4; q++)
            steps.of[d][q] *= (float)haar->steps[d] * (float)detail->sign;
    choice best = {0, INFINITY};
    for (int set = 0; set < 1 << TRC_DETAILS; set += 2 << first) {
        basis b = steps;
        quadrants rest = n;
        float bits = 0;
        for (int d = TRC_DETAILS - 1; d > first; d--) {
            if (!(set >> d & 1))
                continue;
            float weight = product(n.weights, b.of[d], b.of[d]) + 1e-30F;
            float size = fabsf(product(n.weights, rest.errors, b.of[d])) / weight;
            bits += haar->steps[d] ? later_bits(detail, d, size, weight) : INFINITY;
            remove_part(n.weights, b.of[d], rest.errors);
            for (int other = first; other < d; other++)
                remove_part(n.weights, b.of[d], b.of[other]);
        }
        float weight = product(n.weights, b.of[first], b.of[first]) + 1e-30F;
        float error = product(n.weights, rest.errors, b.of[first]) / weight;
        bits += product(n.weights, rest.errors, rest.errors) - weight * error * error;
        if (!(bits < best.cost))
            continue;
        choice found = best_index(error, weight, model);
        best = found.cost + bits < best.cost ? (choice){found.index, found.cost + bits} : best;
    }
    return best.index;
}

static void foresee(trc_pyramid_chooser *chooser, const trc_detail_context *detail) {
    ((trc_weighted_chooser *)chooser)->detail = detail;
}

static int32_t quantise(trc_pyramid_chooser *chooser, int k, int32_t node, int64_t error,
                        int32_t step, const trc_index_model *model) {
    trc_weighted_chooser *c = (trc_weighted_chooser *)chooser;
    const trc_detail_context *detail = c->detail;
    c->detail = NULL;
    if (detail)
        return choose_detail(c, k, detail, model);
    /* A root, or twins, whose step suits a weight of 1 for each pixel. */
    float weight =
        c->weights[k][node] / (float)trc_moments_of(&c->pyramid->shape.levels[k], node).mass;
    return best_index((float)error / (float)step, weight * c->step * c->step / price(c, k), model)
        .index;
}

/* Before any pass, each node is taken to be predicted exactly, which makes its target its mean. */
static void start_offsets(trc_weighted_chooser *c) {
    const trc_shape *shape = &c->pyramid->shape;
    trc_field_average(&c->targets, shape);
    /* Planning removes the offsets' mean, so they need not count from the parent's value. */
    for (int k = 0; k < shape->top; k++)
        for (int32_t node = 0; node < trc_node_count(&shape->levels[k]); node++)
            c->offsets[k][node] = (float)c->targets.levels[k][node];
}

bool trc_weighted_prepare(trc_weighted_chooser *c, const trc_pyramid *pyramid,
                          const trc_samples_job *job) {
    const trc_shape *shape = &pyramid->shape;
    size_t nodes = 0;
    for (int k = 0; k <= shape->top; k++)
        nodes += (size_t)trc_node_count(&shape->levels[k]);
    trc_buffer_clear(&c->memory);
    if (!trc_buffer_reserve(&c->memory, 2 * nodes * sizeof(float)) ||
        !trc_field_fit(&c->targets, shape, job->scratch))
        return false;
    float *next = (float *)c->memory.data;
    for (int k = 0; k <= shape->top; next += trc_node_count(&shape->levels[k++])) {
        c->weights[k] = next;
        c->offsets[k] = next + nodes;
    }
    c->chooser = (trc_pyramid_chooser){
        .targets = &c->targets, .skip = skip, .quantise = quantise, .foresee = foresee};
    c->pyramid = pyramid;
    c->job = *job;
    c->passes = 0;
    float unit = (float)(1 << trc_value_shift(job->source));
    for (int32_t i = 0; i < shape->levels[0].cells; i++)
        job->scratch[i] =
            (int32_t)(unit * (job->targets ? job->targets[i] : (float)job->source->samples[i]));
    start_offsets(c);
    return true;
}

void trc_weighted_free(trc_weighted_chooser *chooser) {
    trc_field_free(&chooser->targets);
    trc_buffer_free(&chooser->memory);
}
