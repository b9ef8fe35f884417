/* The totals of an encoding run, and the line that reports them. */
#include "tools/terrace/encode_summary.h"

#include "tools/io/holes.h"
#include "tools/runtime/interrupt.h"
#include "tools/runtime/message.h"
#include "tools/runtime/progress.h"

#include <inttypes.h>
#include <stdio.h>

void totals_add(encode_totals *totals, const coded_frame *frame) {
    const terrace_packet *packet = &frame->packet;
    totals->frames++;
    totals->dropped += packet->dropped;
    totals->repeats += frame->was_dropped;
    totals->rounding = fmax(totals->rounding, frame->rounding);
    totals->bytes += packet->size;
    totals->peak = packet->peak;
    totals->valid_pixels += packet->valid_pixels;
    totals->squared_error += packet->squared_error;
    if (packet->peak > 0)
        totals->squared_error_at_peak += packet->squared_error / (packet->peak * packet->peak);
    totals->worst_error = fmax(totals->worst_error, packet->worst_error);
    for (int i = 0; i < frame->markers.nodata_count; i++)
        add_marker(&totals->markers, frame->markers.nodata[i]);
}

static void print_quality(FILE *line, const encode_totals *totals,
                          const terrace_settings *settings) {
    double pixels = (double)totals->valid_pixels;
    if (totals->squared_error_at_peak > 0)
        fprintf(line, ", PSNR %.2f dB at peak %.7g",
                10 * log10(pixels / totals->squared_error_at_peak), totals->peak);
    if (totals->squared_error > 0 && settings->rms_error > 0)
        fprintf(line, ", RMS error %.6g", sqrt(totals->squared_error / pixels));
    if (totals->worst_error > 0)
        fprintf(line, ", worst error %.6g", totals->worst_error);
    else if (totals->peak > 0 && settings->psnr > 0)
        fprintf(line, ", exact (peak %.7g)", totals->peak);
    else if (!totals->dropped)
        fputs(settings->hole_error > 0 || totals->rounding > 0 ? ", exact samples" : ", lossless",
              line);
    if (totals->rounding > 0)
        fprintf(line, " after rounding to float32 by up to %.3g", totals->rounding);
    if (settings->hole_error > 0)
        fprintf(line, ", holes changed in at most %g%% of the pixels", 100 * settings->hole_error);
    if (totals->dropped)
        fprintf(line, ", %" PRId64 " frame%s dropped", totals->dropped, plural(totals->dropped));
    for (int i = 0; i < totals->markers.nodata_count; i++)
        fprintf(line, "%s%.10g", i ? " and " : ", no-data ", totals->markers.nodata[i]);
    if (totals->markers.nodata_count)
        fputs(" kept as holes", line);
}

void totals_report(const encode_totals *totals, const char *name, const terrace_stream_info *info,
                   int views, const terrace_settings *settings, double seconds) {
    const terrace_format *format = &info->format;
    double frames = (double)totals->frames, bits = 8 * (double)totals->bytes;
    double bpp = bits / (frames * views * format->width * format->height);
    char details[512] = "", each[32] = "";
    if (views > 1)
        snprintf(each, sizeof each, "%d views of ", views);
    FILE *line = fmemopen(details, sizeof details - 1, "w");
    if (line) {
        if (info->fps_numerator && totals->frames > 1)
            fprintf(line, ", %.1f kbit/s",
                    bits / frames * info->fps_numerator / info->fps_denominator / 1000);
        print_quality(line, totals, settings);
        fclose(line);
    }
    if (totals->dropped && totals->dropped == totals->frames)
        cli_warn("%s: holds no depth, since every frame was dropped; raise --bitrate", name);
    if (totals->repeats)
        cli_warn("%s: %" PRId64 " frame%s dropped from the input stream became a copy of the frame "
                 "before, and lost the mark",
                 name, totals->repeats, plural(totals->repeats));
    cli_note("%s: %" PRId64 " frame%s of %s%dx%d, %s, %.4g bpp (%.1f:1)%s, %.2f s%s", name,
             totals->frames, plural(totals->frames), each, format->width, format->height,
             bytes_text(totals->bytes).text, bpp, 8 * (double)sample_size(format->type) / bpp,
             details, seconds, interrupted() ? ", interrupted" : "");
}
