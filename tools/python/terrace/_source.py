"""Buffers, paths and files as the library's sources of bytes."""

from __future__ import annotations

import ctypes
import io
import mmap
import os
import stat
import threading
import weakref
from typing import IO, Any, Callable, Union

import numpy as np
from numpy.typing import NDArray

from . import _c
from ._errors import StreamError

Bytes = Union[bytes, bytearray, memoryview, mmap.mmap, NDArray[np.uint8]]
Source = Union[Bytes, str, "os.PathLike[str]", IO[bytes]]

# A read function has pread's arguments, with a descriptor as its context. So a file is read without
# the GIL, and without a position that threads or forked processes would share.
_LIBC = ctypes.CDLL(None)
_PREAD = ctypes.cast(getattr(_LIBC, "pread64", None) or _LIBC.pread, ctypes.c_void_p)

_MATROSKA_MAGIC = b"\x1a\x45\xdf\xa3"


def _refuse_matroska(start: bytes) -> None:
    """The reader would find the packets in it, and take all that lies between them for losses."""
    if start == _MATROSKA_MAGIC:
        raise StreamError(
            "this is a Matroska file; take its stream out with "
            "`ffmpeg -i IN.mkv -map 0:v -map -0:u -c copy -f rawvideo OUT.trc`"
        )


def as_bytes(data: Any) -> NDArray[np.uint8]:
    """A buffer's bytes, in place unless they are strided. It cannot be resized while they live."""
    view = memoryview(data)
    if view.itemsize != 1:
        raise TypeError(f"coded data is a buffer of bytes, not of {view.itemsize}-byte items")
    return np.frombuffer(view if view.c_contiguous else view.tobytes(), np.uint8)


def _is_buffer(source: Any) -> bool:
    try:
        memoryview(source).release()
    except TypeError:
        return False
    return True


def _is_plain_file(file: Any) -> bool:
    """A GzipFile has a descriptor too, but of other bytes than it gives."""
    raw = getattr(file, "raw", file)
    return isinstance(raw, io.FileIO) and stat.S_ISREG(os.fstat(raw.fileno()).st_mode)


class ByteSource:
    """Owns all that a source's struct points to. With `index`, a caller's file must be seekable."""

    def __init__(self, source: Any, index: bool) -> None:
        self.struct = _c.Source()
        self.buffer: NDArray[np.uint8] | None = None
        self.path: str | None = None
        self._failures = threading.local()
        if isinstance(source, (str, os.PathLike)):
            self._open_path(source)
        elif _is_buffer(source):
            self.buffer = as_bytes(source)
            self.struct.data, self.struct.size = self.buffer.ctypes.data, self.buffer.size
            _refuse_matroska(self.buffer[:4].tobytes())
        elif isinstance(source, io.TextIOBase) or not hasattr(source, "read"):
            kind = type(source).__name__
            raise TypeError(f"a stream is bytes, a path or a binary file, not {kind}")
        elif index and _is_plain_file(source) and not source.tell():
            source.flush()
            self._read_descriptor(os.dup(source.fileno()))
        elif index and hasattr(source, "seekable") and source.seekable():
            self._read_anywhere(source)
        else:
            self._read_in_order(source)

    def _open_path(self, path: str | os.PathLike[str]) -> None:
        with open(path, "rb", buffering=0) as file:
            descriptor = os.dup(file.fileno())
            if _is_plain_file(file):
                self.path = os.path.abspath(path)
                self._read_descriptor(descriptor)
                return
        weakref.finalize(self, os.close, descriptor)
        self.struct.sequential = True
        self._read_with(lambda size, _: os.read(descriptor, size))

    def _read_descriptor(self, descriptor: int) -> None:
        weakref.finalize(self, os.close, descriptor).atexit = False
        self.struct.read, self.struct.context = _PREAD, descriptor
        self.struct.size = os.fstat(descriptor).st_size
        _refuse_matroska(os.pread(descriptor, 4, 0))

    def _read_in_order(self, file: IO[bytes]) -> None:
        # read1 returns what has arrived, so a live packet does not wait for the next.
        read = getattr(file, "read1", file.read)
        self.struct.sequential = True
        self._read_with(lambda size, _: read(size))

    def _read_anywhere(self, file: IO[bytes]) -> None:
        lock, start = threading.Lock(), file.tell()
        file.seek(0, os.SEEK_END)
        self.struct.size = file.tell() - start

        def read(size: int, offset: int) -> bytes:
            with lock:
                file.seek(start + offset)
                return file.read(size)

        self._read_with(read)

    def _read_with(self, read: Callable[[int, int], bytes]) -> None:
        failures = self._failures

        def callback(_: int | None, address: int, size: int, offset: int) -> int:
            try:
                data = read(size, offset)
                if data is None:
                    raise BlockingIOError("the file is non-blocking, and has no bytes yet")
                ctypes.memmove(address, bytes(data), min(len(data), size))
                return len(data)
            except BaseException as failure:  # which must not unwind through the library
                failures.latest = failure
                return -1

        self._callback = _c.ReadFunction(callback)
        self.struct.read = ctypes.cast(self._callback, ctypes.c_void_p)

    def raise_failure(self) -> None:
        """Raises what this thread's last read raised, if that was Python's."""
        if "latest" in vars(self._failures):
            raise vars(self._failures).pop("latest")
