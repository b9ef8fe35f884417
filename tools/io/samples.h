/* Samples as files store them: byte order, declared ranges, and types wider than the codec's. */
#ifndef IO_SAMPLES_H
#define IO_SAMPLES_H

#include "tools/io/format.h"

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

#define INT64_ADVICE "64-bit integers must all fit int32, or all fit uint32"

/* Reverses each of count samples of `size` bytes. */
void swap_bytes(void *data, size_t count, size_t size);

/* Reads or skips the samples of an image that has its shape. */
bool samples_read(io_input *input, io_image *image, bool big_endian, bool skip);
bool samples_write(frame_writer *writer, const io_image *image, bool big_endian);

/* Fails, naming the first sample above the limit. `origin` says who set it. Not for signed types.
 */
bool samples_within(const char *name, const io_image *image, uint32_t limit, const char *origin);

/* The type that can hold its values. Returns false, silently, for an unknown type. */
bool stored_type_resolve(stored_type stored, terrace_sample_type *type);

/* Converts `count` samples in the machine's byte order, `from_step` samples apart, into the image
 * from index `first` on, `to_step` apart. Fails on a value that would change. */
bool samples_convert(io_input *input, stored_type stored, const uint8_t *from, size_t from_step,
                     io_image *image, size_t first, size_t to_step, size_t count);

/* Keeps a type other than the codec's own in the metadata, if the file is to be restored. */
void samples_record_type(frame_reader *reader, stored_type stored, bool big_endian);

/* The type that the file had if it is being restored, else the image's own. */
stored_type samples_output_type(const frame_writer *writer, const io_image *image);
bool samples_output_big_endian(const frame_writer *writer);

/* The samples in a type from samples_output_type, in the image's memory or in scratch's. The data
 * is NULL if memory ran out. */
byte_span samples_as_stored(const io_image *image, stored_type stored, bool big_endian,
                            io_image *scratch);

#endif
