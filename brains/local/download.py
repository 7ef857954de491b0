"""Fetch a file from the hub so that an interruption loses nothing.

The hub's own client starts a file anew in each process, so the transfer is done here.
"""

import hashlib
import logging
import re
import time
from collections.abc import Callable
from pathlib import Path

import httpx2
import huggingface_hub as hub
from huggingface_hub.utils import build_hf_headers

log = logging.getLogger(__name__)

Report = Callable[[str, int, int], None]
"""Takes a label, the work done and the work in all."""

_TRIES = 4
_SILENCE_SECONDS = 120


class NotServed(Exception):
    """The hub answered, and will not give this file."""


def download(repository: str, filename: str, target: Path, report: Report) -> None:
    url = hub.hf_hub_url(repository, filename)
    try:
        about = hub.get_hf_file_metadata(url)
    except hub.errors.HfHubHTTPError as error:
        if error.response.status_code in (401, 403, 404):
            status = error.response.status_code
            raise NotServed(
                f"the hub does not serve {repository}:{filename} (HTTP {status})"
            ) from None
        raise
    version = re.sub(r"\W", "", about.etag or "")
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"{target.name}.{version[:16]}.part")
    for outdated in set(target.parent.glob(f"{target.name}.*.part")) - {partial}:
        outdated.unlink()
    partial.touch()
    size = about.size or 0
    for tries_left in reversed(range(_TRIES)):
        try:
            if not size or partial.stat().st_size < size:
                _append(url, partial, lambda done: report(filename, done, size))
            break
        except httpx2.TransportError as error:
            if not tries_left:
                raise
            log.warning("The download of %s broke off and goes on: %s", filename, error)
            time.sleep(1)
    with partial.open("rb") as file:
        # For a large file the hub's tag is its SHA-256.
        sound = len(version) != 64 or hashlib.file_digest(file, "sha256").hexdigest() == version
    if not sound or size not in (0, partial.stat().st_size):
        partial.unlink()
        raise OSError(f"{filename} arrived damaged and was discarded")
    partial.replace(target)


def _append(url: str, partial: Path, progress: Callable[[int], None]) -> None:
    have = partial.stat().st_size
    headers = build_hf_headers() | {"Accept-Encoding": "identity"}
    if have:
        headers["Range"] = f"bytes={have}-"
    with hub.get_session().stream(
        "GET", url, headers=headers, follow_redirects=True, timeout=_SILENCE_SECONDS
    ) as response:
        response.raise_for_status()
        with partial.open("ab" if response.status_code == 206 else "wb") as file:
            for chunk in response.iter_bytes():
                file.write(chunk)
                progress(file.tell())
