"""Read published weights from front to back, as the hub sends them."""

import hashlib
import json
import math
from contextlib import closing
from dataclasses import dataclass, replace

from ovos_skill_agent.brains.local.download import HubFile

_MAX_HEADER = 10_000_000


class ByteReader:
    def __init__(self, source: HubFile, start: int) -> None:
        self._source, self._chunks = source, source.chunks(start)
        self._buffer = bytearray()
        self._digest = hashlib.sha256() if source.sha256 and not start else None

    def read(self, size: int) -> bytearray:
        while len(self._buffer) < size:
            if (chunk := next(self._chunks, None)) is None:
                raise OSError(f"{self._source.name} ends too soon")
            self._buffer += chunk
            if self._digest:
                self._digest.update(chunk)
        data, self._buffer = self._buffer[:size], self._buffer[size:]
        return data

    def is_damaged(self) -> bool:
        """At the end of the file. Only one that was read from its first byte can be judged."""
        return self._digest is not None and self._digest.hexdigest() != self._source.sha256

    def close(self) -> None:
        self._chunks.close()


@dataclass(frozen=True)
class Tensor:
    source: HubFile
    name: str
    shape: tuple[int, ...]
    start: int
    """Where its bfloat16 values begin in the file."""

    @property
    def size(self) -> int:
        return 2 * math.prod(self.shape)

    def split(self, step: int) -> list["Tensor"]:
        """A matrix as several, of up to `step` rows."""
        rows, columns = self.shape
        return [
            replace(
                self, shape=(min(step, rows - at), columns), start=self.start + 2 * at * columns
            )
            for at in range(0, rows, step)
        ]


def list_tensors(source: HubFile) -> list[Tensor]:
    """In the order in which they follow each other in a safetensors file."""
    with closing(ByteReader(source, 0)) as reader:
        length = int.from_bytes(reader.read(8), "little")
        if length > _MAX_HEADER:
            raise ValueError(f"{source.name} is not a safetensors file")
        entries = json.loads(reader.read(length))
    entries.pop("__metadata__", None)
    tensors, at = [], 8 + length
    for name, entry in sorted(entries.items(), key=lambda item: item[1]["data_offsets"]):
        if entry["dtype"] != "BF16":
            raise ValueError(f"{name} is {entry['dtype']}, and only BF16 can be converted")
        tensors.append(Tensor(source, name, tuple(entry["shape"]), at))
        at += tensors[-1].size
    return tensors
