"""What every part of a wrapper has in common."""

from msgspec import Struct


class Part(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Immutable and hashable; its file form leaves out defaults and refuses unknown keys."""
