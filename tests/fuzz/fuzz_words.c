/* Any bytes as a list file, and its lines as file names, patterns, timestamps and a command line.
 */
#include "tools/cli/groups.h"
#include "tools/io/file_list.h"
#include "tools/io/names.h"
#include "tools/io/pixel_format.h"
#include "tools/io/text.h"
#include "tools/io/timestamps.h"
#include "tools/runtime/message.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_WORDS = 16 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool scan_seconds(const char *text, int64_t *time) {
    clock_reading reading;
    return clock_scan(text, &reading) && clock_nanoseconds(reading, UNIT_SECOND, time);
}

static void check_word(const char *word) {
    int64_t time, again;
    if (scan_seconds(word, &time) &&
        (!scan_seconds(timestamp_text(time).text, &again) || again != time))
        abort();
    unix_time_in_name(word, &time);
    name_pattern pattern;
    char path[64];
    if (pattern_parse(&pattern, word) && pattern_fill_number(&pattern, 7, path, sizeof path) &&
        !strchr(path, '7'))
        abort();
    pixel_format format;
    if (pixel_format_parse(word, &format)) {
        pixel_format_name(&format, path, sizeof path);
        if (!pixel_format_parse(path, &format))
            abort();
    }
    text_print_json(stdout, word);
}

static void check_order(const char *a, const char *b, const char *c, bool decimals) {
    bool ab = natural_compare(a, b, decimals) < 0, bc = natural_compare(b, c, decimals) <= 0;
    if (ab != (natural_compare(b, a, decimals) > 0) ||
        (ab && bc && natural_compare(a, c, decimals) >= 0) ||
        same_series(a, b) != same_series(b, a))
        abort();
}

static void parse_options(int count, char **words) {
    source_options input;
    sink_options output;
    camera_options camera;
    terrace_settings settings;
    const cli_group groups[] = {cli_input_group(&input),
                                cli_color_group(&input),
                                cli_limits_group(&settings.limits),
                                cli_output_group(&output),
                                cli_camera_group(&camera),
                                cli_encoder_group(&settings),
                                cli_segmentation_group(&settings.segmentation),
                                {0}};
    cli_parse(&(cli_command){"", "", groups, NULL}, count, words, &input.depth);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char path[32];
    static int file = -1; /* one file throughout, since every new input is remembered */
    file = file < 0 ? memfd_create("words", 0) : file;
    if (ftruncate(file, 0) || pwrite(file, data, size, 0) != (ssize_t)size)
        abort();
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    cli_mute(true);

    /* Beside this list lie the files 0, 1 and 2. Listed files are looked up, never opened. */
    file_list list = {0};
    file_list_add_listed(&list, path, size % 2 ? ROLE_DEPTH : ROLE_COLOR);
    file_list_free(&list);

    char *text = text_read(path), *rest = text, *words[MOST_WORDS] = {""};
    bool asks_for_help = false;
    int count = 1;
    for (; rest && count < MOST_WORDS; count++) {
        check_word(words[count] = strsep(&rest, "\n"));
        asks_for_help |= !strcmp(words[count], "-h") || !strcmp(words[count], "--help");
        if (count >= 2)
            check_order(words[count - 2], words[count - 1], words[count], size % 2);
    }
    if (!asks_for_help) /* which would exit */
        parse_options(count, words);
    free(text);
    return 0;
}
