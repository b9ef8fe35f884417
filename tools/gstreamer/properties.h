/* The elements' properties: a table that maps each to a field of the library's structs. */
#ifndef TRC_GSTREAMER_PROPERTIES_H
#define TRC_GSTREAMER_PROPERTIES_H

#include "tools/gstreamer/plugin.h"

/* What the properties set. An element guards its copy with its object lock. */
typedef struct {
    terrace_settings settings;
    terrace_stream_info stream; /* all but what the caps give */
    unsigned bitrate;           /* an integer, as other encoders' is */
    int view;                   /* to decode, or -1 if none is chosen */
} element_options;

element_options default_options(void);

/* A decoder has only the view, the threads and the limits. */
void install_properties(GObjectClass *object_class, bool decoder);

void set_option(element_options *options, unsigned id, const GValue *value);
void get_option(const element_options *options, unsigned id, GValue *value);

#endif
