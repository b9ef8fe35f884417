"""Frames in, whole streams out."""

from __future__ import annotations

import io
import os
import warnings
from typing import TYPE_CHECKING, Any, Iterable, Iterator, Sized, Union

from numpy.typing import ArrayLike

from ._encoder import Encoder, Packet
from ._errors import DroppedFramesWarning
from ._groups import AUTOMATIC_KEYINT, MAX_GROUP, Job, code_groups
from ._images import as_array
from ._output import Target, create, write
from ._settings import Settings

if TYPE_CHECKING:
    from typing_extensions import Unpack

Images = Union[ArrayLike, Iterable[ArrayLike]]

_CHANNEL_COUNTS = (1, 3, 4)
_END = object()


def _as_sequence(depth: Any, color: Any) -> tuple[Iterable[ArrayLike], Any]:
    if isinstance(depth, (str, bytes, os.PathLike)):
        raise TypeError(f"the depth must be an array or arrays, not {type(depth).__name__}")
    if hasattr(depth, "__iter__") and not hasattr(depth, "__array__"):
        return depth, color
    # An array on disk, such as a data set of HDF5, is read a frame at a time.
    array: Any = depth if getattr(depth, "ndim", 0) == 3 else as_array(depth)
    if array.ndim != 3:
        return [array], None if color is None else [color]
    if array.shape[2] in _CHANNEL_COUNTS:
        raise ValueError(
            f"the shape {array.shape} looks like an image with channels; pass depth[..., 0], or"
            " list(depth) if these are narrow frames"
        )
    return array, color


def _with_extras(sequence: Iterable[ArrayLike], **extras: Any) -> Iterator[Job]:
    """Pairs each frame with one item of each extra, and insists that they end together."""
    sources = {}
    for name, items in extras.items():
        if isinstance(items, str) or not isinstance(items, (Iterable, type(None))):
            raise TypeError(f"there must be a {name} for each frame, such as in a list")
        if items is not None:
            sources[name] = iter(items)
    count = 0
    for count, depth in enumerate(sequence, 1):
        own = {name: next(source, _END) for name, source in sources.items()}
        for name, item in own.items():
            if item is _END:
                raise ValueError(f"there is no {name} for frame {count - 1}")
        yield depth, own
    if not count:
        raise ValueError("there are no frames to encode")
    for name, source in sources.items():
        if next(source, _END) is not _END:
            raise ValueError(f"a {name} is left over after the last frame, {count - 1}")


def _preview(encoder: Encoder, sequence: Iterable[ArrayLike], tags: dict[str, Any]) -> None:
    """Shows the encoder every frame. Tags that can be read only once become lists."""
    tags.update({name: list(items) for name, items in tags.items() if isinstance(items, Iterator)})
    for depth, own in _with_extras(sequence, **tags):
        encoder._preview(depth, **own)


def _packets(jobs: Iterator[Job], settings: Settings, encoder: Encoder) -> Iterator[Packet]:
    """Groups are independent if no ceiling carries a debt between them and the peak is known.
    Frames of an unknown count may be live, and must not wait for their group to fill."""
    threads, length = settings.get("threads") or 1, settings.get("keyint") or AUTOMATIC_KEYINT
    together = (
        threads > 1
        and length <= MAX_GROUP
        and length < (settings.get("frame_count") or 0)
        and not (settings.get("bpp") or settings.get("bitrate"))
    )
    for depth, extras in jobs:
        packet = encoder.encode(depth, **extras)
        yield packet
        if together and packet.peak:
            yield from code_groups(encoder, packet.peak, jobs, length, threads)
        together = False


def save(
    target: Target,
    depth: Images,
    *,
    color: Images | None = None,
    timestamps_ns: Iterable[int | None] | None = None,
    poses: Iterable[ArrayLike | None] | None = None,
    names: Iterable[str] | None = None,
    **settings: Unpack[Settings],
) -> int:
    """As `encode`, but writes each packet before it takes the next frame. Returns the bytes' count.

    A path is written as PATH.part and renamed at the end. After a failure an older PATH is whole,
    and the frames so far are in PATH.part, which is never overwritten. With `threads` and a known
    count of frames, key-frame groups are coded side by side, and written as each is finished.
    """
    sequence, color = _as_sequence(depth, color)
    if isinstance(sequence, Sized):
        settings.setdefault("frame_count", len(sequence))
    encoder = Encoder(**settings)
    tags = dict(timestamp_ns=timestamps_ns, pose=poses, name=names)
    # Only a sequence that is indexed is sure to give the same frames twice.
    if settings.get("bpp") and hasattr(sequence, "__getitem__") and isinstance(sequence, Sized):
        if 1 < len(sequence) == settings.get("frame_count"):
            _preview(encoder, sequence, tags)
    jobs = _with_extras(sequence, color=color, **tags)
    size = count = dropped = 0
    with create(target) as file:
        for count, packet in enumerate(_packets(jobs, settings, encoder), 1):
            write(file, packet.data)
            size += len(packet.data)
            dropped += packet.dropped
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
    timestamps_ns: Iterable[int | None] | None = None,
    poses: Iterable[ArrayLike | None] | None = None,
    names: Iterable[str] | None = None,
    **settings: Unpack[Settings],
) -> bytes:
    """Codes a still (height, width), a stack (frames, height, width) or any iterable of stills.

    The samples are uint8, uint16 or float32. `color` is RGB uint8, shaped as the depth with a last
    axis of 3; it guides lossy coding and is not stored. `Settings` lists the other keywords.
    """
    file = io.BytesIO()
    save(
        file, depth, color=color, timestamps_ns=timestamps_ns, poses=poses, names=names, **settings
    )
    return file.getvalue()
