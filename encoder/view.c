/* Codes one view's frame. */
#include "encoder/view.h"

#include "common/steps.h"
#include "encoder/analysis/nodata.h"
#include "encoder/kernels.h"
#include "encoder/settings.h"

#define ROUNDING_MARGIN (1 - 1e-9) /* so that a PSNR holds however its sum is ordered */

/* Imports the frame, and finds its markers, its valid pixels and, while that is unknown, the peak.
 */
static terrace_status analyse(const terrace_settings *settings, trc_view *view, bool key,
                              terrace_error *error) {
    terrace_stream_info *info = &view->current;
    trc_frame_job *job = &view->job;
    trc_plane *plane = &view->coder.imported.plane;
    job->markers = trc_markers_of(info);
    TRC_TRY(trc_import_frame(&view->coder, job->image, &job->markers, error));
    bool found = !settings->only_named_nodata && trc_find_markers(plane, info);
    job->valid_pixels = trc_frame_kernels_best()->count_valid(plane);
    /* A lossless stream has a peak too, so that no lossy request that comes out exact is longer. */
    if (view->frame_peak == 0 && (key || trc_is_lossy(settings)))
        view->frame_peak = trc_stream_peak(plane, info->format.type, settings->threads);
    /* Integer holes that return as markers need format version 2. Lossless coding can do without.
     */
    bool as_samples = trc_is_lossless(settings) && !trc_is_mapped(info->format.type) &&
                      !view->given.nodata_count && settings->hole_error == 0;
    job->markers = as_samples ? (trc_markers){0} : trc_markers_of(info);
    if (found || job->markers.count != info->nodata_count)
        TRC_TRY(trc_import_frame(&view->coder, job->image, &job->markers, error));
    return TERRACE_OK;
}

/* Puts a copy with a cheaper hole mask in the place of the imported frame. */
static terrace_status approximate_holes(trc_stream *stream, trc_view *view, bool key,
                                        terrace_error *error) {
    const terrace_format *format = &view->given.format;
    trc_approximation *approximation = &view->approximation;
    trc_frame_job *job = &view->job;
    if (!approximation->made) {
        trc_approximation_job request = {.format = format,
                                         .image = job->image,
                                         .plane = &view->coder.imported.plane,
                                         .previous = key ? NULL : view->coder.reference.plane.holes,
                                         .share = stream->settings.hole_error,
                                         .exact = trc_is_lossless(&stream->settings)};
        if (!TRC_ENSURE(stream->hole_search, trc_hole_search_create(format->width, format->height)))
            return TERRACE_ERROR_MEMORY;
        TRC_TRY(trc_approximate_holes(approximation, stream->hole_search, &stream->tools.pool,
                                      &request));
    }
    job->image = &approximation->image;
    job->valid_pixels -= approximation->new_holes;
    return trc_import_frame(&view->coder, job->image, &job->markers, error);
}

/* A first frame that is dropped has nothing to repeat, so it becomes all holes. */
static void blank(trc_view *view) {
    const terrace_format *format = &view->given.format;
    trc_picture *picture = &view->coder.imported;
    memset(picture->plane.samples, 0, trc_plane_pixels(&picture->plane) * sizeof(int32_t));
    memset(picture->plane.holes, 1, trc_plane_pixels(&picture->plane));
    picture->mixed_fills = false;
    bool as_nan = format->type == TERRACE_F32 && format->holes == TERRACE_HOLES_NONE;
    picture->fill =
        as_nan ? trc_float_rank(trc_float_pattern(NAN)) : trc_rank_of_value(format->type, 0);
    view->job.markers.count = 0;
    view->job.valid_pixels = 0;
}

/* A packet inside a group states the peak and the markers only when they are new. */
static trc_packet make_header(const trc_stream *stream, int index, bool key, bool dropped) {
    const trc_view *view = &stream->views[index];
    const terrace_frame *frame = stream->scene.views[index].frame;
    trc_packet header = {.key = key,
                         .frame_number = stream->rate.frame_number,
                         .view = index,
                         .later_views = stream->scene.count - 1,
                         .tags = frame->tags,
                         .dropped = dropped,
                         .metadata = {frame->metadata, frame->metadata_size},
                         .stream = view->current,
                         .peak = key || view->frame_peak != view->peak ? view->frame_peak : 0,
                         .reference = view->mark};
    if (!key && header.stream.nodata_count == stream->sent[index].nodata_count)
        header.stream.nodata_count = 0;
    if (index > 0) {
        const trc_buffer *before = &view[-1].coder.best.bytes;
        header.reference = trc_packet_mark(before->data, before->size);
        trc_packet_share_stream(&header, &stream->views[0].current, stream->views[0].frame_peak);
    }
    return header;
}

