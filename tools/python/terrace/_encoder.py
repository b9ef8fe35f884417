"""A frame in, a packet out."""

from __future__ import annotations

import ctypes
import threading
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _c
from ._camera import pose_to_c
from ._errors import check
from ._images import Image, as_markers, put_layout
from ._settings import Settings, settings_to_c
from ._source import as_bytes

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True)
class Packet:
    """One coded frame. The errors are its reconstruction's, over valid pixels, in stored units."""

    data: bytes = field(repr=False)
    key: bool
    peak: float
    valid_pixels: int
    squared_error: float
    worst_error: float
    dropped: bool = False  # a bitrate had no room for the frame, which decodes as the one before


def _tags(timestamp_ns: int | None, pose: ArrayLike | None, name: str) -> _c.FrameTags:
    tags = _c.FrameTags(has_timestamp=timestamp_ns is not None, has_pose=pose is not None)
    if timestamp_ns is not None:
        tags.put("timestamp", timestamp_ns, "the timestamp in nanoseconds")
    if pose is not None:
        tags.pose = pose_to_c(pose)
    if not isinstance(name, str):
        raise TypeError(f"a frame's name must be a str, not {name!r}")
    text = name.encode(errors="surrogateescape")
    if len(text) > _c.MAX_NAME or 0 in text:
        raise ValueError(f"a frame's name must have at most {_c.MAX_NAME} bytes, and no NUL")
    tags.name = text
    return tags


class Encoder:
    """Codes a stream a frame at a time. The first frame sets its size and sample type."""

    def __init__(self, **settings: Unpack[Settings]) -> None:
        self._stream, self._settings = settings_to_c(settings)
        self._markers = as_markers(settings.get("nodata"))
        self._lock = threading.Lock()
        self._layout: tuple[tuple[int, ...], np.dtype[Any]] | None = None
        # An encoder for one pixel finds wrong settings now, rather than at the first frame.
        put_layout(self._stream, np.zeros((1, 1), np.uint16), [])
        self._handle = self._create()

    def _create(self) -> _c.Handle:
        handle, error = _c.Handle(), _c.Error()
        check(_c.library.terrace_encoder_create(self._stream, self._settings, handle, error), error)
        handle.destroy_with(_c.library.terrace_encoder_destroy)
        return handle

    def _for_group(self, first_frame: int, peak: float) -> Encoder:
        """An encoder of the same stream, for a key-frame group that is coded beside others."""
        other = Encoder.__new__(Encoder)
        other._stream, other._markers, other._layout = self._stream, self._markers, self._layout
        other._settings = _c.Settings.from_buffer_copy(self._settings)
        other._settings.first_frame, other._settings.peak = first_frame, peak
        other._lock = threading.Lock()
        other._handle = other._create()
        return other

    def _call(self, function: Any, image: Image, *arguments: Any) -> None:
        """Gives the library a frame. The first that it takes fixes the stream's size and type."""
        rows, error = image.depth, _c.Error()
        if self._layout is None:
            put_layout(self._stream, rows, self._markers)
            self._handle = self._create()
        elif self._layout != (rows.shape, rows.dtype):
            raise ValueError(
                f"this frame is {rows.shape} {rows.dtype}, and the stream's are"
                f" {self._layout[0]} {self._layout[1]}"
            )
        check(function(self._handle, *arguments, error), error)
        self._layout = rows.shape, rows.dtype

    def _preview(
        self, depth: ArrayLike, timestamp_ns: int | None = None, pose: ArrayLike | None = None,
        name: str = "",
    ) -> None:
        image = Image(depth)
        frame = _c.Frame(image.struct, _tags(timestamp_ns, pose, name))
        with self._lock:
            self._call(_c.library.terrace_encoder_preview, image, frame)

    def encode(
        self,
        depth: ArrayLike,
        *,
        color: ArrayLike | None = None,
        timestamp_ns: int | None = None,
        pose: ArrayLike | None = None,
        name: str = "",
        key: bool = False,
        metadata: bytes = b"",
    ) -> Packet:
        """Codes the next frame, as a key frame if `key`. A frame that raises is left out."""
        image, packet = Image(depth, color), _c.Packet()
        frame = _c.Frame(image.struct, _tags(timestamp_ns, pose, name), key)
        if len(metadata):
            own = as_bytes(metadata)
            frame.metadata, frame.metadata_size = own.ctypes.data, own.size
        with self._lock:
            self._call(_c.library.terrace_encode, image, frame, packet)
            data = bytes((ctypes.c_char * packet.size).from_address(packet.data))
        return Packet(
            data, packet.key, packet.peak, packet.valid_pixels, packet.squared_error,
            packet.worst_error, packet.dropped,
        )

    def reconstruction(self) -> NDArray[Any]:
        """What a decoder makes of the last packet."""
        with self._lock:
            if self._layout is None:
                raise ValueError("no frame has been encoded")
            depth = np.empty(*self._layout)
            address, stride = depth.ctypes.data, depth.strides[0]
            check(_c.library.terrace_encoder_reconstruction(self._handle, address, stride))
        return depth

    def set_bitrate(self, bitrate: float) -> None:
        """Changes the ceiling from the next frame on."""
        with self._lock:
            if _c.library.terrace_encoder_set_bitrate(self._handle, float(bitrate)):
                raise ValueError("this needs a bitrate above 0, and an encoder made with one")
            self._settings.bitrate = bitrate

    def __reduce__(self) -> str:
        raise TypeError("an Encoder cannot be copied or pickled")
