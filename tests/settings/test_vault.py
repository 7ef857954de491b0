import os

import pytest

from ovos_skill_agent.places import data_dir
from ovos_skill_agent.settings.vault import open_vault
from ovos_skill_agent.toolboxes.later.presence import announce


@pytest.mark.timeout(20)
def test_secrets_can_be_read_while_the_skill_watches_plans():
    data_dir().mkdir(parents=True)
    presence = announce(data_dir())
    try:
        with open_vault() as vault:
            assert vault.path.parent == data_dir() and not vault.trouble
    finally:
        os.close(presence)
