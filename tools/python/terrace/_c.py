"""terrace.h in ctypes, under its own names less the prefix."""

from __future__ import annotations

import ctypes
import operator
import weakref
from ctypes import (
    POINTER, c_bool, c_char, c_char_p, c_double, c_int, c_int64, c_size_t, c_ssize_t, c_uint32,
    c_uint64, c_void_p,
)
from enum import IntEnum
from pathlib import Path
from typing import Any, Callable

import numpy as np

MAX_NAME = 255
MAX_NODATA = 6
MAX_VIEWS = 32

# Enumerations, in the order of their values.
SAMPLE_TYPES = tuple(map(np.dtype, ("uint8", "uint16", "float32", "int16", "int32", "uint32")))
CHOICES: dict[str, tuple[Any, ...]] = {
    "holes": ("zero", "none"),
    "layout": ("rgb", "yuv400", "yuv420", "yuv422", "yuv444"),
    "meaning": ("unknown", "linear", "inverse", "disparity"),
    "method": ("auto", "joint", "color", "depth", "planes", "z"),
    "profile": ("best", "paper"),
    "projection": ("perspective", "equirectangular"),
    "residual": ("auto", "jpeg2000"),
    "tune": ("psnr", "synthesis"),
}


class Layer(IntEnum):
    BOUNDARIES = 1
    REGIONS = 2


class Status(IntEnum):
    OK = 0
    ARGUMENT = 1
    MEMORY = 2
    LIMIT = 3
    RANGE = 4
    RATE = 5
    NOT_A_STREAM = 6
    TRUNCATED = 7
    DAMAGED = 8
    UNSUPPORTED = 9
    MISSING_REFERENCE = 10
    READ = 11


class ItemKind(IntEnum):
    END = 0
    FRAME = 1
    GAP = 2
    IGNORED = 3


class Struct(ctypes.Structure):
    def put(self, field: str, value: Any, name: str = "") -> None:
        """Sets a number or a choice, where ctypes would wrap it round or not say what is wrong."""
        name = name or field
        if field in CHOICES:
            if value not in CHOICES[field]:
                raise ValueError(f"{name} is {value!r}, and must be one of {CHOICES[field]}")
            value = CHOICES[field].index(value)
        whole = isinstance(getattr(self, field), int)
        try:
            setattr(self, field, operator.index(value) if whole else value)
        except TypeError:
            kind = "an integer" if whole else "a number"
            raise TypeError(f"{name} is {value!r}, and must be {kind}") from None
        if whole and getattr(self, field) != value:
            raise ValueError(f"{name} is out of range at {value}")


def _fields(**types: Any) -> list[tuple[str, Any]]:
    return [(name.rstrip("_"), kind) for name, kind in types.items()]


class Error(Struct):
    _fields_ = _fields(message=c_char * 200)


class Format(Struct):
    _fields_ = _fields(width=c_int, height=c_int, type=c_int, max_value=c_uint32, holes=c_int)


class Pose(Struct):
    _fields_ = _fields(rotation=c_double * 9, position=c_double * 3)


class Camera(Struct):
    _fields_ = _fields(
        has_intrinsics=c_bool, fx=c_double, fy=c_double, cx=c_double, cy=c_double, skew=c_double,
        meaning=c_int, unit=c_double, znear=c_double, zfar=c_double, baseline=c_double,
        disparity_offset=c_double, world_z=c_bool, has_pose=c_bool, pose=Pose,
    )


class StreamInfo(Struct):
    _fields_ = _fields(
        format=Format, camera=Camera, fps_numerator=c_uint32, fps_denominator=c_uint32,
        nodata_count=c_int, nodata=c_double * MAX_NODATA, projection=c_int,
        longitude_range=c_double * 2, latitude_range=c_double * 2, reserved=c_uint64 * 4,
    )


class FrameTags(Struct):
    _fields_ = _fields(
        has_timestamp=c_bool, timestamp=c_int64, has_pose=c_bool, pose=Pose,
        name=c_char * (MAX_NAME + 1), reserved=c_uint64 * 4,
    )


