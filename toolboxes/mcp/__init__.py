"""The tools of MCP servers. Only client.py and transport.py import the SDK, and only on use."""

from ovos_skill_agent.toolboxes.mcp.toolbox import MCPTools

__all__ = ["MCPTools"]
