/* Where each frame's packet lies. An index grows as far as it is asked to; a complete one never
 * changes, and so several readers can share it. */
#ifndef TRC_READER_INDEX_H
#define TRC_READER_INDEX_H

#include "decoder/reader/scanner.h"

typedef struct trc_index trc_index;

/* Returns NULL when memory runs out. */
trc_index *trc_index_create(int64_t max_pixels);
trc_index *trc_index_share(trc_index *index);
void trc_index_release(trc_index *index); /* takes NULL */

/* The rest are the public calls of the same names. Each reads through the window as it needs. */
terrace_status trc_index_count(trc_index *index, trc_window *window, int64_t *count,
                               terrace_error *error);
terrace_status trc_index_describe(trc_index *index, trc_window *window, int64_t number, int view,
                                  bool checked, terrace_packet_info *info, terrace_error *error);
terrace_status trc_index_find_time(trc_index *index, trc_window *window, int64_t timestamp,
                                   int64_t *number, terrace_error *error);

/* Gives a scanner that stands before the last key frame up to `number`, or else at the start. Its
 * numbering.next is that frame's number. */
terrace_status trc_index_find_key(trc_index *index, trc_window *window, int64_t number,
                                  trc_scanner *scanner, terrace_error *error);

#endif
