"""Model weights: files beside the wrapper, named with their hash."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path

from wrapind.errors import WrapindError


def weights_name(content: bytes, suffix: str) -> str:
    """The file name for these weights; `suffix` is such as ".npz"."""
    from hashlib import sha256

    return f"weights-{sha256(content).hexdigest()[:16]}{suffix}"


class StoredWeights(Mapping[str, bytes]):
    """A saved wrapper's weights by file name, read only when a model needs them."""

    def __init__(self, folder: Path, names: tuple[str, ...]) -> None:
        self.folder = folder
        self.names = names

    def __getitem__(self, name: str) -> bytes:
        if name not in self.names or Path(name).name != name:
            raise WrapindError(f"{name!r} is not a file name listed under `weights` in the wrapper")
        path = self.folder / name
        try:
            content = path.read_bytes()
        except OSError as error:
            raise WrapindError(
                f"cannot read {path}: {error.strerror}. Keep this file beside its wrapper."
            ) from None
        if weights_name(content, "".join(path.suffixes)) != name:
            raise WrapindError(f"{path} is damaged: it does not match its hash. Copy or induce it again.")
        return content

    def __contains__(self, name: object) -> bool:
        return name in self.names

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)
