"""Files that take their name only once they are whole."""

from __future__ import annotations

import errno
import fcntl
import io
import os
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Iterator, Union

Target = Union[str, "os.PathLike[str]", IO[bytes]]


def _version(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


def _is_named(file: IO[bytes], path: Path) -> bool:
    return path.exists() and os.path.samestat(os.fstat(file.fileno()), path.stat())


def _publish(file: IO[bytes], part: Path, path: Path, older: tuple[int, ...] | None) -> None:
    """Replaces only the file that was there at the start, and only by data that is on the disk."""
    if older:
        os.fsync(file.fileno())
    if not _is_named(file, part):
        raise FileNotFoundError(errno.ENOENT, "another program moved or removed it", str(part))
    if not older:
        with suppress(OSError):  # the name is taken, or the file system has no links
            os.link(part, path)  # unlike a rename, this never replaces
            part.unlink()
            return
    if _version(path) not in (older, None):
        reason = f"another program wrote it meanwhile, so the frames stay in {part.name}"
        raise FileExistsError(errno.EEXIST, reason, str(path))
    part.replace(path)


@contextmanager
def _create_whole(path: Path) -> Iterator[IO[bytes]]:
    part, older = path.with_name(path.name + ".part"), _version(path)
    mode = path.stat().st_mode & 0o777 if older else 0o666
    with open(part, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        # The lock tells the command that this is no leftover. Some file systems have none.
        with suppress(OSError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        try:
            if older:
                os.fchmod(file.fileno(), mode)
            yield file
        finally:
            if not file.tell() and _is_named(file, part):
                part.unlink()
        _publish(file, part, path, older)


@contextmanager
def create(target: Target) -> Iterator[IO[bytes]]:
    if not isinstance(target, (str, os.PathLike)):
        if isinstance(target, io.TextIOBase) or not hasattr(target, "write"):
            raise TypeError(f"save needs a path or a binary file, not {type(target).__name__}")
        yield target
    elif os.path.exists(target) and not os.path.isfile(target):  # a pipe or a device
        with open(target, "wb") as file:
            yield file
    else:
        with _create_whole(Path(target).resolve()) as file:
            yield file


def write(file: IO[bytes], data: bytes) -> None:
    written = file.write(data)
    while isinstance(file, io.RawIOBase) and (data := data[written:]):  # it may take only some
        written = file.write(data)
    file.flush()
