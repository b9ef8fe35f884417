"""The library's reader, for one thread at a time."""

from __future__ import annotations

import ctypes
from typing import Any, Literal

from numpy.typing import NDArray

from . import _c
from ._decoder import Frame, RegionMap, describe, empty_frame, region_map_of
from ._errors import StreamError, check, exception
from ._source import ByteSource


def reader_options(
    threads: int, max_side: int, max_pixels: int, view: int | Literal["all"] | None
) -> _c.ReaderOptions:
    options = _c.ReaderOptions()
    if view == "all":
        options.later_views = _c.MAX_VIEWS - 1
    else:
        options.put("view", view or 0)
    options.put("threads", threads)
    options.limits.put("max_side", max_side)
    options.limits.put("max_pixels", max_pixels)
    return options


def one(view: int | None) -> int | None:
    if isinstance(view, str):
        raise TypeError(f"view is {view!r}, and must be a number; frames() takes 'all' too")
    return view


def frame_error(number: int, error: StreamError, view: int = 0) -> StreamError:
    return type(error)(f"frame {number}{f' of view {view}' if view else ''}: {error}")


def gap_error(gap: _c.Item, stop: int) -> Exception:
    """Names the frames before `stop` that the gap cost."""
    first, last = gap.number, min(gap.number + gap.count, stop) - 1
    frames = f"frames {first} to {last} are" if last > first else f"frame {first} is"
    if not gap.size:
        return exception(gap.status, f"{frames} missing")
    cause = f"at byte {gap.offset}: {gap.cause.message.decode(errors='replace')}"
    return exception(gap.status, cause + (f"; {frames} lost" if gap.count else ""))


class Reader:
    def __init__(
        self, source: ByteSource, origin: _c.ReaderOptions | Reader, view_is_chosen: bool
    ) -> None:
        """Makes a reader with these options, or a clone of that one."""
        self.source, self._view_is_chosen = source, view_is_chosen
        self.info = _c.PacketInfo()  # of the frame last decoded or described
        self._handle = _c.Handle()
        error = _c.Error()
        if isinstance(origin, Reader):
            status = _c.library.terrace_reader_clone(origin._handle, self._handle, error)
        else:
            status = _c.library.terrace_reader_create(source.struct, origin, self._handle, error)
        check(status, error)
        self._handle.destroy_with(_c.library.terrace_reader_destroy)

    def call(self, function: Any, *arguments: Any) -> None:
        error = _c.Error()
        status = function(self._handle, *arguments, error)
        if status == _c.Status.READ:
            self.source.raise_failure()
        check(status, error)

    def ask(self, function: Any, *arguments: Any) -> int:
        """Makes a call whose result is a frame's number or a count."""
        result = ctypes.c_int64()
        self.call(function, *arguments, result)
        return result.value

    def check_choice(self, info: _c.PacketInfo) -> None:
        if info.view_count > 1 and not self._view_is_chosen:
            raise ValueError(f"the stream has {info.view_count} views; choose one with view=")

    def read(self, number: int) -> None:
        try:
            self.call(_c.library.terrace_reader_read, number, self.info)
        except StreamError as error:
            raise frame_error(number, error) from None
        self.check_choice(self.info)

    def copy(self, depth: NDArray[Any]) -> None:
        """Copies the frame last decoded into an array of its size and type, with packed rows."""
        stride = max(depth.strides[0], depth.shape[1] * depth.itemsize)
        copy = _c.library.terrace_reader_view_frame
        check(copy(self._handle, self.info.view, depth.ctypes.data, stride))

    def region_map(self) -> RegionMap | None:
        return region_map_of(_c.library.terrace_reader_layer, self._handle, self.info)

    def frame(self, number: int) -> Frame:
        """The frame last decoded."""
        depth = empty_frame(self.info)
        self.copy(depth)
        return describe(depth, self.info, number)