class Limits(Struct):
    _fields_ = _fields(max_side=c_int, max_pixels=c_int64, reserved=c_uint64 * 2)


class Image(Struct):
    _fields_ = _fields(depth=c_void_p, depth_stride=c_size_t, color=c_void_p, color_stride=c_size_t)


class SegmentSettings(Struct):
    _fields_ = _fields(
        method=c_int, seed=c_uint32, clusters=c_int, lambda_=c_double, min_region=c_int,
        max_angle=c_double, max_distance=c_double, window=c_int, seed_quality=c_double,
        zeta=c_double, kappa=c_double, no_bayesian_stage=c_bool, reserved=c_uint64 * 4,
    )


class Settings(Struct):
    _fields_ = _fields(
        max_error=c_double, relative_error=c_bool, psnr=c_double, peak=c_double, bpp=c_double,
        bitrate=c_double, frame_count=c_int64, first_frame=c_int64, effort=c_int, keyint=c_int,
        threads=c_int, profile=c_int, residual=c_int, grid=c_int, segmentation=SegmentSettings,
        tune=c_int, shift=c_double, limits=Limits, only_named_nodata=c_bool, rms_error=c_double,
        targets=c_void_p, target_count=c_int, hole_error=c_double, reserved=c_uint64 * 11,
    )


class Frame(Struct):
    _fields_ = _fields(
        image=Image, tags=FrameTags, force_key=c_bool, metadata=c_void_p, metadata_size=c_size_t,
        coded_color=c_void_p, reserved=c_uint64 * 1,
    )


class Packet(Struct):
    _fields_ = _fields(
        data=c_void_p, size=c_size_t, key=c_bool, peak=c_double, valid_pixels=c_int64,
        squared_error=c_double, worst_error=c_double, dropped=c_bool, reserved=c_uint64 * 3,
    )


class PacketInfo(Struct):
    _fields_ = _fields(
        size=c_size_t, part_sizes=c_size_t * 6, frame_number=c_uint64, key=c_bool, tags=FrameTags,
        stream=StreamInfo, peak=c_double, dropped=c_bool, metadata=c_void_p, metadata_size=c_size_t,
        view=c_int, view_count=c_int, reserved=c_uint64 * 4,
    )


ReadFunction = ctypes.CFUNCTYPE(c_ssize_t, c_void_p, c_void_p, c_size_t, c_int64)


class Source(Struct):
    _fields_ = _fields(
        data=c_void_p, read=c_void_p, context=c_void_p, size=c_int64, sequential=c_bool,
        reserved=c_uint64 * 4,
    )


class ReaderOptions(Struct):
    _fields_ = _fields(
        limits=Limits, threads=c_int, packets_only=c_bool, view=c_int, later_views=c_int,
        reserved=c_uint64 * 7,
    )


class Item(Struct):
    _fields_ = _fields(
        kind=c_int, number=c_int64, count=c_int64, offset=c_int64, size=c_int64, status=c_int,
        cause=Error, data=c_void_p, info=PacketInfo, reserved=c_uint64 * 4,
    )


class Picture(Struct):
    _fields_ = _fields(
        width=c_int, height=c_int, layout=c_int, bits=c_int, planes=c_void_p * 3,
        strides=c_size_t * 3, reserved=c_uint64 * 4,
    )


class View(Struct):
    _fields_ = _fields(
        info=StreamInfo, depth=c_void_p, depth_stride=c_size_t, color=Picture, shift=c_double,
        offset=c_double, reserved=c_uint64 * 4,
    )


class Handle(c_void_p):
    """One of the library's objects."""

    def destroy_with(self, destroy: Callable[[int | None], None]) -> None:
        # Not at exit, when a daemon thread may still be inside a call.
        weakref.finalize(self, destroy, self.value).atexit = False


