"""Remote stores such as s3://, through fsspec."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import Any

import fsspec

from wrapind.errors import PageError
from wrapind.sources.entries import MEMBER, Archive, Entry, Skipped
from wrapind.sources.files import read_members
from wrapind.sources.folders import file_entry, found_entry, is_hidden, is_html_page, pages_owning
from wrapind.sources.kinds import ARCHIVES, kind_of, without_password


def list_store(address: str, *, all_texts: bool = False) -> Iterator[Entry]:
    """The files at an address, which may be a folder or a glob."""
    archive, _, member = address.partition(MEMBER)
    if member and kind_of(archive) in ARCHIVES:
        yield from read_members(Archive(without_password(archive), archive), member)
        return
    try:
        store, path = fsspec.url_to_fs(address)
    except (ImportError, ValueError) as error:  # its message names the package to install
        raise PageError(str(error)) from None
    # A store's paths lack the protocol and, for some protocols, the user, host and port.
    root = address.rstrip("/").removesuffix(path.strip("/"))

    def addressed(found: str) -> tuple[str, str]:
        location = root + found.lstrip("/")
        return without_password(location), location

    if fsspec.core.has_magic(path):
        matches = sorted(name for name, facts in store.glob(path, detail=True).items() if _is_file(facts))
        yield from (file_entry(*addressed(match)) for match in matches)
        if not matches:
            yield Skipped(without_password(address), "no file matches it")
    elif store.isdir(path):
        for folder, folders, files in store.walk(path, on_error="raise"):
            names = set(files)
            folders[:] = sorted(f for f in folders if not is_hidden(f) and names.isdisjoint(pages_owning(f)))
            has_html = any(is_html_page(*addressed(posixpath.join(folder, name))) for name in files)
            for name in sorted(name for name in files if name and not is_hidden(name)):
                yield found_entry(
                    *addressed(posixpath.join(folder, name)), beside_html=has_html, all_texts=all_texts
                )
    else:
        yield file_entry(without_password(address), address)


def _is_file(facts: dict[str, Any]) -> bool:
    return bool(facts["type"] != "directory")
