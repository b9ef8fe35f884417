"""Frames in, whole streams out."""

from __future__ import annotations

import io
import os
import warnings
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, Iterable, Iterator, Sized, Union

from numpy.typing import ArrayLike

from ._encoder import Encoder, Job, Packet, by_view
from ._errors import DroppedFramesWarning
from ._groups import AUTOMATIC_KEYINT, MAX_GROUP, code_groups
from ._images import as_array
from ._output import Target, create, write
from ._settings import Settings

if TYPE_CHECKING:
    from typing_extensions import Unpack

Images = Union[ArrayLike, Iterable[ArrayLike]]

_CHANNEL_COUNTS = (1, 3, 4)
_COLORS = ("color", "coded_color")
_END = object()


def _as_sequences(view: dict[str, Any]) -> dict[str, Any]:
    """Makes a still, with its colours, a sequence of one."""
    depth = view["depth"]
    if isinstance(depth, (str, bytes, os.PathLike)):
        raise TypeError(f"the depth must be an array or arrays, not {type(depth).__name__}")
    if hasattr(depth, "__iter__") and not hasattr(depth, "__array__"):
        return view
    # An array on disk, such as a data set of HDF5, is read a frame at a time.
    array: Any = depth if getattr(depth, "ndim", 0) == 3 else as_array(depth)
    if array.ndim != 3:
        colors = {name: [view[name]] for name in _COLORS if view.get(name) is not None}
        return {**view, **colors, "depth": [array]}
    if array.shape[2] in _CHANNEL_COUNTS:
        raise ValueError(
            f"the shape {array.shape} looks like an image with channels; pass depth[..., 0], or"
            " list(depth) if these are narrow frames"
        )
    return {**view, "depth": array}


def _with_extras(depth: Iterable[ArrayLike], **extras: Any) -> Iterator[dict[str, Any]]:
    """Pairs each frame with one item of each extra, and insists that they end together."""
    sources = {}
    for name, items in extras.items():
        if isinstance(items, str) or not isinstance(items, (Iterable, type(None))):
            raise TypeError(f"there must be a {name} for each frame, such as in a list")
        if items is not None:
            sources[name] = iter(items)
    count = 0
    for count, frame in enumerate(depth, 1):
        own = {name: next(source, _END) for name, source in sources.items()}
        for name, item in own.items():
            if item is _END:
                raise ValueError(f"there is no {name} for frame {count - 1}")
        yield {"depth": frame, **own}
    if not count:
        raise ValueError("there are no frames to encode")
    for name, source in sources.items():
        if next(source, _END) is not _END:
            raise ValueError(f"a {name} is left over after the last frame, {count - 1}")


def _jobs(views: list[dict[str, Any]]) -> Iterator[Job]:
    for number, job in enumerate(zip_longest(*(_with_extras(**view) for view in views))):
        if None in job:
            raise ValueError(f"view {job.index(None)} has no frame {number}, which another has")
        yield list(job)


def _preview(encoder: Encoder, views: list[dict[str, Any]]) -> None:
    """Shows the encoder every frame. Tags that can be read only once become lists."""
    for view in views:
        for name, items in view.items():
            if isinstance(items, Iterator) and name not in _COLORS:
                view[name] = list(items)
    for job in _jobs([{**view, **dict.fromkeys(_COLORS)} for view in views]):
        encoder._preview(job)


def _packets(jobs: Iterator[Job], settings: Settings, encoder: Encoder) -> Iterator[list[Packet]]:
    """Groups are independent if no ceiling carries a debt between them and the peak is known.
    Frames of an unknown count may be live, and must not wait for their group to fill."""
    threads, length = settings.get("threads") or 1, settings.get("keyint") or AUTOMATIC_KEYINT
    together = (
        threads > 1
        and length <= MAX_GROUP
        and length < (settings.get("frame_count") or 0)
        and not (settings.get("bpp") or settings.get("bitrate"))
    )
    for job in jobs:
        packets = encoder._encode(job)
        yield packets
        peak = packets[0].peak
        together &= not encoder._takes_doubles  # whose rounding may tighten the later bounds
        if together and peak and all(packet.peak == peak for packet in packets):
            yield from code_groups(encoder, peak, jobs, length, threads)
        together = False


def save(
    target: Target,
    depth: Images,
    *,
    color: Images | None = None,
    coded_color: Images | None = None,
    timestamps_ns: Iterable[int | None] | Iterable[Iterable[int | None]] | None = None,
    poses: Iterable[ArrayLike | None] | None = None,
    names: Iterable[str] | Iterable[Iterable[str]] | None = None,
    **settings: Unpack[Settings],
) -> int:
    """As `encode`, but writes each packet before it takes the next frame. Returns the bytes' count.

    A path is written as PATH.part and renamed at the end. After a failure an older PATH is whole,
    and the frames so far are in PATH.part, which is never overwritten. With `threads` and a known
    count of frames, key-frame groups are coded side by side, and written as each is finished.
    """
    if isinstance(target, (str, os.PathLike)) and os.fsdecode(target).lower().endswith(".mkv"):
        raise ValueError("only the terrace command writes Matroska; name the stream .trc")
    given = dict(
        depth=depth, color=color, coded_color=coded_color, timestamp_ns=timestamps_ns, pose=poses,
        name=names,
    )
    cameras = settings.get("cameras")
    views = by_view(len(cameras), **given) if isinstance(cameras, Sized) else [given]
    views = [_as_sequences(view) for view in views]
    counts = [len(view["depth"]) for view in views if isinstance(view["depth"], Sized)]
    if len(set(counts)) > 1:
        raise ValueError(f"the views have {counts} frames, and must have as many each")
    if counts:
        settings.setdefault("frame_count", counts[0])
    encoder = Encoder(**settings)
    # Only a sequence that is indexed is sure to give the same frames twice.
    if settings.get("bpp") and all(hasattr(view["depth"], "__getitem__") for view in views):
        if len(counts) == len(views) and 1 < counts[0] == settings.get("frame_count"):
            _preview(encoder, views)
    size = count = dropped = 0
    with create(target) as file:
        for count, packets in enumerate(_packets(_jobs(views), settings, encoder), 1):
            data = b"".join(packet.data for packet in packets)
            write(file, data)
            size += len(data)
            dropped += packets[0].dropped
    if dropped:
        warnings.warn(
            f"the bitrate had no room for {dropped} of {count} frames, which decode as the frame"
            " before; Frame.dropped marks them",
            DroppedFramesWarning,
            stacklevel=2,
        )
    return size


def encode(
    depth: Images,
    *,
    color: Images | None = None,
    coded_color: Images | None = None,
    timestamps_ns: Iterable[int | None] | Iterable[Iterable[int | None]] | None = None,
    poses: Iterable[ArrayLike | None] | None = None,
    names: Iterable[str] | Iterable[Iterable[str]] | None = None,
    **settings: Unpack[Settings],
) -> bytes:
    """Codes a still (height, width), a stack (frames, height, width) or any iterable of stills.

    The samples are integers that fit 32 bits, float32, or float64, which returns as float32.
    `color` is RGB uint8, shaped as the depth with a last axis of 3; it guides lossy coding and is
    not stored. `Settings` lists the other keywords.

    With `cameras`, the stream has a view for each, and the depth and every other argument here is a
    list with an item for each view.
    """
    file = io.BytesIO()
    save(
        file, depth, color=color, coded_color=coded_color, timestamps_ns=timestamps_ns, poses=poses,
        names=names, **settings,
    )
    return file.getvalue()
