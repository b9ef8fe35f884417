/* Writes an inspection's pictures and its page, which has no script and fetches nothing. */
#include "tools/terrace/inspect_page.h"

#include "tools/io/input.h"
#include "tools/io/names.h"
#include "tools/runtime/message.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A picture that is narrower than this is magnified on the page, and must not be smoothed. */
enum { SMALL_WIDTH = 400 };

/* Browsers open a larger page slowly or not at all. Later pictures are linked from the folder. */
enum { MAX_EMBEDDED_BYTES = 100 << 20 };

static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<style>\n"
    ":root { color-scheme: light dark }\n"
    "body { font: 15px/1.4 system-ui, sans-serif; margin: 16px; overflow-wrap: anywhere }\n"
    "h1 { font-size: 1.5em; margin: 0 }\n"
    "h2 { font-size: 1.2em; margin: 1.4em 0 .2em; padding-top: .6em; border-top: 1px solid #8886 "
    "}\n"
    "p { margin: .3em 0 }\n"
    ".lost { color: #d9372b }\n"
    ".panels { display: grid; gap: 16px; margin-top: 12px;\n"
    "  grid-template-columns: repeat(auto-fill, minmax(min(100%, 400px), 1fr)) }\n"
    "figure { margin: 0 }\n"
    "figure p { font-size: .87em }\n"
    "img { display: block; width: 100%; height: auto; cursor: zoom-in }\n"
    "input { position: absolute; opacity: 0 }\n"
    "figure:has(:checked) { grid-column: 1 / -1 }\n"
    ":checked + img, .small { image-rendering: pixelated }\n"
    ":checked + img { cursor: zoom-out }\n"
    ":focus-visible + img { outline: 2px solid Highlight }\n"
    ".ramp { height: 10px; margin-top: 6px }\n"
    ".ticks { display: grid; grid-template-columns: 1fr 2fr 2fr 2fr 1fr; font-size: .8em;\n"
    "  text-align: center; white-space: nowrap }\n"
    ".ticks :first-child { text-align: left }\n"
    ".ticks :last-child { text-align: right }\n"
    ".chart { display: flex; gap: 1px; height: 160px; border: solid #888; border-width: 0 0 1px "
    "1px }\n"
    ".bar { flex: 1; max-width: 48px; display: flex; flex-direction: column-reverse }\n"
    ".bar.lost { background: repeating-linear-gradient(45deg, #d9372b66 0 2px, #0000 2px 6px) }\n"
    ".key { display: inline-block; margin-right: 1em; white-space: nowrap }\n"
    ".key i { display: inline-block; width: .8em; height: .8em; margin-right: .3em }\n"
    "</style>\n";

/* Names come from streams and from the file system, and stay text. */
static void print_text(FILE *file, const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (strchr("<>&\"'", *at))
            fprintf(file, "&#%d;", *at);
        else
            fputc(*at < ' ' || *at == 127 ? '?' : *at, file);
}

static char *path_in(const char *folder, const char *name) {
    char *path;
    if (asprintf(&path, "%s%s%s", folder, name_ends_with(folder, "/") ? "" : "/", name) >= 0)
        return path;
    cli_out_of_memory();
    return NULL;
}

bool page_open(inspection_page *page, const char *folder, bool force) {
    *page = (inspection_page){.folder = folder, .force = force};
    if (!output_make_folder(folder) || !(page->path = path_in(folder, "index.html")) ||
        !output_open(&page->output, page->path, force))
        return false;
    page->sections = open_memstream(&page->section_text, &page->section_size);
    return page->sections || cli_out_of_memory();
}

/* ---- Panels ---- */

static bool print_base64(FILE *file, const char *path) {
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    io_input input;
    if (!input_open(&input, path))
        return false;
    for (int count = 3; count == 3;) {
        uint32_t group = 0;
        int byte;
        for (count = 0; count < 3 && (byte = input_get(&input)) != INPUT_END; count++)
            group |= (uint32_t)byte << (16 - 8 * count);
        for (int i = 0; count && i < 4; i++)
            putc_unlocked(i <= count ? DIGITS[group >> (18 - 6 * i) & 63] : '=', file);
    }
    bool done = !input.failed;
    input_close(&input);
    return done;
}

static void print_scale(FILE *file, const color_scale *scale) {
    fputs("<div class=\"ramp\" style=\"background: linear-gradient(90deg", file);
    for (int stop = 0; stop < RAMP_STOPS; stop++) {
        rgb_color color = ramp_color(scale->ramp, stop / (RAMP_STOPS - 1.0));
        fprintf(file, ", #%02x%02x%02x", color.red, color.green, color.blue);
    }
    fputs(")\"></div>\n<div class=\"ticks\">", file);
    for (int tick = 0; tick < SCALE_TICKS; tick++)
        fprintf(file, "<span>%s</span>", scale->ticks[tick].text);
    fputs("</div>\n", file);
}

