/* Chooses the camera motion of a packet: starts from the last one, from rest or from the caller's
 * poses, aligns the depth maps, and rounds the result. */
#include "encoder/motion/camera.h"

#include "common/format.h"

/* How far, in pixels, one step of a rounded parameter moves the view. Finer costs six bits for
 * each halving. */
#define LOSSY_STEP 0.15
#define EXACT_STEP 0.03

/* A motion must cost under this share of a still camera. With few points, noise can pass for
 * motion. */
#define MAX_COST_RATIO 0.97
#define FAST_MAX_COST_RATIO 0.87

/* What the stream's camera says about the samples. */
typedef struct {
    bool knows_focal, knows_meaning, knows_offset;
    trc_rigid_motion rest;
    double per_metre; /* the translation's units in a metre, or 0 if unknown */
} calibration;

static double longer_side(const trc_plane *plane) {
    return plane->width > plane->height ? plane->width : plane->height;
}

static int translation_bits(bool inverse) {
    return inverse ? TRC_INVERSE_DEPTH_BITS : TRC_DEPTH_BITS;
}

static trc_rigid_motion to_real(const trc_camera_motion *motion, const trc_plane *plane) {
    trc_rigid_motion real = {.inverse = motion->inverse};
    for (int i = 0; i < 3; i++) {
        real.values[TRC_ROTATION + i] = ldexp(motion->rotation[i], -TRC_ROTATION_BITS);
        real.values[TRC_TRANSLATION + i] =
            ldexp(motion->translation[i], -translation_bits(motion->inverse));
    }
    real.values[TRC_LOG_FOCAL] =
        log(longer_side(plane) * (motion->focal + TRC_DEFAULT_FOCAL) / TRC_FOCAL_UNIT);
    real.values[TRC_OFFSET] = motion->offset;
    return real;
}

/* A NaN gives `min`. */
static int32_t round_clamped(double value, double min, double max) {
    return (int32_t)fmin(fmax(round(value), min), max);
}

/* The precision for steps of about this size; the last one if that is near enough. */
static int32_t precision_for(double step, int32_t last) {
    double bits = log2(step);
    return fabs(bits - last) < 0.8 ? last : round_clamped(bits, 0, TRC_MAX_PRECISION);
}

static int32_t round_change(double value, int32_t last, int precision, double max) {
    double step = ldexp(1, precision);
    return (int32_t)(last + step * round_clamped((value - last) / step, ceil((-max - last) / step),
                                                 floor((max - last) / step)));
}

static trc_camera_motion to_coded(const trc_rigid_motion *real, const trc_predict_job *job,
                                  const trc_camera_motion *last, double mean) {
    double focal = exp(real->values[TRC_LOG_FOCAL]);
    trc_camera_motion motion = {
        .inverse = real->inverse,
        .offset = round_clamped(real->values[TRC_OFFSET], -TRC_MAX_OFFSET, TRC_MAX_OFFSET),
        .focal = round_clamped(focal * TRC_FOCAL_UNIT / longer_side(job->source), TRC_MIN_FOCAL,
                               TRC_MAX_FOCAL) -
                 TRC_DEFAULT_FOCAL};
    double angle = (job->tolerance > 0 ? LOSSY_STEP : EXACT_STEP) / focal;
    double depth = fmax(mean + motion.offset, 1);
    int bits = translation_bits(motion.inverse);
    motion.rotation_precision =
        precision_for(ldexp(angle / 2, TRC_ROTATION_BITS), last->rotation_precision);
    motion.translation_precision = precision_for(
        ldexp(motion.inverse ? angle / depth : angle * depth, bits), last->translation_precision);
    for (int i = 0; i < 3; i++) {
        motion.rotation[i] =
            round_change(ldexp(real->values[TRC_ROTATION + i], TRC_ROTATION_BITS),
                         last->rotation[i], motion.rotation_precision, TRC_MAX_ROTATION);
        motion.translation[i] =
            round_change(ldexp(real->values[TRC_TRANSLATION + i], bits), last->translation[i],
                         motion.translation_precision, TRC_MAX_TRANSLATION);
    }
    return motion;
}

