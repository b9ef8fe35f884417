/* Points as CSV: ours going out, and other codecs' coming in. */
#include "tools/io/text.h"
#include "tools/rdcurve/report.h"
#include "tools/runtime/message.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void write_name(FILE *file, const char *name) {
    /* A spreadsheet would run a cell that starts like a formula. */
    bool formula = strchr("=+-@\t", *name), quoted = formula || strpbrk(name, ",;\"\n");
    fputs(formula ? "\"'" : quoted ? "\"" : "", file);
    for (; *name; name++)
        fprintf(file, *name == '"' ? "\"%c" : "%c", *name);
    fputs(quoted ? "\"" : "", file);
}

void write_csv(FILE *file, const curve_set *set) {
    fputs("codec,bytes,bpp,psnr,depth_psnr,worst_error,encode_ms,decode_ms\n", file);
    for (const rd_curve *curve = set->curves; curve < set->curves + set->count; curve++) {
        for (const rd_point *point = curve->points; point < curve->points + curve->count; point++) {
            const double figures[] = {point->bpp,         point->psnr,      point->depth_psnr,
                                      point->worst_error, point->encode_ms, point->decode_ms};
            write_name(file, curve->name);
            fprintf(file, ",%.0f", point->bytes);
            for (size_t i = 0; i < sizeof figures / sizeof *figures; i++) {
                fputc(',', file);
                if (!isnan(figures[i]))
                    fprintf(file, "%.6g", figures[i]);
            }
            fputc('\n', file);
        }
    }
}

enum { CODEC, BYTES, BPP, PSNR, ENCODE_MS, DECODE_MS, FIELD_COUNT };
static const char *const FIELD_NAMES[] = {"codec", "bytes",     "bpp",
                                          "psnr",  "encode_ms", "decode_ms"};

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
    if (field == BYTES && mark && strlen(mark) == 4)
        return cli_fail("%s: line %zu: write the bytes '%.40s' as a whole number, in digits alone",
                        reader->path, reader->line, cell);
    if (mark)
        *mark = '.';
    *figure = strtod(cell, &end);
    return (!*end && *figure >= 0 && (*figure < 1e15 || field == PSNR)) ||
           cli_fail("%s: line %zu: %s is '%.40s', which is not a number from 0 up", reader->path,
                    reader->line, FIELD_NAMES[field], cell);
}

/* `first` is where this file's curves start: the same name before it is another curve. */
static rd_curve *curve_for_row(const csv_reader *reader, curve_set *set, int first) {
    char name[sizeof set->curves->name];
    const char *codec = reader->cells[reader->columns[CODEC]];
    snprintf(name, sizeof name, "%s", codec);
    const rd_curve *found = curves_find(set, name);
    if (found && found < set->curves + first) {
        snprintf(name, sizeof name, "%.50s (%.40s)", codec, basename(reader->path));
        found = curves_find(set, name);
    }
    return found && found >= set->curves + first ? &set->curves[found - set->curves]
                                                 : curves_add(set, name);
}

static bool take_row(const csv_reader *reader, double pixels, curve_set *set, int first) {
    double figures[FIELD_COUNT] = {0};
    if (reader->cell_count > reader->header_cells)
        return cli_fail("%s: line %zu has more cells than the header; put names and numbers that "
                        "hold a '%c' in quotes",
                        reader->path, reader->line, reader->delimiter);
    for (int field = BYTES; field < FIELD_COUNT; field++)
        if (!read_figure(reader, field, &figures[field]))
            return false;
    double bytes = isnan(figures[BYTES]) ? figures[BPP] * pixels / 8 : figures[BYTES];
    bool plausible = figures[PSNR] < 1000 || isinf(figures[PSNR]);
    if (!*reader->cells[reader->columns[CODEC]] || !(bytes >= 1) || !plausible)
        return cli_fail("%s: line %zu needs a codec, a PSNR in dB, and bytes or bpp above 0",
                        reader->path, reader->line);
    if (fabs(8 * bytes / pixels - figures[BPP]) > 0.1 * figures[BPP] + 0.005)
        return cli_fail("%s: line %zu: %.0f bytes are %.4f bpp of this input, not %g; give points "
                        "that were measured on the same frames",
                        reader->path, reader->line, bytes, 8 * bytes / pixels, figures[BPP]);
    rd_curve *curve = curve_for_row(reader, set, first);
    return curve &&
           curve_add_point(curve, (rd_point){bytes, 8 * bytes / pixels, figures[PSNR], NAN, NAN,
                                             figures[ENCODE_MS], figures[DECODE_MS], .view = {0}});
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
