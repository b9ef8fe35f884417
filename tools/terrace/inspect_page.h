/* An inspection's folder: a PNG for each panel, and one page that holds them all. */
#ifndef TERRACE_INSPECT_PAGE_H
#define TERRACE_INSPECT_PAGE_H

#include "common/buffer.h"
#include "tools/io/output.h"
#include "tools/terrace/inspect_chart.h"
#include "tools/terrace/inspect_panels.h"

/* All zeros is a closed page. */
typedef struct {
    const char *folder;
    bool force;
    char *path; /* of the page */
    io_output output;

    FILE *sections; /* of the frames; they follow the chart, which is known only at the end */
    char *section_text;
    size_t section_size;
    int64_t number; /* of the latest frame */
    int64_t frames, pictures, linked_pictures;
    trc_buffer packets; /* a chart_entry for each */
} inspection_page;

/* Makes the folder. Without force, an older page is refused now, and older pictures later. */
bool page_open(inspection_page *page, const char *folder, bool force);

/* Adds a frame's pictures. `name` is its file's or is empty, and `packet` may be NULL. */
bool page_add_frame(inspection_page *page, int64_t number, const char *name,
                    const terrace_packet_info *packet, const inspected_frame *frame);

/* Says, in their place among the frames, that some are lost. */
void page_add_loss(inspection_page *page, int64_t first, int64_t count, const char *cause);

void page_add_to_chart(inspection_page *page, chart_entry entry);

/* Writes the page if `done`, with a heading and a line below it. Frees all but the path, and
 * returns whether the page is in place. */
bool page_close(inspection_page *page, bool done, const char *title, const char *summary);

#endif
