/* Decodes hole masks, surfaces and exact parts, slice by slice. */
#include "decoder/slices.h"

#include "common/steps.h"

/* Decodes a section of one slice, with the objects in that slot. */
typedef terrace_status decode_function(trc_sliced_decoder *decoder, int slot,
                                       const trc_sliced_section *slice);

typedef struct {
    trc_sliced_decoder *decoder;
    trc_sliced_section whole;
    decode_function *decode;
    trc_bytes parts[TRC_MAX_SLICES];
} sliced_job;

static void free_slots(trc_sliced_decoder *decoder, int count) {
    for (int slot = 0; slot < count; slot++) {
        trc_hole_coder_destroy(decoder->holes[slot]);
        trc_region_coder_destroy(decoder->regions[slot]);
        trc_samples_destroy(decoder->samples[slot]);
        trc_exact_destroy(decoder->exact[slot]);
        decoder->holes[slot] = NULL;
        decoder->regions[slot] = NULL;
        decoder->samples[slot] = NULL;
        decoder->exact[slot] = NULL;
    }
}

void trc_sliced_decoder_use(trc_sliced_decoder *decoder, const trc_model *model) {
    if (model != decoder->model)
        free_slots(decoder, TRC_SLICE_SLOTS);
    decoder->model = model;
}

void trc_sliced_decoder_free(trc_sliced_decoder *decoder) {
    free_slots(decoder, TRC_SLICE_SLOTS);
}

static terrace_status decode_slice(void *argument, int index, int worker) {
    const sliced_job *job = argument;
    trc_sliced_section slice = job->whole;
    size_t offset = trc_slice_offset(slice.plane, slice.slices, index);
    trc_plane plane = trc_slice_of(slice.plane, slice.slices, index);
    trc_plane prediction =
        slice.prediction ? trc_slice_of(slice.prediction, slice.slices, index) : plane;
    slice.section = job->parts[index];
    slice.plane = &plane;
    slice.prediction = slice.prediction ? &prediction : NULL;
    slice.cracks = slice.cracks ? slice.cracks + offset : NULL;
    slice.predicted_cracks = slice.predicted_cracks ? slice.predicted_cracks + offset : NULL;
    trc_meter meter;
    if (slice.meter) {
        meter = (trc_meter){slice.meter->bits + offset, slice.meter->grid + offset, plane.width,
                            .height = plane.height};
        slice.meter = &meter;
    }
    return job->decode(job->decoder, trc_slice_slot(&plane, slice.slices, worker), &slice);
}

static terrace_status decode_slices(trc_sliced_decoder *decoder, trc_sliced_section whole,
                                    decode_function *decode) {
    sliced_job job = {.decoder = decoder, .whole = whole, .decode = decode};
    if (whole.slices > whole.plane->height ||
        !trc_split_slices(whole.section, whole.slices, job.parts))
        return TERRACE_ERROR_DAMAGED;
    if (whole.slices > 1 && whole.slices != decoder->slices) {
        free_slots(decoder, TRC_SLICE_SLOTS - 1);
        decoder->slices = whole.slices;
    }
    return trc_run_slices(whole.slices, whole.threads, decode_slice, &job);
}

static terrace_status decode_holes(trc_sliced_decoder *decoder, int slot,
                                   const trc_sliced_section *slice) {
    const trc_plane *plane = slice->plane;
    if (!TRC_ENSURE(decoder->holes[slot],
                    trc_hole_coder_create(decoder->model, plane->width, plane->height)))
        return TERRACE_ERROR_MEMORY;
    trc_coder coder = trc_coder_reader(slice->section.data, slice->section.size);
    coder.meter = slice->meter;
    trc_code_hole_mask(decoder->holes[slot], &coder, plane->holes,
                       slice->prediction ? slice->prediction->holes : NULL, 0, plane->samples);
    return TERRACE_OK;
}

static terrace_status decode_regions(trc_sliced_decoder *decoder, int slot,
                                     const trc_sliced_section *slice) {
    const trc_plane *plane = slice->plane;
    if (!TRC_ENSURE(decoder->regions[slot],
                    trc_region_coder_create(decoder->model, plane->width, plane->height)))
        return TERRACE_ERROR_MEMORY;
    trc_coder coder = trc_coder_reader(slice->section.data, slice->section.size);
    coder.meter = slice->meter;
    trc_code_region_map(decoder->regions[slot], &coder, slice->cracks, plane->holes,
                        slice->predicted_cracks, false, plane->samples);
    return TERRACE_OK;
}

static terrace_status decode_samples(trc_sliced_decoder *decoder, int slot,
                                     const trc_sliced_section *slice) {
    trc_plane *plane = slice->plane;
    if (!TRC_ENSURE(decoder->samples[slot],
                    trc_samples_create(decoder->model, plane->width, plane->height)))
        return TERRACE_ERROR_MEMORY;
    trc_samples_use_meter(decoder->samples[slot], slice->meter);
    return trc_samples_decode(decoder->samples[slot], slice->section.data, slice->section.size,
                              slice->cracks, slice->prediction, slice->predicted_cracks, plane);
}

static bool has_exact(trc_sliced_decoder *decoder, int slot, const trc_plane *plane) {
    return TRC_ENSURE(decoder->exact[slot],
                      trc_exact_create(decoder->model, plane->width, plane->height));
}

static terrace_status decode_exact(trc_sliced_decoder *decoder, int slot,
                                   const trc_sliced_section *slice) {
    if (!has_exact(decoder, slot, slice->plane))
        return TERRACE_ERROR_MEMORY;
    trc_exact_use_meter(decoder->exact[slot], slice->meter);
    return trc_exact_decode(decoder->exact[slot], slice->section.data, slice->section.size,
                            slice->prediction, slice->plane);
}

static terrace_status decode_joint(trc_sliced_decoder *decoder, int slot,
                                   const trc_sliced_section *slice) {
    if (!has_exact(decoder, slot, slice->plane))
        return TERRACE_ERROR_MEMORY;
    trc_exact_use_meter(decoder->exact[slot], slice->meter);
    return trc_exact_decode_joint(decoder->exact[slot], slice->section.data, slice->section.size,
                                  slice->plane);
}

terrace_status trc_decode_sliced_holes(trc_sliced_decoder *decoder, trc_sliced_section section) {
    return decode_slices(decoder, section, decode_holes);
}

terrace_status trc_decode_sliced_regions(trc_sliced_decoder *decoder, trc_sliced_section section) {
    return decode_slices(decoder, section, decode_regions);
}

terrace_status trc_decode_sliced_samples(trc_sliced_decoder *decoder, trc_sliced_section section) {
    return decode_slices(decoder, section, decode_samples);
}

terrace_status trc_decode_sliced_exact(trc_sliced_decoder *decoder, trc_sliced_section section) {
    return decode_slices(decoder, section, decode_exact);
}

terrace_status trc_decode_sliced_joint(trc_sliced_decoder *decoder, trc_sliced_section section) {
    return decode_slices(decoder, section, decode_joint);
}
