"""Sources of tools, one toolbox a module. These are the ids that flat settings configure."""

FILES = "ovos-filesystem-tools"
MCP = "ovos-mcp-tools"
SHELL = "ovos-shell-tools"
SKILL_MD = "ovos-skill-md-toolbox"
WEB = "ovos-web-search-tools"
