/* What the plugin's elements share. */
#ifndef TRC_GSTREAMER_PLUGIN_H
#define TRC_GSTREAMER_PLUGIN_H

#include <gst/video/video.h>

#include "common/terrace.h"

#define STREAM_CAPS "video/x-terrace"
/* Each buffer is one packet. */
#define PACKET_CAPS STREAM_CAPS ", parsed = (boolean) true"
/* What matroskademux calls a terrace track. */
#define TRACK_CAPS "video/x-unknown, fourcc = (string) TRC1"
#define DEPTH_CAPS GST_VIDEO_CAPS_MAKE("{ GRAY16_LE, GRAY16_BE, GRAY8 }")
#define NATIVE_GRAY16                                                                              \
    (G_BYTE_ORDER == G_LITTLE_ENDIAN ? GST_VIDEO_FORMAT_GRAY16_LE : GST_VIDEO_FORMAT_GRAY16_BE)

GType gst_terrace_enc_get_type(void);
GType gst_terrace_parse_get_type(void);
GType gst_terrace_dec_get_type(void);

/* Gives a class its description and its two pads. */
void describe_element(GstElementClass *element, const char *name, const char *classification,
                      const char *description, const char *sink_caps, const char *source_caps);

/* The time between frames, taking 30 a second where the rate is unknown. */
GstClockTime frame_period(uint32_t fps_numerator, uint32_t fps_denominator);

/* A stream's frame rate as caps give it: 0/1 if it is unknown or does not fit. */
void caps_frame_rate(const terrace_stream_info *stream, int *numerator, int *denominator);

/* Swaps the bytes of a frame's 16-bit samples. `to` has the frame's stride, and may be its own. */
void swap_bytes(const GstVideoFrame *frame, uint8_t *to);

#endif
