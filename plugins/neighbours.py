"""Other skills that do a part of what this one does."""

import re

_OF_A_HOME = re.compile(r"home[-_]?assistant", re.IGNORECASE)


def is_home_skill(skill_id: str) -> bool:
    """As `skill-homeassistant.oscillatelabsllc` is, and the forks that it came from."""
    return bool(_OF_A_HOME.search(skill_id))
