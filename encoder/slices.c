/* Encodes hole masks and exact sections, slice by slice. */
#include "encoder/slices.h"

#include <stdatomic.h>

#include <stdlib.h>

#include "common/steps.h"

typedef struct {
    trc_sliced_encoder *encoder;
    int slices;
    const trc_plane *plane;
    trc_exact_request request; /* for a mask, only its prediction */
    trc_hole_mode_chooser *choose;
    int32_t *work;
    atomic_size_t spent; /* by the slices that are done */
} sliced_job;

void trc_sliced_encoder_free(trc_sliced_encoder *encoder) {

    for (int slot = 0; slot < TRC_SLICE_SLOTS; slot++) {
        trc_hole_coder_destroy(encoder->holes[slot]);
        trc_exact_encoder_destroy(encoder->exact[slot]);
    }
    for (int slice = 0; slice < TRC_MAX_SLICES; slice++) {
        trc_buffer_free(&encoder->mask_parts[slice]);
        trc_buffer_free(&encoder->exact_parts[slice]);
    }
}

static trc_exact_encoder *exact_for(trc_sliced_encoder *encoder, int slot, const trc_plane *plane) {
    if (!encoder->exact[slot])
        encoder->exact[slot] =
            trc_exact_encoder_create(trc_latest_model(), plane->width, plane->height);
    return encoder->exact[slot];
}

trc_exact_encoder *trc_whole_exact_encoder(trc_sliced_encoder *encoder, const trc_plane *plane) {
    return exact_for(encoder, trc_slice_slot(plane, 1, 0), plane);
}

/* Where a slice works. If nothing is to be kept, a worker's slices share their rows, which leaves
 * most of the plane untouched. */
static int32_t *work_rows(const sliced_job *job, int slice, int worker) {
    size_t rows = (size_t)(job->plane->height + job->slices - 1) / (size_t)job->slices;
    if (!job->request.reconstructs &&
        (size_t)job->encoder->threads * rows <= (size_t)job->plane->height)
        return job->work + (size_t)worker * rows * (size_t)job->plane->width;
    return job->work + trc_slice_offset(job->plane, job->slices, slice);
}

static terrace_status encode_holes(void *argument, int slice, int worker) {
    const sliced_job *job = argument;
    const trc_plane *prediction = job->request.prediction;
    trc_plane plane = trc_slice_of(job->plane, job->slices, slice);
    trc_hole_coder **holes = &job->encoder->holes[trc_slice_slot(&plane, job->slices, worker)];
    if (!TRC_ENSURE(*holes, trc_hole_coder_create(trc_latest_model(), plane.width, plane.height)))
        return TERRACE_ERROR_MEMORY;
    trc_buffer *part = &job->encoder->mask_parts[slice];
    trc_coder writer = trc_coder_writer(part);
    trc_code_hole_mask(*holes, &writer, plane.holes,
                       prediction ? trc_slice_of(prediction, job->slices, slice).holes : NULL,
                       job->choose(&plane), work_rows(job, slice, worker));
    trc_coder_finish(&writer);
    return part->failed ? TERRACE_ERROR_MEMORY : TERRACE_OK;
}

/* In whichever order the slices finish, one of them fails exactly when their sum is over. */
static terrace_status encode_exact(void *argument, int slice, int worker) {
    sliced_job *job = argument;
    trc_exact_request request = job->request;
    size_t offset = trc_slice_offset(job->plane, job->slices, slice), spent = job->spent;
    if (request.byte_limit && spent > request.byte_limit)
        return TERRACE_ERROR_LIMIT;
    if (request.byte_limit > spent)
        request.byte_limit -= spent;
    trc_plane plane = trc_slice_of(job->plane, job->slices, slice);
    trc_plane predicted =
        request.prediction ? trc_slice_of(request.prediction, job->slices, slice) : plane;
    request.prediction = request.prediction ? &predicted : NULL;
    if (request.min) {
        request.min += offset;
        request.max += offset;
    }
    trc_exact_encoder *exact =
        exact_for(job->encoder, trc_slice_slot(&plane, job->slices, worker), &plane);
    if (!exact)
        return TERRACE_ERROR_MEMORY;
    /* A copy, since the neighbouring buffers' sizes share its cache line. */
    trc_buffer part = job->encoder->exact_parts[slice];
    bool fits = trc_exact_encode(exact, &plane, &request, &part, work_rows(job, slice, worker));
    job->encoder->exact_parts[slice] = part;
    job->spent += fits ? part.size : request.byte_limit + 1;
    return fits ? TERRACE_OK : part.failed ? TERRACE_ERROR_MEMORY : TERRACE_ERROR_LIMIT;
}

static terrace_status encode_slices(sliced_job *job, trc_slice_work *work, trc_buffer *parts,
                                    trc_buffer *out) {
    for (int slice = 0; slice < job->slices; slice++)
        trc_buffer_clear(&parts[slice]);
    trc_buffer_clear(out);
    TRC_TRY(trc_run_slices(job->slices, job->encoder->threads, work, job));
    trc_join_slices(parts, job->slices, out);
    if (out->failed)
        return TERRACE_ERROR_MEMORY;
    return job->request.byte_limit && out->size > job->request.byte_limit ? TERRACE_ERROR_LIMIT
                                                                          : TERRACE_OK;
}

terrace_status trc_encode_sliced_holes(trc_sliced_encoder *encoder, int slices,
                                       const trc_plane *plane, const trc_plane *prediction,
                                       trc_hole_mode_chooser *choose, trc_buffer *out,
                                       int32_t *scratch) {
    sliced_job job = {encoder, slices, plane, {.prediction = prediction}, choose, scratch, 0};
    return encode_slices(&job, encode_holes, encoder->mask_parts, out);
}

terrace_status trc_encode_sliced_exact(trc_sliced_encoder *encoder, int slices,
                                       const trc_plane *plane, const trc_exact_request *request,
                                       trc_buffer *out, int32_t *reconstruction) {
    sliced_job job = {encoder, slices, plane, *request, NULL, reconstruction, 0};
    return encode_slices(&job, encode_exact, encoder->exact_parts, out);
}
