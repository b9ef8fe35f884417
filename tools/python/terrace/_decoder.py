"""A packet in, a frame out."""

from __future__ import annotations

import ctypes
import threading
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _c
from ._camera import Camera, camera_of, pose_from_c
from ._errors import check
from ._images import nodata_of
from ._source import Bytes, as_bytes


@dataclass(frozen=True, eq=False)
class Frame:
    """A decoded frame, what travelled with it, and what its stream says. It owns its arrays."""

    depth: NDArray[Any] = field(repr=False)
    number: int
    key: bool
    timestamp_ns: int | None
    pose: NDArray[np.float64] | None
    name: str  # any text: check it before using it as a path
    camera: Camera
    fps: Fraction | None
    holes: Literal["zero", "none"]
    max_value: int | None
    peak: float
    nodata: tuple[float, ...] = ()  # values that mark holes, beside zero and non-finite floats
    dropped: bool = False  # a bitrate had no room for it, so `depth` is the frame before
    metadata: bytes = field(default=b"", repr=False)
    view: int = 0
    view_count: int = 1


@dataclass(frozen=True, eq=False)
class RegionMap:
    """The boundaries that a lossy frame was coded with, and the regions that they enclose."""

    labels: NDArray[np.uint32]  # 0 at holes, else from 1; a boundary may end inside a region
    left: NDArray[np.bool_]  # a boundary parts the pixel from the one to its left
    up: NDArray[np.bool_]  # and from the one above


def region_map_of(copy_layer: Any, handle: _c.Handle, info: _c.PacketInfo) -> RegionMap | None:
    shape = layout_of(info)[0]
    labels, flags = np.empty(shape, np.uint32), np.empty(shape, np.uint8)
    images: dict[int, NDArray[Any]] = {_c.Layer.REGIONS: labels, _c.Layer.BOUNDARIES: flags}
    for layer, image in images.items():
        status = copy_layer(handle, layer, image.ctypes.data, shape[1] * image.itemsize)
        if status == _c.Status.MISSING_REFERENCE:
            return None
        check(status)
    return RegionMap(labels, flags & 1 != 0, flags & 2 != 0)


def layout_of(info: _c.PacketInfo) -> tuple[tuple[int, ...], np.dtype[Any]]:
    layout = info.stream.format
    return (layout.height, layout.width), _c.SAMPLE_TYPES[layout.type]


def empty_frame(info: _c.PacketInfo) -> NDArray[Any]:
    return np.empty(*layout_of(info))


class Stacking:
    """Refuses frames that one bare array would misrepresent, beside the first."""

    def __init__(self, first: _c.PacketInfo) -> None:
        self._traits = self._traits_of(first)

    @staticmethod
    def _traits_of(info: _c.PacketInfo) -> dict[str, object]:
        camera, layout = info.stream.camera, info.stream.format
        traits: dict[str, object] = {"size or type": layout_of(info), "hole rule": layout.holes}
        if camera.meaning:
            inverse = (camera.znear, camera.zfar, layout.max_value) if camera.zfar else None
            traits["unit or meaning"] = camera.meaning, camera.unit, inverse
        return traits

    def check(self, info: _c.PacketInfo, number: int) -> None:
        for name, value in self._traits_of(info).items():
            if self._traits.setdefault(name, value) != value:
                raise ValueError(f"the {name} changes at frame {number}; use frames()")


def describe(depth: NDArray[Any], info: _c.PacketInfo, number: int) -> Frame:
    stream, tags = info.stream, info.tags
    rate = stream.fps_numerator, stream.fps_denominator
    return Frame(
        depth=depth,
        number=number,
        key=info.key,
        timestamp_ns=tags.timestamp if tags.has_timestamp else None,
        pose=pose_from_c(tags.pose) if tags.has_pose else None,
        name=tags.name.decode(errors="surrogateescape"),
        camera=camera_of(stream),
        fps=Fraction(*rate) if all(rate) else None,
        holes=_c.CHOICES["holes"][stream.format.holes],
        max_value=stream.format.max_value or None,
        peak=info.peak,
        nodata=nodata_of(stream),
        dropped=info.dropped,
        metadata=ctypes.string_at(info.metadata, info.metadata_size) if info.metadata else b"",
        view=info.view,
        view_count=info.view_count,
    )


class Decoder:
    """Decodes packets that arrive one by one. A limit of 0 is the library's default."""

    def __init__(self, *, threads: int = 1, max_side: int = 0, max_pixels: int = 0) -> None:
        settings, error = _c.Settings(), _c.Error()
        settings.put("threads", threads)
        settings.limits.put("max_side", max_side)
        settings.limits.put("max_pixels", max_pixels)
        self._lock = threading.Lock()
        self._info = _c.PacketInfo()  # of the last packet that decoded
        self._handle = _c.Handle()
        check(_c.library.terrace_decoder_create(settings.limits, self._handle, error), error)
        self._handle.destroy_with(_c.library.terrace_decoder_destroy)
        _c.library.terrace_decoder_set_threads(self._handle, settings.threads)

    def decode(self, packet: Bytes) -> Frame:
        """Decodes exactly one packet. After a StreamError the decoder takes further ones."""
        data, info, error = as_bytes(packet), _c.PacketInfo(), _c.Error()
        with self._lock:
            address = data.ctypes.data
            check(_c.library.terrace_decode(self._handle, address, data.size, info, error), error)
            self._info = info
            if info.size < data.size:
                raise ValueError("more bytes follow the packet; terrace.frames reads a stream")
            depth = empty_frame(info)
            address, stride = depth.ctypes.data, depth.strides[0]
            check(_c.library.terrace_decoder_frame(self._handle, address, stride))
        return describe(depth, info, info.frame_number)

    def region_map(self) -> RegionMap | None:
        """Of the last frame, or None if there is none or it was coded without regions."""
        with self._lock:
            return region_map_of(_c.library.terrace_decoder_layer, self._handle, self._info)
