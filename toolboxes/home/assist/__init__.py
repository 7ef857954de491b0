"""Assist, Home Assistant's own grammar, as a second reader beside ours."""
