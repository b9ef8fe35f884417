/* The later views of a terrace stream that is being read as frames. Internal to tools/io. */
#ifndef IO_STREAM_VIEWS_H
#define IO_STREAM_VIEWS_H

#include "tools/io/format.h"

/* How many views the latest frame has. Any other format has one. */
int stream_view_count(const frame_reader *reader);

/* Gives a later view of the frame that `first` has just read, and describes it in `own`, which is
 * never opened. Where the view is lost and there is no good frame of it to repeat, the first's view
 * stands in and *is_absent is set. */
bool stream_read_view(const frame_reader *first, int view, frame_reader *own, io_image *image,
                      bool *is_absent);

#endif
