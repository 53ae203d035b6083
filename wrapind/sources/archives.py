"""The members of zip and tar archives. Nothing is ever unpacked to a path that an archive names."""

from __future__ import annotations

import posixpath
import tarfile
import tempfile
import zipfile
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import IO, NamedTuple, cast

from wrapind.errors import PageError
from wrapind.sources.folders import is_hidden, pages_owning
from wrapind.sources.kinds import kind_of
from wrapind.sources.streams import CUT_SHORT

MAX_INNER_ZIP_BYTES = 2**30
_RECENT_FOLDERS = 32


class Member(NamedTuple):
    path: str
    is_likely: bool
    """Whether it would be read if the archive were a folder."""
    open: Callable[[], IO[bytes]]


def zip_members(stream: IO[bytes], all_texts: bool) -> Iterator[Member]:
    with ExitStack() as resources:
        if (
            isinstance(stream, (zipfile.ZipExtFile, tarfile.ExFileObject)) or not stream.seekable()
        ):  # the index is at the end
            stream = _copied(stream, resources.enter_context(tempfile.TemporaryFile()))
        archive = resources.enter_context(zipfile.ZipFile(stream))
        members = [info for info in archive.infolist() if not info.is_dir()]
        pages = {info.filename for info in members if kind_of(info.filename) == "html"}
        folders = set(map(posixpath.dirname, pages))
        for info in members:
            path = info.filename
            is_likely = _is_likely(
                path, pages.__contains__, not all_texts and posixpath.dirname(path) in folders
            )
            yield Member(path, is_likely, partial(_open_zipped, archive, info))


def _open_zipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.flag_bits & 1:
        raise PageError("it is encrypted; unpack the archive first")
    return archive.open(info)


def _copied(stream: IO[bytes], copy: IO[bytes]) -> IO[bytes]:
    while chunk := stream.read(2**20):
        copy.write(chunk)
        if copy.tell() > MAX_INNER_ZIP_BYTES:
            raise PageError(
                f"it is past the limit of {MAX_INNER_ZIP_BYTES >> 30} GB for a zip in a pipe or archive"
            )
    return copy


def tar_members(stream: IO[bytes], all_texts: bool) -> Iterator[Member]:
    html_folders: deque[str] = deque(maxlen=_RECENT_FOLDERS)
    with tarfile.open(fileobj=stream, mode="r|", bufsize=2**14) as archive:
        while info := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # or memory would grow with the archive
            path, folder = info.name.removeprefix("./"), posixpath.dirname(info.name)
            if kind_of(path) == "html" and folder not in html_folders:
                html_folders.appendleft(folder)
            # A tar has no index to ask whether a folder's page exists, so the folder's name decides.
            is_likely = _is_likely(path, lambda _: True, not all_texts and folder in html_folders)
            if info.isfile():
                yield Member(path, is_likely, partial(_open_tarred, archive, info))
        # tarfile takes a damaged header for the end, where a real end has a second block of zeros.
        if archive.fileobj is None or archive.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise PageError(CUT_SHORT)
    while stream.read(2**16):  # a compressed stream's checksum comes last
        pass


def _open_tarred(archive: tarfile.TarFile, info: tarfile.TarInfo) -> IO[bytes]:
    return cast("IO[bytes]", archive.extractfile(info))


def _is_likely(path: str, exists: Callable[[str], bool], beside_html: bool) -> bool:
    kind, parts = kind_of(path), path.split("/")
    if kind == "other" or (kind == "text" and beside_html):
        return False
    if any(is_hidden(part) for part in parts if part not in (".", "..")):
        return False
    folders = ("/".join(parts[:end]) for end in range(1, len(parts)))
    return not any(exists(page) for folder in folders for page in pages_owning(folder))
