"""Arrays as the library's images, and the stream info that describes them."""

from __future__ import annotations

from numbers import Real
from typing import Any, Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _c
from ._camera import Camera, put_camera


def as_array(depth: ArrayLike) -> NDArray[Any]:
    if isinstance(depth, np.ma.MaskedArray):
        raise TypeError("the depth's mask would be lost; make it holes with depth.filled(0)")
    return np.asarray(depth)


def _depth_rows(depth: ArrayLike) -> NDArray[Any]:
    array = as_array(depth)
    native = array.dtype.newbyteorder("=")
    if native not in _c.SAMPLE_TYPES:
        raise TypeError(
            f"the depth is {array.dtype}, and must be uint8, uint16 or float32; if its values fit"
            " one of those, convert it with astype"
        )
    if array.ndim != 2:
        raise ValueError(f"a depth frame has the shape (height, width), not {array.shape}")
    return np.ascontiguousarray(array, native)


def _color_rows(color: ArrayLike, shape: tuple[int, ...]) -> NDArray[Any]:
    array = np.asarray(color)
    if array.dtype != np.uint8:
        raise TypeError(f"the colour is {array.dtype}, and must be uint8")
    if array.shape != (*shape, 3):
        raise ValueError(f"the colour has the shape {array.shape}, and must have {(*shape, 3)}")
    return np.ascontiguousarray(array)


class Image:
    """Depth and optional colour as packed rows, which live as long as their struct."""

    def __init__(
        self, depth: ArrayLike, color: ArrayLike | None = None, coded_color: ArrayLike | None = None
    ) -> None:
        self.depth = _depth_rows(depth)
        width = self.depth.shape[1]
        self.struct = _c.Image(self.depth.ctypes.data, width * self.depth.itemsize)
        if color is not None:
            self._color = _color_rows(color, self.depth.shape)
            self.struct.color, self.struct.color_stride = self._color.ctypes.data, width * 3
        if coded_color is not None and color is None:
            raise ValueError("coded_color needs the original too; give color")
        self.coded = None if coded_color is None else _color_rows(coded_color, self.depth.shape)


def as_markers(nodata: Any) -> list[float]:
    """Non-finite floats are holes anyway, so a file's declared NaN needs no marker."""
    listed = isinstance(nodata, Iterable) and getattr(nodata, "ndim", None) != 0
    values = [] if nodata is None else list(nodata) if listed else [np.asarray(nodata).item()]
    if not all(isinstance(value, Real) for value in values) or len(values) > _c.MAX_NODATA:
        raise ValueError(f"nodata is {nodata!r}, and must be up to {_c.MAX_NODATA} numbers")
    return [float(value) for value in values if np.isfinite(value)]


def put_layout(stream: _c.StreamInfo, depth: NDArray[Any], markers: list[float]) -> None:
    """Sets what depends on the samples. A marker such as 1e30 means the float32 nearest to it."""
    stream.format.put("height", depth.shape[0])
    stream.format.put("width", depth.shape[1])
    stream.format.type = _c.SAMPLE_TYPES.index(depth.dtype)
    if depth.dtype.kind == "f":
        markers = np.array(markers, depth.dtype).tolist()
    stream.nodata = tuple(dict.fromkeys(markers))
    stream.nodata_count = len(set(markers))


def nodata_of(stream: _c.StreamInfo) -> tuple[float, ...]:
    kind = float if _c.SAMPLE_TYPES[stream.format.type].kind == "f" else int
    return tuple(map(kind, stream.nodata[: stream.nodata_count]))


def stream_of(
    depth: NDArray[Any], camera: Camera | None, holes: str, max_value: int | None, nodata: Any
) -> _c.StreamInfo:
    stream = _c.StreamInfo()
    put_layout(stream, depth, as_markers(nodata))
    stream.format.put("holes", holes)
    stream.format.put("max_value", max_value or 0)
    if camera is not None:
        put_camera(stream, camera)
    return stream
