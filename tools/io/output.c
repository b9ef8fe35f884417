/* Files that take their name only once they are whole. */
#include "tools/io/output.h"

#include "common/buffer.h"
#include "tools/runtime/message.h"
#include "tools/runtime/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* ---- The inputs of this run, by device and inode, which see through links ---- */

typedef struct {
    uint64_t device, inode;
} file_identity;

static trc_buffer inputs;
static bool inputs_sorted;

static int compare_identities(const void *a, const void *b) {
    return memcmp(a, b, sizeof(file_identity));
}

static bool is_input(const struct stat *status) {
    file_identity identity = {status->st_dev, status->st_ino};
    size_t count = inputs.size / sizeof identity;
    if (!count)
        return false;
    if (!inputs_sorted)
        qsort(inputs.data, count, sizeof identity, compare_identities);
    inputs_sorted = true;
    return bsearch(&identity, inputs.data, count, sizeof identity, compare_identities) != NULL;
}

bool output_protect(const char *path) {
    struct stat status;
    if ((strcmp(path, "-") ? stat(path, &status) : fstat(STDIN_FILENO, &status)) ||
        !S_ISREG(status.st_mode) || (inputs_sorted && is_input(&status)))
        return true;
    file_identity identity = {status.st_dev, status.st_ino};
    inputs.failed = inputs_sorted = false;
    trc_buffer_append(&inputs, &identity, sizeof identity);
    return !inputs.failed || cli_out_of_memory();
}

/* ---- Opening ---- */

static bool fail(io_output *output, const char *action) {
    const char *remedy = errno == ENOSPC || errno == EDQUOT ? "; free some space or write elsewhere"
                         : errno == EPIPE                   ? "; the program reading it has stopped"
                         : errno == ENOENT                  ? "; make its folder first"
                                                            : "";
    if (!output->failed)
        cli_fail("%s: cannot %s: %s%s", output->name, action, strerror(errno), remedy);
    output->failed = true;
    return false;
}

static bool refuse_input(const char *name) {
    return cli_usage("%s: is also an input; choose another output", name);
}

static bool adopt(io_output *output, int descriptor) {
    output->file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (output->file)
        return true;
    fail(output, "create");
    if (descriptor >= 0)
        close(descriptor);
    return false;
}

static bool open_standard_output(io_output *output) {
    struct stat status;
    output->name = "standard output";
    if (!fstat(STDOUT_FILENO, &status) && is_input(&status))
        return refuse_input(output->name);
    if (isatty(STDOUT_FILENO))
        return cli_usage("standard output is a terminal; pipe it to a program, or name a file");
    return adopt(output, dup(STDOUT_FILENO));
}

static bool names_file(const char *path, int descriptor) {
    struct stat named, open;
    return !lstat(path, &named) && !fstat(descriptor, &open) && named.st_dev == open.st_dev &&
           named.st_ino == open.st_ino;
}

/* A leftover may be the only copy of a recording, or another run may be writing it. */
static bool remove_leftover(const char *part_path, bool force) {
    struct stat status;
    if (lstat(part_path, &status))
        return true;
    if (is_input(&status))
        return refuse_input(part_path);
    int descriptor = open(part_path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW);
    bool busy = descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK;
    /* The lock is held until the file is gone, so that two runs do not both take its place. */
    bool wanted = !force && status.st_size > 0;
    if (!busy && !wanted && (descriptor < 0 || names_file(part_path, descriptor)))
        unlink(part_path);
    if (descriptor >= 0)
        close(descriptor);
    if (busy)
        return cli_fail("%s: another run is writing it; choose another output", part_path);
    return !wanted ||
           cli_fail("%s: is left from an earlier run; rename it to keep its frames, or add "
                    "--force to replace it",
                    part_path);
}

static bool open_part(io_output *output, const struct stat *older, bool force) {
    /* Replacing a link's target, not the link, is what writing in place would do. */
    struct stat link;
    bool linked = older && !lstat(output->name, &link) && S_ISLNK(link.st_mode);
    output->path = linked ? realpath(output->name, NULL) : strdup(output->name);
    size_t size = output->path ? strlen(output->path) + sizeof ".part" : 0;
    if (!size || !(output->part_path = malloc(size)))
        return cli_out_of_memory();
    snprintf(output->part_path, size, "%s.part", output->path);
    if (!remove_leftover(output->part_path, force))
        return false;
    int descriptor = open(output->part_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
                          older ? older->st_mode & 0777 : 0666);
    if (adopt(output, descriptor)) {
        flock(descriptor, LOCK_EX | LOCK_NB);
        return true;
    }
    if (descriptor >= 0)
        unlink(output->part_path);
    return false;
}

static void forget(io_output *output) {
    free(output->path);
    free(output->part_path);
    output->path = output->part_path = NULL;
    output->file = NULL;
}

