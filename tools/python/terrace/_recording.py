"""Any frame of a recording, through its index."""

from __future__ import annotations

import operator
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from itertools import groupby
from typing import Any, Callable, Iterable, Iterator, SupportsIndex, overload

import numpy as np
from numpy.typing import NDArray

from . import _c
from ._camera import pose_from_c
from ._decoder import Frame, RegionMap, Stacking, layout_of
from ._errors import StreamError
from ._reader import Reader, one, reader_options
from ._source import ByteSource, Source

# A stream's last bytes are a checksum, which tells one recording from another.
_CHECKSUM_SIZE = 4


def _check_out(out: Any, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    if not isinstance(out, np.ndarray) or out.dtype != dtype:
        raise TypeError(f"out must be an array of {dtype}, not {getattr(out, 'dtype', type(out))}")
    if out.shape != shape:
        raise ValueError(f"out has the shape {out.shape}, and must have {shape}")
    if not out.flags.writeable:
        raise ValueError("out is read-only")


def _copy(reader: Reader, out: NDArray[Any]) -> None:
    if out.flags.c_contiguous:
        reader.copy(out)
    else:
        packed = np.empty(out.shape, out.dtype)
        reader.copy(packed)
        out[...] = packed


class Recording:
    """A stream's frames in any order; `open` makes one. Threads and forked processes may share it.

    `recording[5]` is a Frame, and a slice or a list of numbers gives a list of them. A frame that
    is lost keeps its number, and raises StreamError when it is asked for.
    """

    def __init__(
        self, source: ByteSource, *, threads: int, max_side: int, max_pixels: int, check_tags: bool,
        view: int | None = None,
    ) -> None:
        if source.struct.sequential:
            raise ValueError("a pipe has no index; terrace.frames reads one in order")
        self._options: dict[str, Any] = dict(
            threads=threads, max_side=max_side, max_pixels=max_pixels, check_tags=check_tags,
            view=view,
        )
        options = reader_options(threads, max_side, max_pixels, one(view))
        # This reader is only ever cloned. A list's append and pop need no lock, so a fork in
        # another thread's call cannot leave one held.
        self._first: Reader | None = Reader(source, options, view is not None)
        self._idle: list[Reader] = []
        self._count = self._first.ask(_c.library.terrace_reader_count)
        with suppress(StreamError):  # the first frame that is read is checked too
            self._first.call(_c.library.terrace_reader_describe, 0, True, self._first.info)
            self._first.check_choice(self._first.info)

    def _original(self) -> Reader:
        if (first := self._first) is None:
            raise ValueError("the recording is closed")
        return first

    @contextmanager
    def _reader(self) -> Iterator[Reader]:
        first, idle = self._original(), self._idle
        try:
            reader = idle.pop()
        except IndexError:
            reader = Reader(first.source, first, self._options["view"] is not None)
        try:
            yield reader
        finally:
            idle.append(reader)

    def close(self) -> None:
        """Lets go of the file or buffer, once calls in other threads have returned."""
        self._first, self._idle = None, []

    def __enter__(self) -> Recording:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Callable[..., Recording], tuple[Any, ...]]:
        source = self._original().source
        if source.buffer is not None:
            return partial(open, **self._options), (source.buffer.tobytes(),)
        if source.path is None:
            raise TypeError("a recording pickles only if it was opened by its path, or on a buffer")
        return _reopen, (source.path, source.struct.size, _ending(source), self._options)

    # ---- Frames ----

    def __len__(self) -> int:
        return self._count

    def _number(self, index: Any) -> int:
        if isinstance(index, (bool, np.bool_)):
            raise TypeError("frames are chosen by number; np.flatnonzero gives those of a mask")
        number = operator.index(index)
        if not -self._count <= number < self._count:
            raise IndexError(f"there is no frame {number} among {self._count}")
        return number % self._count

    def _numbers(self, index: Any) -> int | list[int]:
        if isinstance(index, slice):
            return list(range(self._count)[index])
        if isinstance(index, tuple):
            raise TypeError("index the frames first and then their pixels: recording.read(5)[y, x]")
        if isinstance(index, Iterable) and getattr(index, "ndim", None) != 0:
            return [self._number(each) for each in index]
        return self._number(index)

    def _visit(self, numbers: list[int], take: Callable[[Reader, int], None]) -> None:
        """Decodes each frame and calls `take` with its place in the list. Frames are taken in the
        stream's order, so that none is decoded twice, and key-frame groups side by side."""
        def run(places: Iterable[int]) -> None:
            with self._reader() as reader:
                for place in places:
                    reader.read(numbers[place])
                    take(reader, place)

        places = sorted(range(len(numbers)), key=numbers.__getitem__)
        if self._options["threads"] < 2 or len(places) < 2:
            return run(places)
        with self._reader() as reader:
            find_key = partial(reader.ask, _c.library.terrace_reader_find_key)
            groups = [list(group) for _, group in groupby(places, lambda i: find_key(numbers[i]))]
        with ThreadPoolExecutor(self._options["threads"]) as pool:
            list(pool.map(run, groups))

    @overload
    def __getitem__(self, index: SupportsIndex) -> Frame:
        ...

    @overload
    def __getitem__(self, index: slice | Iterable[SupportsIndex]) -> list[Frame]:
        ...

    def __getitem__(self, index: Any) -> Frame | list[Frame]:
        chosen = self._numbers(index)
        numbers = [chosen] if isinstance(chosen, int) else chosen
        frames: list[Any] = [None] * len(numbers)

        def take(reader: Reader, place: int) -> None:
            frames[place] = reader.frame(numbers[place])

        self._visit(numbers, take)
        return frames[0] if isinstance(chosen, int) else frames

    def __iter__(self) -> Iterator[Frame]:
        return (self[number] for number in range(self._count))

    def read(
        self,
        index: SupportsIndex | slice | Iterable[SupportsIndex] = slice(None),
        *,
        out: NDArray[Any] | None = None,
    ) -> NDArray[Any]:
        """The depth alone: (height, width) for a number, and else (frames, height, width).

        `out` must have that shape and the frames' type. After a failure it may be partly written.
        """
        chosen = self._numbers(index)
        numbers = [chosen] if isinstance(chosen, int) else chosen
        # Decoding the first frame checks its size against the limits before the stack is made.
        with self._reader() as reader:
            reader.read(min(numbers, default=0))
            stacking = Stacking(reader.info)
            shape, dtype = layout_of(reader.info)
        shape = shape if isinstance(chosen, int) else (len(numbers), *shape)
        if out is None:
            out = np.empty(shape, dtype)
        _check_out(out, shape, dtype)
        stack = out[None] if isinstance(chosen, int) else out

        def take(reader: Reader, place: int) -> None:
            stacking.check(reader.info, numbers[place])
            _copy(reader, stack[place])

        self._visit(numbers, take)
        return out

    def region_map(self, index: SupportsIndex) -> RegionMap | None:
        """A frame's region map, or None if it was coded without one, as a lossless frame is."""
        with self._reader() as reader:
            reader.read(self._number(index))
            return reader.region_map()

    # ---- Tags ----

    def _tags(self) -> Iterator[tuple[int, _c.FrameTags]]:
        describe, checked = _c.library.terrace_reader_describe, self._options["check_tags"]
        with self._reader() as reader:
            tags = reader.info.tags
            for number in range(self._count):
                try:
                    reader.call(describe, number, checked, reader.info)
                except StreamError:
                    continue
                yield number, tags

    @cached_property
    def timestamps_ns(self) -> np.ma.MaskedArray[Any, np.dtype[np.int64]]:
        """Each frame's timestamp, masked where it has none or its packet is lost or damaged."""
        times, absent = np.zeros(self._count, np.int64), np.ones(self._count, bool)
        for number, tags in self._tags():
            times[number], absent[number] = tags.timestamp, not tags.has_timestamp
        times.flags.writeable = False
        return np.ma.MaskedArray(times, absent)  # type: ignore[no-untyped-call]

    @cached_property
    def poses(self) -> NDArray[np.float64]:
        """Each frame's own pose, as (frames, 4, 4). It is NaN where there is none, as above."""
        poses = np.full((self._count, 4, 4), np.nan)
        for number, tags in self._tags():
            if tags.has_pose:
                poses[number] = pose_from_c(tags.pose)
        poses.flags.writeable = False
        return poses

    def at(self, timestamp_ns: int, *, tolerance_ns: int | None = None) -> Frame:
        """The frame nearest in time. Raises KeyError if it is further off than the tolerance."""
        wanted = _c.FrameTags()
        wanted.put("timestamp", timestamp_ns, "the timestamp in nanoseconds")
        with self._reader() as reader:
            number = reader.ask(_c.library.terrace_reader_find_time, wanted.timestamp)
            reader.call(_c.library.terrace_reader_describe, number, False, reader.info)
            distance = abs(reader.info.tags.timestamp - wanted.timestamp)
        if tolerance_ns is not None and distance > tolerance_ns:
            raise KeyError(f"the nearest frame, {number}, is {distance} ns from {timestamp_ns}")
        return self[number]


def open(
    source: Source,
    *,
    view: int | None = None,
    threads: int = 1,
    max_side: int = 0,
    max_pixels: int = 0,
    check_tags: bool = True,
) -> Recording:
    """Indexes a path, a seekable binary file, or any buffer of bytes, which is read in place.

    `threads` decode a batch's key-frame groups side by side. Without `check_tags`, the arrays of
    timestamps and poses come from the headers alone, which is quicker and blind to damage. A
    stream of several views needs `view`.
    """
    return Recording(
        ByteSource(source, index=True),
        threads=threads, max_side=max_side, max_pixels=max_pixels, check_tags=check_tags, view=view,
    )


def _ending(source: ByteSource) -> bytes:
    return os.pread(source.struct.context or 0, _CHECKSUM_SIZE, source.struct.size - _CHECKSUM_SIZE)


def _reopen(path: str, size: int, ending: bytes, options: dict[str, Any]) -> Recording:
    """The file may have grown since it was pickled, but must not have been replaced."""
    source = ByteSource(path, index=True)
    source.struct.size = size
    if source.path is None or _ending(source) != ending:
        raise StreamError(f"{path} has changed since the recording was opened")
    return Recording(source, **options)
