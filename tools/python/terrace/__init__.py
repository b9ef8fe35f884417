"""A codec for depth maps, over numpy arrays.

    data = terrace.encode(depth, max_error=2)
    depth = terrace.decode(data)

`save` and `frames` take a recording of any length in constant memory. `open` gives its frames in
any order. `Encoder` and `Decoder` work a packet at a time.
"""

from ._c import library as _library
from ._camera import Camera
from ._decoder import Decoder, Frame, RegionMap
from ._encoder import Encoder, Packet
from ._errors import (
    DroppedFramesWarning,
    Error,
    LimitError,
    MissingReferenceError,
    RateError,
    StreamError,
    TruncatedError,
    UnsupportedError,
)
from ._reading import decode, frames
from ._recording import Recording
from ._recording import open as open  # noqa: F401
from ._render import View, points, render
from ._segment import segment
from ._settings import Settings
from ._writing import encode, save

__version__: str = _library.terrace_version().decode()

# `open` is left out, so that `from terrace import *` does not hide the built-in one.
__all__ = [
    "Camera",
    "Decoder",
    "DroppedFramesWarning",
    "Encoder",
    "Error",
    "Frame",
    "LimitError",
    "MissingReferenceError",
    "Packet",
    "RateError",
    "Recording",
    "RegionMap",
    "Settings",
    "StreamError",
    "TruncatedError",
    "UnsupportedError",
    "View",
    "decode",
    "encode",
    "frames",
    "points",
    "render",
    "save",
    "segment",
]