bool output_open(io_output *output, const char *path, bool force) {
    *output = (io_output){.name = path, .force = force};
    if (!strcmp(path, "-") || !strcmp(path, "/dev/stdout"))
        return open_standard_output(output);
    struct stat older;
    bool exists = !stat(path, &older);
    if (exists) {
        if (S_ISDIR(older.st_mode))
            return cli_usage("%s: is a folder; name a file", path);
        if (!S_ISREG(older.st_mode))
            return adopt(output, open(path, O_WRONLY | O_CLOEXEC));
        if (is_input(&older))
            return refuse_input(path);
    }
    struct stat link; /* which may lead nowhere */
    if (!force && !lstat(path, &link))
        return cli_fail("%s: already exists; add --force to replace it", path);
    if (open_part(output, exists ? &older : NULL, force))
        return true;
    forget(output);
    return false;
}

bool output_make_folder(const char *path) {
    char above[PATH_MAX];
    struct stat status;
    for (size_t length = 1; length <= strlen(path) && length < sizeof above; length++) {
        if (path[length] != '/' && path[length] != 0)
            continue;
        snprintf(above, sizeof above, "%.*s", (int)length, path);
        if (stat(above, &status) && mkdir(above, 0777) && errno != EEXIST)
            return cli_fail("%s: cannot make the folder: %s", above, strerror(errno));
    }
    return (!stat(path, &status) && S_ISDIR(status.st_mode)) ||
           cli_fail("%s: is not a folder; choose another output", path);
}

/* ---- Writing and closing ---- */

bool output_write(io_output *output, const void *data, size_t size) {
    return (!output->failed && fwrite(data, 1, size, output->file) == size) ||
           fail(output, "write");
}

bool output_flush(io_output *output) {
    return (!output->failed && !fflush(output->file) && !ferror(output->file)) ||
           fail(output, "write");
}

bool output_end_frame(io_output *output) {
    if (!output_flush(output))
        return false;
    output->whole_frames++;
    struct stat status; /* libtiff writes past the stream, whose position is then stale */
    if (output->part_path && !fstat(fileno(output->file), &status))
        output->whole_size = status.st_size;
    return true;
}

static void abandon(const io_output *output) {
    if (output->whole_frames && !truncate(output->part_path, output->whole_size))
        cli_fail("%s: keeps the %" PRId64 " whole frame%s written; rename it to use it",
                 output->part_path, output->whole_frames, plural(output->whole_frames));
    else if (!output->whole_frames)
        unlink(output->part_path);
}

/* Fails with EEXIST if the name is taken. Some network file systems can only do so with a link. */
static bool rename_unless_taken(const char *from, const char *to) {
    if (!renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE))
        return true;
    if (errno != EINVAL && errno != ENOSYS)
        return false;
    if (!link(from, to))
        return !unlink(from);
    if (!access(to, F_OK)) {
        errno = EEXIST;
        return false;
    }
    return !rename(from, to);
}

/* `refusal` says why a file that has the name must stay, or is NULL. */
static bool take_name(io_output *output, int descriptor, const char *refusal) {
    if (rename_unless_taken(output->part_path, output->path))
        return true;
    if (errno != EEXIST)
        return fail(output, "rename the finished file");
    if (refusal)
        return cli_fail("%s: is left as it is, since %s", output->name, refusal);
    if (fsync(descriptor) && errno != EINVAL) /* which is a file system that cannot do it */
        return fail(output, "write");
    return !rename(output->part_path, output->path) || fail(output, "rename the finished file");
}

static bool finish(io_output *output, bool done, const char *refusal) {
    if (!output->file)
        return done;
    done = done && output_flush(output);
    /* A second descriptor keeps the lock until the file has its name. */
    int held = output->part_path ? fcntl(fileno(output->file), F_DUPFD_CLOEXEC, 0) : -1;
    if (output->part_path && held < 0 && done)
        done = fail(output, "finish");
    if (fclose(output->file) && done)
        done = fail(output, "write");
    if (held >= 0 && !names_file(output->part_path, held)) {
        done = cli_fail("%s: was moved or replaced while it was being written", output->part_path);
    } else if (output->part_path && !(done && take_name(output, held, refusal))) {
        if (done && !output->whole_frames)
            cli_fail("%s: keeps what was written; rename it to use it", output->part_path);
        else
            abandon(output);
        done = false;
    }
    if (held >= 0)
        close(held);
    forget(output);
    return done;
}

bool output_close(io_output *output, bool done) {
    return finish(output, done,
                  output->force ? NULL : "it appeared during this run and --force was not given");
}

bool output_close_incomplete(io_output *output) {
    return finish(output, true, "the new one is incomplete");
}