_ERROR = POINTER(Error)
# The result's type, then the arguments'.
FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "status_text": (c_char_p, c_int),
    "segment_defaults": (None, POINTER(SegmentSettings)),
    "segment": (
        c_int, POINTER(SegmentSettings), POINTER(StreamInfo), POINTER(Image), c_void_p,
        POINTER(c_int), _ERROR,
    ),
    "settings_defaults": (None, POINTER(Settings)),
    "find_nodata": (c_int, POINTER(StreamInfo), c_void_p, c_size_t),
    "stream_peak": (c_int, POINTER(StreamInfo), c_void_p, c_size_t, POINTER(c_double)),
    "encoder_create_views": (
        c_int, POINTER(StreamInfo), c_int, POINTER(Settings), POINTER(Handle), _ERROR,
    ),
    "encoder_destroy": (None, c_void_p),
    "encoder_preview": (c_int, c_void_p, POINTER(Frame), _ERROR),
    "encode_views": (c_int, c_void_p, POINTER(Frame), POINTER(Packet), _ERROR),
    "encoder_view_reconstruction": (c_int, c_void_p, c_int, c_void_p, c_size_t),
    "encoder_set_bitrate": (c_int, c_void_p, c_double),
    "decoder_create": (c_int, POINTER(Limits), POINTER(Handle), _ERROR),
    "decoder_destroy": (None, c_void_p),
    "decoder_set_threads": (None, c_void_p, c_int),
    "decode": (c_int, c_void_p, c_void_p, c_size_t, POINTER(PacketInfo), _ERROR),
    "decoder_frame": (c_int, c_void_p, c_void_p, c_size_t),
    "decoder_layer": (c_int, c_void_p, c_int, c_void_p, c_size_t),
    "reader_create": (c_int, POINTER(Source), POINTER(ReaderOptions), POINTER(Handle), _ERROR),
    "reader_destroy": (None, c_void_p),
    "reader_next": (c_int, c_void_p, POINTER(Item), _ERROR),
    "reader_seek": (c_int, c_void_p, c_int64, _ERROR),
    "reader_decode_view": (c_int, c_void_p, c_int, POINTER(PacketInfo), _ERROR),
    "reader_read": (c_int, c_void_p, c_int64, POINTER(PacketInfo), _ERROR),
    "reader_view_frame": (c_int, c_void_p, c_int, c_void_p, c_size_t),
    "reader_layer": (c_int, c_void_p, c_int, c_void_p, c_size_t),
    "reader_count": (c_int, c_void_p, POINTER(c_int64), _ERROR),
    "reader_clone": (c_int, c_void_p, POINTER(Handle), _ERROR),
    "reader_describe": (c_int, c_void_p, c_int64, c_bool, POINTER(PacketInfo), _ERROR),
    "reader_find_key": (c_int, c_void_p, c_int64, POINTER(c_int64), _ERROR),
    "reader_find_time": (c_int, c_void_p, c_int64, POINTER(c_int64), _ERROR),
    "renderer_create": (c_int, POINTER(Limits), POINTER(Handle), _ERROR),
    "renderer_destroy": (None, c_void_p),
    "render": (
        c_int, c_void_p, POINTER(View), c_int, POINTER(StreamInfo), POINTER(Picture), _ERROR,
    ),
    "view_points": (c_int, POINTER(View), c_void_p, _ERROR),
}


def _load() -> ctypes.CDLL:
    """pip puts the library in the package. A distribution leaves it out, and has its own."""
    own = Path(__file__).with_name("libterrace.so")
    try:
        loaded = ctypes.CDLL(str(own) if own.exists() else "libterrace.so.1")
    except OSError as error:
        raise ImportError(
            f"terrace cannot load its library ({error}); run 'pip install ./tools/python' in"
            " terrace's source folder, and import it from outside tools/python"
        ) from None
    for name, (result, *arguments) in FUNCTIONS.items():
        function = getattr(loaded, "terrace_" + name)
        function.restype, function.argtypes = result, arguments
    return loaded


library = _load()
