/* The frames of a list of files, one after another. */
#include "tools/io/sequence.h"

#include "tools/runtime/message.h"

#include <string.h>
#include <sys/stat.h>

bool sequence_open(frame_sequence *sequence, cli_words words) {
    return file_list_expand(&sequence->files, words, sequence->options.role);
}

void sequence_close(frame_sequence *sequence) {
    reader_close(&sequence->reader);
    file_list_free(&sequence->files);
}

static bool is_regular_file(const char *path) {
    struct stat status;
    return strcmp(path, "-") != 0 && !stat(path, &status) && S_ISREG(status.st_mode);
}

static bool is_one_frame(const char *path) {
    const file_format *format = format_of_path(path);
    return format && format->one_frame && is_regular_file(path);
}

static int64_t count_by_skipping(frame_reader *reader) {
    io_image image = {0};
    read_result result;
    while ((result = reader_read(reader, &image, true)) == READ_FRAME)
        continue;
    image_free(&image);
    return result == READ_END ? reader->frames_read : -1;
}

static int64_t count_file(const char *path, const read_options *options) {
    frame_reader reader;
    if (is_one_frame(path))
        return 1;
    if (!is_regular_file(path) || !reader_open(&reader, path, options))
        return -1;
    int64_t count = (reader.format->count ? reader.format->count : count_by_skipping)(&reader);
    reader_close(&reader);
    return count;
}

int64_t sequence_count(const frame_sequence *sequence) {
    bool was_muted = cli_mute(true);
    int64_t total = 0;
    for (size_t i = 0; i < sequence->files.count && total >= 0; i++) {
        int64_t count = count_file(sequence->files.entries[i].path, &sequence->options);
        total = count < 0 ? -1 : total + count;
    }
    cli_mute(was_muted);
    return total;
}

bool sequence_is_at_pipe(const frame_sequence *sequence) {
    return sequence->next_file == sequence->files.count && sequence->reader.input.size < 0;
}

void sequence_seek(frame_sequence *sequence, size_t file) {
    reader_close(&sequence->reader);
    sequence->next_file = file;
}

bool sequence_open_reader(frame_sequence *sequence) {
    return sequence->reader.format ||
           reader_open(&sequence->reader, sequence->files.entries[sequence->next_file++].path,
                       &sequence->options);
}

read_result sequence_read(frame_sequence *sequence, io_image *image, bool skip) {
    for (frame_reader *reader = &sequence->reader;; reader_close(reader)) {
        if (!reader->format && sequence->next_file == sequence->files.count)
            return READ_END;
        if (!sequence_open_reader(sequence))
            return READ_FAILED;
        read_result result = reader_read(reader, image, skip);
        if (result == READ_FRAME && skip && reader->alone) /* left in the middle of its image */
            reader_close(reader);
        if (result != READ_END)
            return result;
    }
}

read_result sequence_skip(frame_sequence *sequence, io_image *image) {
    if (sequence->reader.format || sequence->next_file == sequence->files.count ||
        !is_one_frame(sequence->files.entries[sequence->next_file].path))
        return sequence_read(sequence, image, true);
    sequence->next_file++;
    return READ_FRAME;
}
