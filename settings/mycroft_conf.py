"""What the owner wrote in mycroft.conf. OVOS's own view of it can be patched over the bus."""

from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import Any

from ovos_skill_agent.settings.values import as_bool, or_none


def system_access_allowed() -> bool:
    return bool(or_none(as_bool, conf_block("ovos-skill-agent").get("allow_system_access")))


def conf_block(name: str) -> dict[str, Any]:
    from ovos_config import Configuration

    versions = []
    for layer in (Configuration.distribution, Configuration.system, *Configuration.xdg_configs):
        with suppress(OSError):
            state = Path(layer.path).stat()
            versions.append((layer.path, state.st_ctime_ns, state.st_size))
    block = _merged(tuple(versions)).get(name)
    return deepcopy(dict(block)) if isinstance(block, Mapping) else {}


@lru_cache(maxsize=1)
def _merged(versions: tuple[tuple[str, int, int], ...]) -> Mapping[str, Any]:
    from ovos_config import Configuration

    # From the disk, since a patch is merged into the very blocks that OVOS holds of each file.
    return dict(Configuration.filter_and_merge([path for path, *_ in versions]))