static bool add_panel(void *context, const panel_caption *caption, const io_image *picture) {
    inspection_page *page = context;
    FILE *file = page->sections;
    char name[64];
    snprintf(name, sizeof name, "%06" PRId64 "-%s.png", page->number, caption->name);
    char *path = path_in(page->folder, name);
    bool done = path && image_write(path, picture, page->force);
    bool embeds = ftell(file) < MAX_EMBEDDED_BYTES;
    fprintf(file,
            "<figure><figcaption><b>%s</b>%s%s</figcaption>\n<label><input type=\"checkbox\">"
            "<img class=\"%s\" alt=\"%s\" width=\"%d\" height=\"%d\" loading=\"lazy\" src=\"%s",
            caption->title, caption->scale.ramp ? " &middot; " : "",
            caption->scale.ramp ? caption->scale.unit : "",
            picture->width < SMALL_WIDTH ? "small" : "", caption->title, picture->width,
            picture->height, embeds ? "data:image/png;base64," : name);
    done = done && (!embeds || print_base64(file, path));
    fputs("\"></label>\n", file);
    if (caption->scale.ramp)
        print_scale(file, &caption->scale);
    fprintf(file, "<p>%s</p></figure>\n", caption->note);
    page->pictures++;
    page->linked_pictures += !embeds;
    free(path);
    return done;
}

/* ---- Frames ---- */

bool page_add_frame(inspection_page *page, int64_t number, const char *name,
                    const terrace_packet_info *packet, const inspected_frame *frame) {
    FILE *file = page->sections;
    const io_image *depth = frame->depth;
    page->number = number;
    page->frames++;
    fprintf(file, "<h2 id=\"frame-%" PRId64 "\">Frame %" PRId64 "%s<bdi>", number, number,
            *name ? ": " : "");
    print_text(file, name);
    fprintf(file, "</bdi></h2>\n<p>%dx%d, %s", depth->width, depth->height,
            sample_type_name(depth->type));
    if (packet) {
        fprintf(file, ". %s: %zu bytes, %.4g bits a pixel.</p>\n<p>",
                packet->dropped ? "Dropped by the encoder for its bitrate"
                : packet->key   ? "Key frame"
                                : "Inter frame",
                packet->size, 8 * (double)packet->size / (double)image_pixels(depth));
        print_part_sizes(file, packet->part_sizes);
    }
    fputs("</p>\n<div class=\"panels\">\n", file);
    bool done = draw_panels(frame, add_panel, page);
    fputs("</div>\n", file);
    return done;
}

void page_add_loss(inspection_page *page, int64_t first, int64_t count, const char *cause) {
    FILE *file = page->sections;
    fprintf(file, "<h2 class=\"lost\">Frame%s %" PRId64, plural(count), first);
    if (count > 1)
        fprintf(file, " to %" PRId64, first + count - 1);
    fputs("</h2>\n<p>Lost: ", file);
    print_text(file, cause);
    fputs(".</p>\n", file);
}

void page_add_to_chart(inspection_page *page, chart_entry entry) {
    trc_buffer_append(&page->packets, &entry, sizeof entry);
}

/* ---- The page ---- */

static void print_page(const inspection_page *page, const char *title, const char *summary) {
    FILE *file = page->output.file;
    fprintf(file, "%s<title>", HEAD);
    print_text(file, title);
    fputs("</title>\n<h1>", file);
    print_text(file, title);
    fputs("</h1>\n<p>", file);
    print_text(file, summary);
    fputs(" Click a picture to enlarge it.</p>\n", file);
    print_chart(file, (const chart_entry *)page->packets.data,
                page->packets.size / sizeof(chart_entry));
    fwrite(page->section_text, 1, page->section_size, file);
    fputs("</html>\n", file);
}

bool page_close(inspection_page *page, bool done, const char *title, const char *summary) {
    if (page->sections) {
        bool whole = !ferror(page->sections) && !page->packets.failed;
        done = ((!fclose(page->sections) && whole) || cli_out_of_memory()) && done;
    }
    if (done)
        print_page(page, title, summary);
    done = page->output.file && output_close(&page->output, done);
    if (done && page->linked_pictures)
        cli_warn("%s: is full at %d MB, so it shows the last %" PRId64
                 " pictures from its folder; choose fewer --frames for a page that stands alone",
                 page->path, MAX_EMBEDDED_BYTES >> 20, page->linked_pictures);
    free(page->section_text);
    trc_buffer_free(&page->packets);
    return done;
}