/* Writes z or 1/z as gain * (stored value + offset). A gain of 0 is unknown. */
static void read_meaning(const terrace_stream_info *info, double *gain, double *offset) {
    const terrace_camera *camera = &info->camera;
    *gain = *offset = 0;
    if (camera->meaning == TERRACE_MEANING_LINEAR) {
        *gain = camera->unit;
    } else if (camera->meaning == TERRACE_MEANING_INVERSE) {
        double max = trc_full_scale(&info->format);
        *gain = (1 / camera->znear - 1 / camera->zfar) / max;
        *offset = 1 / camera->zfar / *gain;
    } else if (camera->meaning == TERRACE_MEANING_DISPARITY && camera->unit != 0) {
        *gain =
            camera->baseline * camera->fx != 0 ? camera->unit / camera->baseline / camera->fx : 0;
        *offset = camera->disparity_offset / camera->unit;
    }
}

static calibration calibration_of(const terrace_stream_info *info, const trc_predict_job *job,
                                  const trc_camera_motion *last) {
    const terrace_camera *camera = &info->camera;
    calibration known = {.knows_focal = camera->has_intrinsics,
                         .knows_meaning = camera->meaning != TERRACE_MEANING_UNKNOWN};
    known.rest = to_real(&(trc_camera_motion){.inverse = last->inverse,
                                              .offset = last->offset,
                                              .focal = last->focal},
                         job->source);
    if (known.knows_focal)
        known.rest.values[TRC_LOG_FOCAL] = log(fabs(camera->fx));
    double gain, offset;
    read_meaning(info, &gain, &offset);
    if (job->map && job->map->linear) {
        double spacing = trc_float_map_spacing(job->map);
        gain *= spacing;
        offset = offset / spacing + (double)job->map->origin;
    }
    if (known.knows_meaning)
        known.rest.inverse = camera->meaning != TERRACE_MEANING_LINEAR;
    known.knows_offset = known.knows_meaning && (gain != 0 || !known.rest.inverse);
    if (known.knows_offset || !last->rotation_precision)
        known.rest.values[TRC_OFFSET] = offset;
    known.per_metre = known.rest.inverse || gain == 0 ? gain : 1 / gain;
    return known;
}

/* The motion that takes points from the reference's camera to the source's. */
static trc_rigid_motion between_poses(const calibration *known, const terrace_pose *from,
                                      const terrace_pose *to) {
    trc_rigid_motion motion = known->rest;
    double turn[3][3] = {{0}};
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 3; k++) {
            for (int j = 0; j < 3; j++)
                turn[i][j] += to->rotation[3 * k + i] * from->rotation[3 * k + j];
            motion.values[TRC_TRANSLATION + i] +=
                to->rotation[3 * k + i] * (from->position[k] - to->position[k]) * known->per_metre;
        }
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        motion.values[TRC_ROTATION + i] =
            (turn[k][j] - turn[j][k]) / (1 + turn[0][0] + turn[1][1] + turn[2][2]);
    }
    return motion;
}

static void keep_cheaper(const trc_mipmaps *maps, trc_rigid_motion *best, trc_rigid_motion other,
                         bool fine) {
    if (trc_alignment_cost(maps, &other, fine) < trc_alignment_cost(maps, best, fine))
        *best = other;
}

bool trc_find_camera_motion(trc_mipmaps *maps, const terrace_stream_info *info,
                            const trc_predict_job *job, const trc_camera_motion *last,
                            trc_camera_motion *motion) {
    bool fast = job->fast;
    double mean = trc_mipmaps_load(maps, &job->reference->plane, job->source,
                                   trc_motion_noise(job->tolerance), fast);
    if (mean == 0)
        return false;
    calibration known = calibration_of(info, job, last);
    trc_rigid_motion best = known.rest, continued = to_real(last, job->source);
    bool moved_before = last->rotation_precision != 0;
    if (moved_before)
        keep_cheaper(maps, &best, continued, false);
    if (job->reference_pose && job->source_pose)
        keep_cheaper(maps, &best, between_poses(&known, job->reference_pose, job->source_pose),
                     false);
    trc_align(maps, &best, known.knows_focal, known.knows_offset);
    if (!known.knows_meaning && !moved_before) {
        trc_rigid_motion inverse = known.rest;
        inverse.inverse = true;
        trc_align(maps, &inverse, known.knows_focal, false);
        keep_cheaper(maps, &best, inverse, true);
    }
    *motion = to_coded(&best, job, last, mean);
    best = to_real(motion, job->source);
    return trc_alignment_cost(maps, &best, true) < (fast ? FAST_MAX_COST_RATIO : MAX_COST_RATIO) *
                                                       trc_alignment_cost(maps, &known.rest, true);
}
