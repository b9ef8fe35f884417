/* Rate control. */
#include "encoder/rate_control.h"

#include <math.h>
#include <stdlib.h>

#include "encoder/settings.h"

#define BUFFER_SECONDS 2.0
#define BUFFER_EXCESS 1.04 /* the promise is that no two seconds are more than 5% over */
#define KEPT_SHARE 0.7     /* of their share, the buffer keeps this much free for frames to come */
#define FLOOR_MARGIN 1.1   /* the next frames' exact parts may outweigh this one's */
/* The share of their bytes that groups leave unspent, at most, when they fill their targets. */
#define USUAL_SAVING 0.015
#define MAX_BYTES 0x1p40

/* A key frame's quality is inherited by the frames that are predicted from it, so it gets a finer
 * step or more bytes than they do, by this much for each doubling of the group's length. A set
 * share of the error would not do: where that is mostly noise, it costs several times the bytes. */
#define KEY_FINENESS 0.08
#define KEY_BYTE_BOOST 0.55

/* Meeting an error exactly can cost one frame several times its neighbours' bytes, where a steady
 * quantiser step does not. The step is steered gently towards this share of each budget, and what
 * is left over raises the later budgets. */
#define STEADY_AIM 0.95
#define STEADY_GAIN 0.5
#define STEADY_REACH 1.5

/* Every frame number is charged as at least this long, so that a recording coded in pieces gets the
 * same budgets as one coded whole. */
enum { CHARGED_FRAME_NUMBER = (1 << 17) - 1 };
enum { DROPPED_MARGIN = 8 /* bytes by which the tags of later frames may be longer */ };

static double share_of(double bitrate, double fps) {
    return fmin(bitrate * 1000 / 8 / fps, MAX_BYTES);
}

bool trc_rate_init(trc_rate_control *rate, const terrace_settings *settings,
                   const terrace_stream_info *info, int views) {
    *rate = (trc_rate_control){.frame_number = (uint64_t)settings->first_frame,
                               .frame_count = settings->frame_count,
                               .first_frame = settings->first_frame,
                               .keyint = settings->keyint ? settings->keyint : TRC_AUTO_KEYINT};
    rate->share =
        fmin(settings->bpp * info->format.width * info->format.height * views / 8, MAX_BYTES);
    if (settings->bitrate == 0)
        return true;
    rate->fps = (double)info->fps_numerator / info->fps_denominator;
    rate->share = share_of(settings->bitrate, rate->fps);
    rate->window = (int)ceil(BUFFER_SECONDS * rate->fps);
    rate->recent = calloc((size_t)rate->window, sizeof *rate->recent);
    return rate->recent;
}

void trc_rate_free(trc_rate_control *rate) {
    free(rate->recent);
    free(rate->plan);
}

/* A lower ceiling does not make the frames already sent a debt: they shrink with it. */
void trc_rate_set_bitrate(trc_rate_control *rate, double bitrate) {
    double share = share_of(bitrate, rate->fps), scale = fmin(1, share / rate->share);
    for (int i = 0; i < rate->window; i++)
        rate->recent[i] *= scale;
    rate->stream_credit *= scale;
    rate->group_credit *= scale;
    rate->share = share;
}

bool trc_rate_key_is_due(const trc_rate_control *rate) {
    return rate->since_key == 0 || rate->since_key >= rate->keyint;
}

/* With the next one; 0 if unknown. */
static double frames_to_come(const trc_rate_control *rate) {
    return fmax(0, (double)rate->frame_count - (double)rate->frame_number);
}

/* With the next one. */
static double frames_left_in_group(const trc_rate_control *rate, bool key) {
    double left = fmax(rate->keyint - (key ? 0 : rate->since_key), 1), known = frames_to_come(rate);
    return known > 0 ? fmin(left, known) : left;
}

/* The longest that a key frame's quality is taken to last. */
static double doublings(double frames) {
    return log2(fmin(frames, 64));
}

/* Spare error is spread evenly over the rest of the group. That leaves room to repeat any frame
 * until the group ends. */
double trc_rate_spread(const trc_rate_control *rate, double spare_error) {
    return spare_error / frames_left_in_group(rate, false);
}

static double fineness_for(double frames) {
    return 1 + KEY_FINENESS * doublings(frames);
}

double trc_rate_key_fineness(const trc_rate_control *rate) {
    return fineness_for(frames_left_in_group(rate, true));
}

double trc_rate_steady_step(const trc_rate_control *rate, double budget, double last_step,
                            double last_error) {
    double left = frames_left_in_group(rate, false);
    if (left <= 1 || last_error == 0)
        return 0;
    if (rate->since_key == 1)
        return last_step * fineness_for(left + 1);
    double change = pow(STEADY_AIM * budget / last_error, STEADY_GAIN);
    return last_step * fmin(fmax(change, 1 / STEADY_REACH), STEADY_REACH);
}

