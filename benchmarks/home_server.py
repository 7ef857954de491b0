"""An MCP server of a made-up home, for reach.py."""

from mcp import types
from mcp.server.mcpserver import MCPServer

home = MCPServer("home", log_level="ERROR")


@home.tool()
def switch_light(room: str, on: bool) -> str:
    """Turn a room's light on or off."""
    return f"The {room} light is {'on' if on else 'off'}."


@home.tool()
def set_heating(degrees: float) -> str:
    """Set the thermostat."""
    return f"The heating is set to {degrees:g} degrees."


@home.tool()
def add_to_shopping_list(item: str) -> str:
    """Put an item on the shopping list."""
    return f"Added {item}."


@home.tool(annotations=types.ToolAnnotations(read_only_hint=True))
def room_temperature(room: str) -> str:
    """How warm a room is now."""
    return f"It is 18.5 degrees in the {room}."


if __name__ == "__main__":
    home.run()
