"""The one table of built-in toolboxes. setup.py runs this file, so it imports nothing of ours."""

from typing import NamedTuple


class BuiltIn(NamedTuple):
    location: str
    """The module under toolboxes/, and the Toolbox in it."""
    opm_class: str
    """The name that plugins/toolboxes.py gives it for its entry point."""
    on_by_default: bool = False
    flat_keys: dict[str, str] = {}
    """Keys of its block, each with the setting that stands for it."""


DEVICE = "ovos-device-tools"
FILES = "ovos-filesystem-tools"
HOME = "ovos-home-tools"
LATER = "ovos-later-tools"
MCP = "ovos-mcp-tools"
MEMORY = "ovos-memory-tools"
SHELL = "ovos-shell-tools"
SKILL_MD = "ovos-skill-md-toolbox"
WEB = "ovos-web-search-tools"

TOOLBOXES = {
    "ovos-math-tools": BuiltIn("math:MathTools", "MathToolBox", on_by_default=True),
    "ovos-clock-tools": BuiltIn("clock:ClockTools", "ClockToolBox", on_by_default=True),
    SKILL_MD: BuiltIn(
        "skill_md:SkillMDTools",
        "SkillMDToolBox",
        on_by_default=True,
        flat_keys={"extra_skill_md_paths": "skill_md_paths"},
    ),
    MEMORY: BuiltIn("memory:MemoryTools", "MemoryToolBox", on_by_default=True),
    DEVICE: BuiltIn("device:DeviceTools", "DeviceToolBox", on_by_default=True),
    LATER: BuiltIn("later:LaterTools", "LaterToolBox", on_by_default=True),
    MCP: BuiltIn(
        "mcp:MCPTools",
        "MCPToolBox",
        on_by_default=True,
        flat_keys={"mcp_servers": "mcp_servers", "mcp_for_remote": "mcp_for_remote"},
    ),
    HOME: BuiltIn(
        "home:HomeTools",
        "HomeToolBox",
        flat_keys={"home_url": "home_url", "home_token": "home_token", "rooms": "rooms"},
    ),
    FILES: BuiltIn(
        "files:FileTools",
        "FileSystemToolBox",
        flat_keys={"root_path": "files_root", "allow_write": "allow_write"},
    ),
    SHELL: BuiltIn(
        "shell:ShellTools",
        "ShellToolBox",
        flat_keys={"allow_shell": "allow_shell", "allowed_commands": "allowed_commands"},
    ),
    WEB: BuiltIn("web:WebTools", "WebSearchToolBox", flat_keys={"searxng_url": "searxng_url"}),
}
DEFAULT_TOOLBOXES = tuple(name for name, row in TOOLBOXES.items() if row.on_by_default)
