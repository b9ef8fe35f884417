"""An encoder's keyword arguments, and the structs that they fill."""

from __future__ import annotations

import ctypes
from fractions import Fraction
from numbers import Real
from typing import Any, Literal, Sequence, TypedDict

from . import _c
from ._camera import Camera, put_camera


class Settings(TypedDict, total=False):
    """The keywords of `encode`, `save` and `Encoder`. With no quality given, coding is lossless."""

    max_error: float | None  # in stored units
    relative_error: float | None  # as a fraction of each sample
    psnr: float | None
    rms_error: float | None  # in stored units
    bpp: float | None
    bitrate: float | None  # in kilobits a second; needs fps
    hole_error: float | None  # as a fraction of each frame's pixels
    peak: float | None
    round_to_float32: bool  # lets lossless coding round float64 samples first

    holes: Literal["zero", "none"]
    nodata: float | Sequence[float] | None  # values that mark holes too, such as 65535
    find_nodata: bool  # False leaves it at those; by default plain markers are found
    max_value: int | None
    camera: Camera | None
    cameras: Sequence[Camera] | None  # one for each of several views
    fps: float | Fraction | None
    frame_count: int | None

    effort: int
    keyint: int
    threads: int
    max_side: int
    max_pixels: int

    profile: Literal["best", "paper"]
    residual: Literal["auto", "jpeg2000"]
    grid: int
    tune: Literal["psnr", "synthesis"]
    shift: float
    targets: Sequence[Camera] | None  # whose rendered views count, in place of shift
    segmenter: Literal["auto", "joint", "color", "depth", "planes", "z"]
    clusters: int
    lambda_: float
    min_region: int
    seed: int


_RENAMED = {"relative_error": "max_error", "segmenter": "method", "lambda_": "lambda"}
_LARGEST_FPS_DENOMINATOR = 100_000


def _put_fps(stream: _c.StreamInfo, fps: Any) -> None:
    if not isinstance(fps, Real) or not 0 < float(fps) < float("inf"):
        raise ValueError(f"fps is {fps!r}, and must be a number above 0")
    if not isinstance(fps, Fraction):
        fps = Fraction(float(fps)).limit_denominator(_LARGEST_FPS_DENOMINATOR)
    stream.put("fps_numerator", fps.numerator, "fps")
    stream.put("fps_denominator", fps.denominator, "fps")


def _settle_quality(given: dict[str, Any], settings: _c.Settings) -> None:
    """The library reads a zero as "not given", which is not what a caller here means by it."""
    for name in ("psnr", "rms_error", "bpp", "bitrate", "peak", "max_value"):
        if given.get(name) == 0:
            raise ValueError(f"{name} must be above 0, or None")
    if "relative_error" in given:
        if "max_error" in given:
            raise ValueError("give max_error or relative_error, not both")
        if not 0 <= settings.max_error < 1:
            raise ValueError("relative_error must be a fraction under 1, such as 0.005 for 0.5%")
        settings.relative_error = settings.max_error > 0
    if 0 in (given.get("max_error"), given.get("relative_error")):
        if settings.bpp or settings.bitrate:
            raise ValueError("a rate ceiling cannot be combined with a maximum error")
        settings.psnr = settings.rms_error = 0


def with_cameras(stream: _c.StreamInfo, cameras: Any, name: str) -> ctypes.Array[_c.StreamInfo]:
    """A copy of the stream info for each camera."""
    if isinstance(cameras, str) or not isinstance(cameras, Sequence):
        raise TypeError(f"{name} is {cameras!r}, and must be a list of terrace.Camera")
    streams = (_c.StreamInfo * len(cameras))(*[stream] * len(cameras))
    for own, camera in zip(streams, cameras):
        put_camera(own, camera)
    return streams


def settings_to_c(keywords: Settings) -> tuple[ctypes.Array[_c.StreamInfo], _c.Settings]:
    """Each view's stream info, and the settings but for their targets. The size, sample type and
    markers are left for the first frame."""
    unknown = keywords.keys() - Settings.__annotations__.keys()
    if unknown:
        known = ", ".join(Settings.__annotations__)
        raise TypeError(f"unknown setting {min(unknown)!r}; the settings are {known}")
    given: dict[str, Any] = {name: value for name, value in keywords.items() if value is not None}
    stream, settings = _c.StreamInfo(), _c.Settings()
    _c.library.terrace_settings_defaults(settings)
    structs = (settings, settings.segmentation, settings.limits, stream.format)
    for name, value in given.items():
        if name == "camera":
            put_camera(stream, value)
        elif name == "fps":
            _put_fps(stream, value)
        elif name in ("find_nodata", "round_to_float32"):
            if value not in (True, False):
                raise TypeError(f"{name} is {value!r}, and must be True or False")
            settings.only_named_nodata |= name == "find_nodata" and not value
        elif name not in ("nodata", "cameras", "targets"):
            field = _RENAMED.get(name, name)
            next(struct for struct in structs if hasattr(struct, field)).put(field, value, name)
    _settle_quality(given, settings)
    if "cameras" not in given:
        return (_c.StreamInfo * 1)(stream), settings
    if "camera" in given:
        raise ValueError("give camera for one view or cameras for several, not both")
    return with_cameras(stream, given["cameras"], "cameras"), settings
