"""The library's statuses as exceptions."""

from __future__ import annotations

from . import _c


class Error(Exception):
    """The base of terrace's own exceptions. Wrong arguments raise TypeError or ValueError."""


class LimitError(Error):
    """A frame is larger than `max_side` and `max_pixels` allow."""


class RateError(Error):
    """`bpp` or `bitrate` is too low for any usable frame."""


class StreamError(Error):
    """The bytes are damaged, or are no stream."""


class TruncatedError(StreamError):
    """The bytes end inside a packet."""


class MissingReferenceError(StreamError):
    """An earlier frame is lost. Decoding resumes at the next key frame."""


class UnsupportedError(StreamError):
    """The stream needs a newer terrace."""


class DroppedFramesWarning(UserWarning):
    """`encode` or `save` dropped frames to stay under `bitrate`."""


_KINDS: dict[int, type[Exception]] = {
    _c.Status.ARGUMENT: ValueError,
    _c.Status.MEMORY: MemoryError,
    _c.Status.LIMIT: LimitError,
    _c.Status.RANGE: ValueError,
    _c.Status.RATE: RateError,
    _c.Status.NOT_A_STREAM: StreamError,
    _c.Status.TRUNCATED: TruncatedError,
    _c.Status.DAMAGED: StreamError,
    _c.Status.UNSUPPORTED: UnsupportedError,
    _c.Status.MISSING_REFERENCE: MissingReferenceError,
    _c.Status.READ: OSError,
}


def exception(status: int, message: str) -> Exception:
    return _KINDS.get(status, Error)(message)


def check(status: int, error: _c.Error | None = None) -> None:
    if status:
        message = error.message if error else _c.library.terrace_status_text(status)
        remedy = "; max_side and max_pixels raise the limits" if status == _c.Status.LIMIT else ""
        raise exception(status, message.decode(errors="replace") + remedy)
