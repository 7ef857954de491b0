"""A small job for a small model, with a short prompt of its own."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Job:
    """The local model reads it once and keeps that on disk, so nothing in it may vary with the
    question, the asker or the state of a device."""

    name: str
    instructions: str
    lessons: tuple[tuple[str, str], ...] = ()
    """What a user writes, and the right reply. They are shown as earlier turns."""
