/* Points as CSV: ours going out, and other codecs' coming in. */
#include "tools/io/text.h"
#include "tools/rdcurve/report.h"
#include "tools/runtime/message.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MIN_BPP 1e-9

/* A spreadsheet would run a cell that starts like a formula, unless an apostrophe comes first. */
static bool looks_like_formula(const char *text) {
    return *text && strchr("=+-@\t", *text);
}

static void write_name(FILE *file, const char *name) {
    bool formula = looks_like_formula(name), quoted = formula || strpbrk(name, ",;\"\n");
    fputs(formula ? "\"'" : quoted ? "\"" : "", file);
    for (; *name; name++)
        fprintf(file, *name == '"' ? "\"%c" : "%c", *name);
    fputs(quoted ? "\"" : "", file);
}

static const char *const QUALITY_NAMES[] = {[QUALITY_UNSTATED] = "",
                                            [QUALITY_DEPTH] = "depth",
                                            [QUALITY_RGB] = "rgb",
                                            [QUALITY_LUMA] = "luma"};

enum {
    CODEC,
    BYTES,
    BPP,
    PSNR,
    DEPTH_PSNR,
    WORST_ERROR,
    ENCODE_MS,
    DECODE_MS,
    RESIDUAL_BYTES,
    COLOR_BYTES,
    METRIC,
    FIELD_COUNT
};
static const char *const FIELD_NAMES[] = {"codec",          "bytes",       "bpp",       "psnr",
                                          "depth_psnr",     "worst_error", "encode_ms", "decode_ms",
                                          "residual_bytes", "color_bytes", "metric"};

/* For the fields between CODEC and METRIC. */
static double *point_field(rd_point *point, int field) {
    double *const fields[] = {NULL,
                              &point->bytes,
                              &point->bpp,
                              &point->psnr,
                              &point->depth_psnr,
                              &point->worst_error,
                              &point->encode_ms,
                              &point->decode_ms,
                              &point->residual_bytes,
                              &point->color_bytes};
    return fields[field];
}

static bool counts_bytes(int field) {
    return field == BYTES || field == RESIDUAL_BYTES || field == COLOR_BYTES;
}

void write_csv(FILE *file, const curve_set *set) {
    for (int field = 0; field < FIELD_COUNT; field++)
        fprintf(file, "%s%c", FIELD_NAMES[field], field + 1 < FIELD_COUNT ? ',' : '\n');
    for (const rd_curve *curve = set->curves; curve < set->curves + set->count; curve++) {
        for (int i = 0; i < curve->count; i++) {
            rd_point point = curve->points[i];
            write_name(file, curve->name);
            for (int field = BYTES; field < METRIC; field++) {
                double figure = *point_field(&point, field);
                fputc(',', file);
                if (!isnan(figure))
                    fprintf(file, counts_bytes(field) ? "%.0f" : "%.6g", figure);
            }
            /* An added total has no color_bytes, and with a metric would pass for a depth rate. */
            bool stated = !set->total_rate || !isnan(point.color_bytes);
            fprintf(file, ",%s\n", stated ? QUALITY_NAMES[set->quality] : "");
        }
    }
}

typedef struct {
    const char *path;
    size_t line;
    char delimiter;
    int columns[FIELD_COUNT]; /* where each field is, or MAX_CELLS */
    char *cells[MAX_CELLS + 1];
    int cell_count, header_cells;
} csv_reader;

static void split_line(csv_reader *reader, char *line) {
    reader->cell_count = text_split_cells(line, reader->delimiter, reader->cells);
}

static bool take_header(csv_reader *reader, char *line) {
    const char *delimiter = strpbrk(line, "\t;|");
    reader->delimiter = *(delimiter ? delimiter : ",");
    split_line(reader, line);
    reader->header_cells = reader->cell_count;
    for (int field = 0; field < FIELD_COUNT; field++) {
        int column = 0;
        while (column < MAX_CELLS && strcasecmp(reader->cells[column], FIELD_NAMES[field]) != 0)
            column++;
        reader->columns[field] = column;
    }
    const int *at = reader->columns;
    return at[CODEC] < MAX_CELLS && at[PSNR] < MAX_CELLS &&
           (at[BYTES] < MAX_CELLS || at[BPP] < MAX_CELLS);
}

