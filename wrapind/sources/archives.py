"""The members of zip and tar archives. Nothing is ever unpacked to a path that an archive names."""

from __future__ import annotations

import os
import posixpath
import tarfile
import tempfile
import unicodedata
import zipfile
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import IO, Literal, NamedTuple, TypeAlias, cast

from wrapind.errors import PageError
from wrapind.sources.folders import is_hidden, may_be_misnamed, pages_owning
from wrapind.sources.kinds import ATTACHMENTS, kind_of
from wrapind.sources.streams import CUT_SHORT

MAX_INNER_ZIP_BYTES = 2**30
_RECENT_FOLDERS = 32
_NAME_IS_UTF8 = 0x800
_CODE_PAGES = ("cp850", "cp852", "cp866", "cp932", "gb18030", "cp949", "big5hkscs")
"""Those in which Windows writes the names in a zip."""

Likelihood: TypeAlias = Literal["yes", "if it starts as a page", "no"]


class Member(NamedTuple):
    path: str
    likelihood: Likelihood
    """Whether it would be read if the archive were a folder."""
    open: Callable[[], IO[bytes]]
    former_path: str = ""
    """As it reads in the code page of the zip format, by which stored labels may name it."""


def zip_members(stream: IO[bytes], all_texts: bool) -> Iterator[Member]:
    with ExitStack() as resources:
        if (
            isinstance(stream, (zipfile.ZipExtFile, tarfile.ExFileObject)) or not stream.seekable()
        ):  # the index is at the end
            stream = _copied(stream, resources.enter_context(tempfile.TemporaryFile()))
        archive = resources.enter_context(zipfile.ZipFile(stream))
        members = [info for info in archive.infolist() if not info.filename.endswith(("/", "\\"))]
        paths = _paths_of(members)
        pages = {path for path in paths if kind_of(path) == "html"}
        folders = set(map(posixpath.dirname, pages))
        for info, path in zip(members, paths):
            beside_html = not all_texts and posixpath.dirname(path) in folders
            likelihood = _likelihood(path, pages.__contains__, beside_html, bool(pages))
            yield Member(path, likelihood, partial(_open_zipped, archive, info), info.filename)


def _paths_of(members: list[zipfile.ZipInfo]) -> list[str]:
    """macOS writes UTF-8 without saying so, and Windows its own code page, at times with backslashes."""
    unmarked = {
        info.filename: info.orig_filename.encode("cp437")
        for info in members
        if not (info.filename.isascii() or info.flag_bits & _NAME_IS_UTF8)
        and info.filename == info.orig_filename.replace(os.sep, "/")  # or zipfile has found a better one
    }
    encoding = "utf-8"
    try:
        b" ".join(unmarked.values()).decode()
    except UnicodeError:
        from chardet import detect

        guess = detect(b" ".join(unmarked.values()), include_encodings=_CODE_PAGES, no_match_encoding="cp850")
        encoding = guess["encoding"] or "cp850"
    decoded = {name: written.decode(encoding, "replace") for name, written in unmarked.items()}
    paths = (unicodedata.normalize("NFC", decoded.get(info.filename, info.filename)) for info in members)
    return [path.replace("\\", "/") for path in paths]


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
            likelihood = _likelihood(
                path, lambda _: True, not all_texts and folder in html_folders, bool(html_folders)
            )
            if info.isfile():
                yield Member(path, likelihood, partial(_open_tarred, archive, info))
        # tarfile takes a damaged header for the end, where a real end has a second block of zeros.
        if archive.fileobj is None or archive.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise PageError(CUT_SHORT)
    while stream.read(2**16):  # a compressed stream's checksum comes last
        pass


def _open_tarred(archive: tarfile.TarFile, info: tarfile.TarInfo) -> IO[bytes]:
    return cast("IO[bytes]", archive.extractfile(info))


def _likelihood(path: str, exists: Callable[[str], bool], beside_html: bool, among_html: bool) -> Likelihood:
    kind, parts = kind_of(path), path.split("/")
    if any(is_hidden(part) for part in parts if part not in (".", "..")):
        return "no"
    folders = ("/".join(parts[:end]) for end in range(1, len(parts)))
    if any(exists(page) for folder in folders for page in pages_owning(folder)):
        return "no"
    if kind == "other" or (kind == "text" and beside_html) or (kind in ATTACHMENTS and among_html):
        return "if it starts as a page" if may_be_misnamed(path) else "no"
    return "yes"
