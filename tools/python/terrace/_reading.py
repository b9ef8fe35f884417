"""Whole streams in, frames out, in order."""

from __future__ import annotations

import operator
from typing import Any, Callable, Generator, Iterator, Literal

import numpy as np
from numpy.typing import NDArray

from . import _c
from ._decoder import Frame, Stacking
from ._errors import StreamError
from ._reader import Reader, frame_error, gap_error, one, reader_options
from ._recording import Recording
from ._source import ByteSource, Source

Report = Callable[[StreamError], object]

_NO_STOP = 2**63 - 1


def _range(start: int, stop: int | None) -> range:
    if operator.index(start) < 0 or (stop is not None and operator.index(stop) < 0):
        raise ValueError("start and stop count from the first frame, and cannot be negative")
    return range(min(start, _NO_STOP), _NO_STOP if stop is None else min(stop, _NO_STOP))


def _report(error: Exception, on_damage: Report | None) -> None:
    if on_damage is None or not isinstance(error, StreamError):
        raise error
    on_damage(error)


def _items(reader: Reader, numbers: range, on_damage: Report | None) -> Iterator[_c.Item]:
    """The frames and gaps of the range. It reads nothing after that."""
    if not numbers:
        return
    reader.call(_c.library.terrace_reader_seek, numbers.start)
    item = _c.Item()
    while True:
        try:
            reader.call(_c.library.terrace_reader_next, item)
        except StreamError as error:  # there is no packet at all
            return _report(error, on_damage)
        if item.kind == _c.ItemKind.END:
            return
        if item.kind != _c.ItemKind.IGNORED:
            reader.check_choice(item.info)
            yield item
            if item.number + item.count >= numbers.stop:
                return


def _frames(
    reader: Reader, numbers: range, on_damage: Report | None, all_views: bool = False
) -> Iterator[Frame]:
    """While a frame is yielded, reader.info has its format and camera."""
    items = _items(reader, numbers, on_damage)
    for item in items:
        if item.kind == _c.ItemKind.GAP:
            error = gap_error(item, numbers.stop)
            starts_later = not (item.offset or item.size or numbers.start)
            if starts_later and not on_damage and (lone := _lone_frame(reader, items, all_views)):
                yield from lone
            else:
                _report(error, on_damage)
            continue
        yield from _views(reader, item, on_damage, all_views)


def _views(
    reader: Reader, item: _c.Item, on_damage: Report | None, all_views: bool
) -> Iterator[Frame]:
    for view in range(item.info.view_count) if all_views else [item.info.view]:
        try:
            reader.call(_c.library.terrace_reader_decode_view, view, reader.info)
        except StreamError as error:
            return _report(frame_error(item.number, error, view), on_damage)
        yield reader.frame(item.number)


def _lone_frame(reader: Reader, items: Iterator[_c.Item], all_views: bool) -> list[Frame]:
    """A single key packet is a still, whatever its number: there is no order to be misled about."""
    item = next(items, None)
    if item is None or not item.info.key:
        return []
    views = list(_views(reader, item, None, all_views))
    reader.call(_c.library.terrace_reader_next, item)
    return views if item.kind == _c.ItemKind.END else []


def frames(
    source: Source,
    *,
    start: int = 0,
    stop: int | None = None,
    view: int | Literal["all"] | None = None,
    on_damage: Report | None = None,
    threads: int = 1,
    max_side: int = 0,
    max_pixels: int = 0,
) -> Generator[Frame, None, None]:
    """Yields the frames from `start` up to but not including `stop`, as their packets arrive.

    `source` is any buffer of bytes, a path or a binary file. Damage and loss raise StreamError,
    after the frames before them. With `on_damage`, that is called with the error instead, and the
    good frames go on. A stream of several views needs `view`; "all" gives each frame's in turn.
    """
    numbers, options = _range(start, stop), reader_options(threads, max_side, max_pixels, view)
    reader = Reader(ByteSource(source, index=False), options, view is not None)
    yield from _frames(reader, numbers, on_damage, view == "all")


def _intact_range(source: ByteSource, numbers: range, view: int | None) -> range:
    """The frames that the range has, or none if it has a gap."""
    reader = Reader(source, _c.ReaderOptions(packets_only=True, view=view or 0), view is not None)
    stop = numbers.start
    for item in _items(reader, numbers, None):
        if item.kind == _c.ItemKind.GAP:
            return range(0)
        stop += 1
    return range(numbers.start, stop)


def _stack_in_order(reader: Reader, numbers: range) -> NDArray[Any] | None:
    samples = bytearray()  # grows in place, where stacking a list would need twice the memory
    first = None
    for count, frame in enumerate(_frames(reader, numbers, None)):
        if first is None:
            first, stacking = frame.depth, Stacking(reader.info)
            continue
        stacking.check(reader.info, frame.number)
        if count == 1:
            samples += first.data
        samples += frame.depth.data
    if first is None:
        return None
    return np.frombuffer(samples, first.dtype).reshape(-1, *first.shape) if samples else first[None]


def decode(
    source: Source,
    *,
    stack: bool = False,
    start: int = 0,
    stop: int | None = None,
    view: int | None = None,
    threads: int = 1,
    max_side: int = 0,
    max_pixels: int = 0,
) -> NDArray[Any]:
    """Returns (frames, height, width), or (height, width) for a single frame unless `stack`.

    Any damage raises StreamError; `frames` can go on past it. With `threads`, the key-frame groups
    of a buffer or a path are decoded side by side.
    """
    numbers, options = _range(start, stop), reader_options(threads, max_side, max_pixels, one(view))
    opened = ByteSource(source, index=False)
    depth: NDArray[Any] | None
    side_by_side = threads > 1 and not opened.struct.sequential
    if side_by_side and (intact := _intact_range(opened, numbers, view)):
        depth = Recording(
            opened, threads=threads, max_side=max_side, max_pixels=max_pixels, check_tags=True,
            view=view,
        ).read(intact)
    else:
        depth = _stack_in_order(Reader(opened, options, view is not None), numbers)
    if depth is None:
        raise ValueError(f"the stream has no frames from start={start} to stop={stop}")
    return depth if stack or len(depth) > 1 else depth.reshape(depth.shape[1:])