/* The squared error that the frame brings to its group's allowance. */
static double own_error(const trc_frame_job *job) {
    return job->usual_error * job->usual_error * (double)job->valid_pixels * ROUNDING_MARGIN;
}

static trc_quality choose_quality(const trc_stream *stream, trc_view *view) {
    const terrace_settings *settings = &stream->settings;
    trc_frame_job *job = &view->job;
    trc_quality quality = {INFINITY, INFINITY, INFINITY};
    if (settings->max_error > 0 && settings->relative_error)
        quality.relative = settings->max_error;
    else if (settings->max_error > 0 || trc_is_lossless(settings) || job->header.dropped)
        quality.absolute = settings->max_error;
    if (trc_limits_mean_error(settings)) {
        job->usual_error =
            fmin(settings->psnr > 0 ? view->frame_peak * pow(10, -settings->psnr / 20)
                                    : settings->rms_error,
                 FLT_MAX);
        quality.squared_error =
            own_error(job) +
            (job->header.key ? 0 : trc_rate_spread(&stream->rate, view->spare_error));
    }
    /* Less than one unit of error is none. */
    double unit = view->given.format.type == TERRACE_F32 ? FLT_TRUE_MIN : 1;
    return quality.absolute < unit || quality.squared_error < unit * unit ? TRC_LOSSLESS : quality;
}

terrace_status trc_code_view(trc_stream *stream, int index, const trc_frame_plan *plan,
                             const trc_byte_budget *budget, terrace_error *error) {
    const terrace_settings *settings = &stream->settings;
    trc_view *view = &stream->views[index];
    trc_frame_job *job = &view->job;
    stream->scene.current = index;
    stream->scene.views[index].decoded = NULL;
    stream->tools.info = &view->current;
    view->current = plan->key ? view->given : stream->sent[index];
    view->frame_peak = view->peak;
    *job = (trc_frame_job){.image = &stream->scene.views[index].frame->image,
                           .rate = &stream->rate,
                           .given_budget = budget,
                           .min_target = plan->min_target,
                           .past_ceiling = plan->past_ceiling};
    if (plan->key || !plan->dropped)
        TRC_TRY(analyse(settings, view, plan->key, error));
    if (plan->key && plan->dropped)
        blank(view);
    bool approximates = settings->hole_error > 0 && !plan->dropped &&
                        job->valid_pixels < trc_plane_pixels(&view->coder.imported.plane);
    if (approximates)
        TRC_TRY(approximate_holes(stream, view, plan->key, error));

    /* Where a key frame is optional, the first view decides for all. */
    job->header =
        make_header(stream, index, index > 0 ? stream->views[0].coder.best.packet.key : plan->key,
                    plan->dropped);
    trc_packet key_header = make_header(stream, index, true, false);
    if (index == 0 && !plan->key && settings->keyint == 0 && trc_is_lossless(settings))
        job->key_header = &key_header;
    job->quality = choose_quality(stream, view);
    TRC_TRY(trc_decide_mode(&view->coder, job, error));
    job->key_header = NULL;
    const trc_picture *decoded = stream->scene.views[index].decoded =
        trc_best_picture(&view->coder);
    view->errors = view->coder.best.score.errors;
    if (approximates && view->coder.best.found && view->errors.worst > 0)
        return trc_measure_unfilled(&view->approximation, &stream->tools, &job->markers, decoded,
                                    &view->errors);
    return TERRACE_OK;
}

void trc_commit_view(trc_stream *stream, int index, bool key_was_due, terrace_packet *packet) {
    trc_view *view = &stream->views[index];
    const trc_choice *best = &view->coder.best;
    const trc_packet *header = &best->packet;
    trc_commit_frame(&view->coder, key_was_due);
    view->spare_error = fmax(0, (header->key ? 0 : view->spare_error) + own_error(&view->job) -
                                    view->errors.squared);
    view->peak = fmax(view->peak, header->peak);
    view->mark = trc_packet_mark(best->bytes.data, best->bytes.size);
    stream->sent[index] = view->current;
    *packet = (terrace_packet){.data = best->bytes.data,
                               .size = best->bytes.size,
                               .key = header->key,
                               .peak = view->peak,
                               .valid_pixels = (int64_t)view->job.valid_pixels,
                               .squared_error = view->errors.squared,
                               .worst_error = view->errors.worst,
                               .dropped = header->dropped};
}
