/* What the plugin's tests share: numbered frames, and a harness whose messages can be counted. */
#ifndef TRC_TESTS_GSTREAMER_SUPPORT_H
#define TRC_TESTS_GSTREAMER_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <gst/check/gstharness.h>
#include <gst/video/video.h>

#include "common/terrace.h"

#define PERIOD (GST_SECOND / 25)

/* Starts GStreamer with this build's plugin and no registry. */
void load_plugin(void);

GstVideoInfo video_of(GstVideoFormat format, int width, int height);

/* A noisy slope that depends on `number`, and is timed by it. */
GstBuffer *make_frame(const GstVideoInfo *video, int number);

/* Checks that `frame` has that frame's samples, and releases it. */
void expect_frame(GstBuffer *frame, const GstVideoInfo *video, int number);

/* A harness around a gst-launch line. It takes frames of `video`, or any input if that is NULL. */
GstHarness *open_harness(const char *line, const GstVideoInfo *video);
void close_harness(GstHarness *harness);

/* Takes all the messages off the element's bus, and counts those of this type. */
int count_messages(GstElement *element, GstMessageType type);

/* Pushes a frame, and returns the one buffer that comes out. */
GstBuffer *pass_frame(GstHarness *harness, const GstVideoInfo *video, int number);

/* Takes all the upstream events, and counts the requests for a key frame. */
int count_key_requests(GstHarness *harness);

#endif
