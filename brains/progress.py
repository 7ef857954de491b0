"""How far a model is on its way to answering."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Progress:
    step: Literal["downloading", "loading", "reading"]
    """The file comes from the hub; it is put into memory; the model reads its instructions."""
    done: int = 0
    total: int = 0
    """Bytes of a download, or tokens to read. 0 if it is not known."""

    @property
    def fraction(self) -> float | None:
        return min(self.done / self.total, 1.0) if self.total else None
