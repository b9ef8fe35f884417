"""A frame in, a packet out."""

from __future__ import annotations

import ctypes
import math
import threading
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _c
from ._camera import pose_to_c
from ._errors import check
from ._images import Image, as_markers, put_layout
from ._rounding import needed_share, tightened, with_headroom
from ._settings import Settings, settings_to_c, with_cameras
from ._source import as_bytes

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True)
class Packet:
    """One coded frame. The errors are its reconstruction's, over valid pixels, in stored units.
    Of float64 samples, they leave out the rounding to float32."""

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


Job = list[dict[str, Any]]  # for each view of a frame, the arguments of Encoder.encode


class _Input:
    """One view of a frame as a struct, with the arrays that it points to."""

    def __init__(
        self, markers: list[float], settled: np.dtype[Any] | None,
        depth: ArrayLike, color: ArrayLike | None = None,
        coded_color: ArrayLike | None = None, timestamp_ns: int | None = None,
        pose: ArrayLike | None = None, name: str = "", key: bool = False, metadata: bytes = b"",
    ) -> None:
        self.image = Image(depth, color, coded_color, markers, settled)
        self.frame = _c.Frame(self.image.struct, _tags(timestamp_ns, pose, name), key)
        if self.image.coded is not None:
            self.frame.coded_color = self.image.coded.ctypes.data
        if len(metadata):
            self._metadata = as_bytes(metadata)
            self.frame.metadata = self._metadata.ctypes.data
            self.frame.metadata_size = self._metadata.size


def by_view(count: int, **arguments: Any) -> list[dict[str, Any]]:
    """Turns arguments that have an item for each view, or are None, into each view's own."""
    given = {name: items for name, items in arguments.items() if items is not None}
    for name, items in given.items():
        if isinstance(items, (str, bytes)) or not hasattr(items, "__len__") or len(items) != count:
            raise ValueError(f"{name} must be a list with an item for each of the {count} cameras")
    return [{name: items[view] for name, items in given.items()} for view in range(count)]


