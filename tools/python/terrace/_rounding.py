"""Doubles are coded as floats. So that each bound holds against the doubles, a share of it is set
aside for that rounding, and the encoder gets the rest. The command follows the same rule."""

from __future__ import annotations

import ctypes
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _c
from ._errors import check
from ._images import Image

# A frame that needs more than is set aside costs a key frame. These trade that against bytes.
_HEADROOM, _MIN_SHARE = 1.5, 1 / 1024


def _allowed_rms_error(settings: _c.Settings, stream: _c.StreamInfo, image: Image) -> float:
    if not settings.psnr:
        return float(settings.rms_error)
    peak = ctypes.c_double(settings.peak)
    if not peak.value:
        rows = image.struct
        check(_c.library.terrace_stream_peak(stream, rows.depth, rows.depth_stride, peak))
    return float(peak.value * 10 ** (-settings.psnr / 20))


def needed_share(
    settings: _c.Settings, stream: _c.StreamInfo, image: Image, peak: float, may_round: bool
) -> float:
    """How much of the bounds the image's rounding takes. `peak` is the stream's so far, or 0."""
    doubles: NDArray[Any] | None = image.doubles
    has_mean_bound = settings.psnr or settings.rms_error
    has_bound = settings.max_error or has_mean_bound
    if doubles is None or settings.bpp or settings.bitrate or (may_round and not has_bound):
        return 0
    if not has_bound:
        raise ValueError(
            "float32 does not hold these float64 samples exactly, so they cannot be lossless; give"
            " round_to_float32=True, or a bound such as max_error"
        )
    stream = _c.StreamInfo.from_buffer_copy(stream)
    settings = _c.Settings.from_buffer_copy(settings)
    settings.peak = settings.peak or peak
    if not settings.only_named_nodata:
        check(_c.library.terrace_find_nodata(stream, image.struct.depth, image.struct.depth_stride))
    # Means leave out the exact samples, so they are no less than means over the valid ones.
    moved = np.isfinite(image.depth) & (image.depth != doubles)
    moved &= ~np.isin(image.depth, stream.nodata[: stream.nodata_count])
    errors = abs(image.depth[moved] - doubles[moved])
    if not errors.size:
        return 0
    share = 0.0
    if settings.max_error:
        scaled = errors / abs(doubles[moved]) if settings.relative_error else errors
        share = float(scaled.max()) / settings.max_error
    if has_mean_bound:
        # Where holes may change, the mean is over pixels that are not known yet.
        mean = float(errors.max() if settings.hole_error else np.sqrt(np.mean(errors**2)))
        allowed = _allowed_rms_error(settings, stream, image)
        share = max(share, mean / allowed if allowed else math.inf)
    if share > 1:
        raise ValueError(
            "float32 cannot meet this bound, since rounding the float64 samples moves them by up to"
            f" {errors.max():.3g}; loosen it, or give round_to_float32=True in its place"
        )
    return share


def with_headroom(share: float) -> float:
    return min(max(_HEADROOM * share, _MIN_SHARE), 1) if share else 0


def tightened(requested: _c.Settings, share: float) -> _c.Settings:
    """With nothing left of the bounds, the floats are coded exactly."""
    settings, rest = _c.Settings.from_buffer_copy(requested), 1 - share
    # A relative bound is of the float, which may be larger than its double.
    settings.max_error *= rest / (1 + share * settings.max_error if settings.relative_error else 1)
    settings.relative_error &= rest > 0
    settings.rms_error *= rest
    settings.psnr = settings.psnr - 20 * math.log10(rest) if settings.psnr and rest else 0
    return settings
