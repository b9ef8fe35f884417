"""Arrays as the library's images, and the stream info that describes them."""

from __future__ import annotations

from numbers import Real
from typing import Any, Iterable, Sequence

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
    if native.kind not in "iu" and native not in (np.float32, np.float64):
        raise TypeError(
            f"the depth is {array.dtype}, and must be integers, float32 or float64; convert it with"
            " astype"
        )
    if array.ndim != 2:
        raise ValueError(f"a depth frame has the shape (height, width), not {array.shape}")
    return np.ascontiguousarray(array, native)


def _narrowed(depth: NDArray[Any], settled: np.dtype[Any] | None) -> NDArray[Any]:
    """int8 becomes int16. 64-bit integers take the stream's type, or else the first that fits."""
    if depth.dtype == np.int8:
        return depth.astype(np.int16)
    low, high = int(depth.min(initial=0)), int(depth.max(initial=0))
    choices: list[Any] = [settled] if settled is not None and settled.kind in "iu" else ["i4", "u4"]
    for dtype in choices:
        if np.iinfo(dtype).min <= low and high <= np.iinfo(dtype).max:
            return depth.astype(dtype)
    wanted = "int32 or uint32" if settled is None else f"the stream's {settled}"
    raise ValueError(f"the {depth.dtype} samples from {low} to {high} do not fit {wanted}")


def _as_floats(values: ArrayLike) -> NDArray[np.float32]:
    with np.errstate(all="ignore"):
        return np.asarray(values).astype(np.float32)


def _rounded(doubles: NDArray[Any], markers: Sequence[float]) -> tuple[NDArray[Any], bool]:
    """The floats, and whether they are exact. No valid sample becomes zero or a marker. A marker
    beyond the range of floats becomes an infinity, which is a hole too."""
    floats = _as_floats(doubles)
    inexact = (floats != doubles) & ~np.isnan(doubles)
    moved = inexact & ~np.isin(doubles, markers)
    beyond = doubles[moved & np.isinf(floats)]
    if beyond.size:
        raise ValueError(
            f"the sample {beyond[0]} is beyond the range of float32; if it marks holes, name it as"
            " nodata"
        )
    taken = _as_floats([0, *markers])
    lost = moved & np.isin(floats, taken)
    values = floats[lost]
    away = _as_floats(np.where(doubles[lost] > values, np.inf, -np.inf))
    for _ in taken:
        values = np.where(np.isin(values, taken), np.nextafter(values, away), values)
    floats[lost] = values
    return floats, not inexact.any()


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
        self, depth: ArrayLike, color: ArrayLike | None = None,
        coded_color: ArrayLike | None = None, nodata: Any = None,
        settled: np.dtype[Any] | None = None,
    ) -> None:
        self.depth = given = _depth_rows(depth)
        self.given_type = given.dtype
        self.doubles: NDArray[Any] | None = None  # if the depth is not exactly these
        if given.dtype == np.float64:
            self.depth, exact = _rounded(given, as_markers(nodata))
            self.doubles = None if exact else given
        elif given.dtype not in _c.SAMPLE_TYPES:
            self.depth = _narrowed(given, settled)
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
        markers = as_markers(_as_floats(markers).tolist())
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