/* The most that the next frame can take if each one after it takes `reserve`. */
static double buffer_room(const trc_rate_control *rate, double reserve) {
    double capacity = rate->share * rate->fps * BUFFER_SECONDS * BUFFER_EXCESS;
    uint64_t window = (uint64_t)rate->window;
    double past = 0, fullest = reserve * (double)(window - 1);
    for (uint64_t back = 1; back < window; back++) {
        past += rate->recent[(rate->frame_number + window - back) % window];
        fullest = fmax(fullest, past + reserve * (double)(window - 1 - back));
    }
    return capacity - fullest;
}

size_t trc_rate_charge(const trc_rate_control *rate, const trc_packet *packet) {
    trc_packet charged = *packet;
    if (rate->frame_count != 1 && charged.frame_number < CHARGED_FRAME_NUMBER)
        charged.frame_number = CHARGED_FRAME_NUMBER;
    return trc_packet_size(&charged);
}

size_t trc_rate_dropped_charge(const trc_rate_control *rate, const trc_packet *header) {
    trc_packet dropped = {.frame_number = header->frame_number,
                          .view = header->later_views,
                          .later_views = header->later_views,
                          .coding = TRC_CODING_REPEAT,
                          .tags = header->tags,
                          .dropped = true};
    return (size_t)(1 + header->later_views) * trc_rate_charge(rate, &dropped);
}

/* NULL without a plan, or past its end. */
static const trc_planned_frame *planned(const trc_rate_control *rate) {
    return rate->plan && frames_to_come(rate) > 0
               ? &rate->plan[rate->frame_number - (uint64_t)rate->first_frame]
               : NULL;
}

/* How many of the next frames take a share. */
static double sharing(const trc_rate_control *rate, double frames) {
    const trc_planned_frame *plan = planned(rate);
    return plan ? (double)(plan->sharing - plan[(size_t)frames].sharing) : frames;
}

/* A group inherits any debt. Where the total is promised, it also inherits its part of the savings,
 * beyond what frames that fill their targets leave anyway. */
static double starting_credit(const trc_rate_control *rate, bool key) {
    if (!key)
        return rate->group_credit;
    double known = sharing(rate, frames_to_come(rate));
    if (rate->stream_credit < 0 || rate->recent || known == 0)
        return fmin(0, rate->stream_credit);
    double savings = rate->stream_credit > USUAL_SAVING * rate->spent ? rate->stream_credit : 0;
    return savings * sharing(rate, frames_left_in_group(rate, true)) / known;
}

trc_byte_budget trc_rate_byte_budget(const trc_rate_control *rate, const trc_packet *header,
                                     size_t floor) {
    bool key = header->key;
    double known = sharing(rate, frames_to_come(rate)), credit = starting_credit(rate, key);
    if (planned(rate) && planned(rate)->exact_bytes > 0) {
        double max =
            planned(rate)->exact_bytes + fmax(rate->stream_credit + rate->share * known, 0);
        return (trc_byte_budget){(size_t)planned(rate)->exact_bytes, (size_t)max, .exact = true};
    }
    /* A frame borrows from later ones only if they are sure to come, or within the buffer. */
    double left = sharing(rate, frames_left_in_group(rate, key));
    if (rate->recent)
        left = fmin(left, rate->window);
    else if (known == 0)
        left = 1;
    double reserve = FLOOR_MARGIN * (double)floor;
    double weight = key ? 1 + KEY_BYTE_BOOST * doublings(left) : 1;
    double unclaimed = credit + rate->share * left - (double)floor - reserve * (left - 1);
    double target = (double)floor + unclaimed * weight / (weight + left - 1);
    double max = rate->stream_credit + rate->share * fmax(known, 1);
    if (rate->recent) {
        double dropped =
            header->dropped
                ? 0
                : fmin((double)trc_rate_dropped_charge(rate, header) + DROPPED_MARGIN, rate->share);
        max = fmin(known > 0 ? max - dropped * (known - 1) : MAX_BYTES, buffer_room(rate, dropped));
        reserve = fmin(fmax(reserve, KEPT_SHARE * rate->share), rate->share);
        target = header->dropped ? max : fmin(target, buffer_room(rate, reserve));
    }
    max = fmin(fmax(max, 0), MAX_BYTES);
    return (trc_byte_budget){(size_t)fmin(fmax(target, 0), max), (size_t)max, .carries = left > 1,
                             .in_debt = credit < 0};
}

trc_byte_budget trc_rate_raise(trc_byte_budget budget, size_t min_target, bool past_ceiling) {
    budget.max = past_ceiling ? SIZE_MAX : budget.max;
    if (min_target > budget.target)
        budget.target = min_target < budget.max ? min_target : budget.max;
    return budget;
}

void trc_rate_record(trc_rate_control *rate, bool key, size_t bytes) {
    const trc_planned_frame *plan = planned(rate);
    double saved =
        (plan && plan->exact_bytes > 0 ? plan->exact_bytes : rate->share) - (double)bytes;
    rate->group_credit = starting_credit(rate, key) + saved;
    rate->stream_credit += saved;
    rate->spent += (double)bytes;
    if (rate->recent)
        rate->recent[rate->frame_number % (uint64_t)rate->window] = (double)bytes;
    rate->since_key = key ? 1 : rate->since_key + (rate->since_key < rate->keyint);
    rate->frame_number++;
}
