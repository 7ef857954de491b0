"""Fetch a file from the hub so that an interruption loses nothing.

The hub's own client starts a file anew in each process, so the transfer is done here.
"""

import glob
import hashlib
import logging
import re
import time
from collections.abc import Generator, Iterator
from pathlib import Path

import httpx2
import huggingface_hub as hub
from huggingface_hub.utils import build_hf_headers

from ovos_skill_agent.brains.local.machine import require_disk
from ovos_skill_agent.understanding.embedder import Report

log = logging.getLogger(__name__)


_TRIES = 4
_SILENCE_SECONDS = 120


class NotServed(Exception):
    """The hub answered, and will not give this file."""


class HubFile:
    def __init__(self, repository: str, filename: str) -> None:
        self.name = filename
        self._url = hub.hf_hub_url(repository, filename)
        try:
            about = hub.get_hf_file_metadata(self._url)
        except hub.errors.HfHubHTTPError as error:
            if (status := error.response.status_code) in (401, 403, 404):
                raise NotServed(
                    f"the hub does not serve {repository}:{filename} (HTTP {status})"
                ) from None
            raise
        self.size = about.size or 0
        self.version = re.sub(r"\W", "", about.etag or "")
        self.sha256 = self.version if len(self.version) == 64 else ""
        """The hub's tag is the checksum only for a large file."""

    def chunks(self, start: int) -> Generator[bytes, None, None]:
        """From `start` to the end, over a new connection where one breaks off."""
        for tries_left in reversed(range(_TRIES)):
            try:
                if not self.size or start < self.size:
                    for chunk in self._request(start):
                        start += len(chunk)
                        yield chunk
                return
            except httpx2.TransportError as error:
                if not tries_left:
                    raise
                log.warning("The download of %s broke off and goes on: %s", self.name, error)
                time.sleep(1)

    def _request(self, start: int) -> Iterator[bytes]:
        headers = build_hf_headers() | {"Accept-Encoding": "identity"}
        if start:
            headers["Range"] = f"bytes={start}-"
        with hub.get_session().stream(
            "GET", self._url, headers=headers, follow_redirects=True, timeout=_SILENCE_SECONDS
        ) as response:
            response.raise_for_status()
            unwanted = 0 if response.status_code == 206 else start  # a mirror may ignore Range
            for chunk in response.iter_bytes():
                yield chunk[unwanted:]
                unwanted = max(0, unwanted - len(chunk))


def download(repository: str, filename: str, target: Path, report: Report) -> None:
    source = HubFile(repository, filename)
    partial = partial_file(target, source.version, source.size)
    with partial.open("ab") as file:
        for chunk in source.chunks(file.tell()):
            file.write(chunk)
            report(filename, file.tell(), source.size)
    with partial.open("rb") as file:
        sound = source.sha256 in ("", hashlib.file_digest(file, "sha256").hexdigest())
    if not sound or source.size not in (0, partial.stat().st_size):
        partial.unlink()
        raise OSError(f"{filename} arrived damaged and was discarded")
    partial.replace(target)


def partial_file(target: Path, version: str, size: int) -> Path:
    """Where this version of `target` grows, once the disk is known to hold the rest of it."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"{target.name}.{version[:16]}.part")
    for outdated in set(target.parent.glob(f"{glob.escape(target.name)}.*.part")) - {partial}:
        outdated.unlink()
    partial.touch()
    require_disk(target.parent, size - partial.stat().st_size)
    return partial