/* An empty cell is NaN. A comma is a decimal mark, but 1,234 or 1.234 bytes could be either. */
static bool read_figure(const csv_reader *reader, int field, double *figure) {
    char *cell = reader->cells[reader->columns[field]], *mark = strpbrk(cell, ",."), *end;
    *figure = NAN;
    if (!*cell)
        return true;
    if (counts_bytes(field) && mark && strlen(mark) == 4)
        return cli_fail("%s: line %zu: write the bytes '%.40s' as a whole number, in digits alone",
                        reader->path, reader->line, cell);
    if (mark)
        *mark = '.';
    *figure = strtod(cell, &end);
    bool is_psnr = field == DEPTH_PSNR || (field == PSNR && *figure >= 0);
    return (!*end && (is_psnr || (*figure >= 0 && (*figure < 1e15 || field == WORST_ERROR)))) ||
           cli_fail("%s: line %zu: %s is '%.40s', which is not a number from 0 up", reader->path,
                    reader->line, FIELD_NAMES[field], cell);
}

/* `first` is where this file's curves start: the same name before it is another curve. */
static rd_curve *curve_for_row(const csv_reader *reader, curve_set *set, int first) {
    char name[sizeof set->curves->name];
    const char *codec = reader->cells[reader->columns[CODEC]];
    codec += *codec == '\'' && looks_like_formula(codec + 1);
    snprintf(name, sizeof name, "%s", codec);
    const rd_curve *found = curves_find(set, name);
    if (found && found < set->curves + first) {
        snprintf(name, sizeof name, "%.50s (%.40s)", codec, basename(reader->path));
        found = curves_find(set, name);
    }
    return found && found >= set->curves + first ? &set->curves[found - set->curves]
                                                 : curves_add(set, name);
}

/* Rows that state their metric, as a report's do, must measure what the other points measure. */
static bool check_measure(const csv_reader *reader, const rd_point *point, curve_set *set) {
    const char *metric = reader->cells[reader->columns[METRIC]];
    quality_measure quality = QUALITY_LUMA;
    while (quality && strcasecmp(metric, QUALITY_NAMES[quality]) != 0)
        quality--;
    if (!quality)
        return true;
    bool total = !isnan(point->color_bytes);
    if (!set->quality) {
        set->quality = quality;
        set->total_rate = total;
    }
    if (quality != set->quality)
        return cli_fail(
            "%s: line %zu: its metric is %s, and that of the other points %s; draw them apart",
            reader->path, reader->line, metric, QUALITY_NAMES[set->quality]);
    return total == set->total_rate ||
           cli_fail("%s: line %zu %s the colour's bytes, unlike the other points; draw them apart",
                    reader->path, reader->line, total ? "counts" : "leaves out");
}

static bool take_row(const csv_reader *reader, double pixels, curve_set *set, int first) {
    rd_point point = {0};
    if (reader->cell_count > reader->header_cells)
        return cli_fail("%s: line %zu has more cells than the header; put names and numbers that "
                        "hold a '%c' in quotes",
                        reader->path, reader->line, reader->delimiter);
    for (int field = BYTES; field < METRIC; field++)
        if (!read_figure(reader, field, point_field(&point, field)))
            return false;
    if (pixels > 0 && isnan(point.bytes))
        point.bytes = point.bpp * pixels / 8;
    bool plausible = (point.psnr < 1000 || isinf(point.psnr)) && !(point.bytes < 1) &&
                     (pixels > 0 ? point.bytes : point_rate(&point)) >= MIN_BPP;
    if (!*reader->cells[reader->columns[CODEC]] || !plausible)
        return cli_fail("%s: line %zu needs a codec, a PSNR in dB, and bytes or bpp above 0",
                        reader->path, reader->line);
    double bpp = pixels > 0 ? 8 * point.bytes / pixels : point.bpp;
    if (fabs(bpp - point.bpp) > bpp_tolerance(point.bpp))
        return cli_fail("%s: line %zu: %.0f bytes are %.4f bpp of this input, not %g; give points "
                        "that were measured on the same frames",
                        reader->path, reader->line, point.bytes, bpp, point.bpp);
    point.bpp = bpp;
    rd_curve *curve = check_measure(reader, &point, set) ? curve_for_row(reader, set, first) : NULL;
    return curve && curve_add_point(curve, point);
}

bool read_csv(const char *path, double pixels, curve_set *set) {
    char *text = text_read(path), *rest = text;
    csv_reader reader = {.path = path, .line = 1};
    bool ok = text, has_header = false;
    int first = set->count;
    for (; ok && rest; reader.line++) {
        char *line = strsep(&rest, "\n");
        if (!has_header) {
            has_header = take_header(&reader, line);
        } else if (*line != '#') {
            split_line(&reader, line);
            ok = !reader.cell_count || take_row(&reader, pixels, set, first);
        }
    }
    free(text);
    for (int i = first; ok && i < set->count; i++)
        if (set->curves[i].count == 1)
            cli_warn("%s: '%s' has only one point; check its spelling", path, set->curves[i].name);
    return ok && (set->count > first ||
                  cli_fail("%s: no points; it needs a header with codec, psnr, and bytes or bpp, "
                           "and a row for each point",
                           path));
}