class Encoder:
    """Codes a stream a frame at a time. The first frame sets its size and sample type."""

    def __init__(self, **settings: Unpack[Settings]) -> None:
        self._streams, self._settings = settings_to_c(settings)
        self._targets = with_cameras(_c.StreamInfo(), settings.get("targets") or [], "targets")
        self._settings.targets = ctypes.addressof(self._targets)
        self._settings.target_count = len(self._targets)
        self._markers = as_markers(settings.get("nodata"))
        self._lock = threading.Lock()
        self._layout: tuple[tuple[int, ...], np.dtype[Any]] | None = None
        self._may_round = bool(settings.get("round_to_float32"))
        self._takes_doubles = False
        self._rounding_share = 0.0  # of each bound, which the library does not get
        self._frames, self._peaks = 0, [0.0] * len(self._streams)
        # An encoder for one pixel finds wrong settings now, rather than at the first frame.
        for stream in self._streams:
            put_layout(stream, np.zeros((1, 1), np.uint16), [])
        self._handle = self._create()

    def _create(self, settings: _c.Settings | None = None) -> _c.Handle:
        handle, error = _c.Handle(), _c.Error()
        create = _c.library.terrace_encoder_create_views
        settings = self._settings if settings is None else settings
        check(create(self._streams, len(self._streams), settings, handle, error), error)
        handle.destroy_with(_c.library.terrace_encoder_destroy)
        return handle

    def _for_group(self, first_frame: int, peak: float, groups: int) -> Encoder:
        """An encoder of the same stream, for one of so many key-frame groups that share threads."""
        other = Encoder.__new__(Encoder)
        vars(other).update(vars(self))
        other._settings = _c.Settings.from_buffer_copy(self._settings)
        other._settings.first_frame, other._settings.peak = first_frame, peak
        other._settings.threads = math.ceil(self._settings.threads / groups)
        other._lock = threading.Lock()
        other._handle = other._create()
        return other

    def _reserve_for_rounding(self, inputs: list[_Input]) -> None:
        """A frame whose rounding needs more than is set aside gets a new encoder."""
        share = max(
            needed_share(self._settings, stream, each.image, peak, self._may_round)
            for stream, each, peak in zip(self._streams, inputs, self._peaks)
        )
        if share > self._rounding_share:
            settings = tightened(self._settings, with_headroom(share))
            settings.first_frame, settings.peak = self._frames, settings.peak or max(self._peaks)
            self._handle, self._rounding_share = self._create(settings), with_headroom(share)

    def _call(self, function: Any, job: Job, *arguments: Any) -> None:
        """Gives the library a frame. The first that it takes fixes the stream's size and type."""
        if len(job) != len(self._streams):
            raise ValueError(f"the encoder has {len(self._streams)} cameras; use encode_views")
        settled = self._layout[1] if self._layout else None
        inputs, error = [_Input(self._markers, settled, **view) for view in job], _c.Error()
        first = inputs[0].image.depth
        layout = self._layout or (first.shape, first.dtype)
        for view, rows in enumerate(each.image.depth for each in inputs):
            if layout != (rows.shape, rows.dtype):
                raise ValueError(
                    f"{f'view {view}' if view else 'this frame'} is {rows.shape} {rows.dtype}, and"
                    f" the stream's are {layout[0]} {layout[1]}"
                )
        if self._layout is None:
            for stream in self._streams:
                put_layout(stream, first, self._markers)
            self._handle, self._rounding_share = self._create(), 0
            self._takes_doubles = any(each.image.given_type == np.float64 for each in inputs)
        if self._takes_doubles:
            self._reserve_for_rounding(inputs)
        elif any(each.image.doubles is not None for each in inputs):
            raise ValueError("this frame is float64, and the stream's are float32")
        frames = (_c.Frame * len(inputs))(*(each.frame for each in inputs))
        check(function(self._handle, frames, *arguments, error), error)
        self._layout = layout

    def _preview(self, job: Job) -> None:
        with self._lock:
            self._call(_c.library.terrace_encoder_preview, job)

    def _encode(self, job: Job) -> list[Packet]:
        packets = (_c.Packet * len(job))()
        with self._lock:
            self._call(_c.library.terrace_encode_views, job, packets)
            self._frames, self._peaks = self._frames + 1, [packet.peak for packet in packets]
            return [
                Packet(
                    bytes((ctypes.c_char * packet.size).from_address(packet.data)), packet.key,
                    packet.peak, packet.valid_pixels, packet.squared_error, packet.worst_error,
                    packet.dropped,
                )
                for packet in packets
            ]

    def encode(
        self,
        depth: ArrayLike,
        *,
        color: ArrayLike | None = None,
        coded_color: ArrayLike | None = None,
        timestamp_ns: int | None = None,
        pose: ArrayLike | None = None,
        name: str = "",
        key: bool = False,
        metadata: bytes = b"",
    ) -> Packet:
        """Codes the next frame, as a key frame if `key`. A frame that raises is left out."""
        view = dict(
            depth=depth, color=color, coded_color=coded_color, timestamp_ns=timestamp_ns, pose=pose,
            name=name, key=key, metadata=metadata,
        )
        return self._encode([view])[0]

    def encode_views(
        self,
        depth: Sequence[ArrayLike],
        *,
        color: Sequence[ArrayLike | None] | None = None,
        coded_color: Sequence[ArrayLike | None] | None = None,
        timestamp_ns: Sequence[int | None] | None = None,
        pose: Sequence[ArrayLike | None] | None = None,
        name: Sequence[str] | None = None,
        key: bool = False,
        metadata: Sequence[bytes] | None = None,
    ) -> list[Packet]:
        """As `encode`, with an item for each of the `cameras` in every argument but `key`."""
        job = by_view(
            len(self._streams), depth=depth, color=color, coded_color=coded_color,
            timestamp_ns=timestamp_ns, pose=pose, name=name, metadata=metadata,
        )
        job[0]["key"] = key
        return self._encode(job)

    def reconstruction(self, view: int = 0) -> NDArray[Any]:
        """What a decoder makes of the view's last packet."""
        if not 0 <= view < len(self._streams):
            raise ValueError(f"there is no view {view} among {len(self._streams)}")
        with self._lock:
            if self._layout is None:
                raise ValueError("no frame has been encoded")
            depth = np.empty(*self._layout)
            copy = _c.library.terrace_encoder_view_reconstruction
            check(copy(self._handle, view, depth.ctypes.data, depth.strides[0]))
        return depth

    def set_bitrate(self, bitrate: float) -> None:
        """Changes the ceiling from the next frame on."""
        with self._lock:
            if _c.library.terrace_encoder_set_bitrate(self._handle, float(bitrate)):
                raise ValueError("this needs a bitrate above 0, and an encoder made with one")
            self._settings.bitrate = bitrate

    def __reduce__(self) -> str:
        raise TypeError("an Encoder cannot be copied or pickled")
