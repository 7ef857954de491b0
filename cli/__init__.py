"""The ovos-agent command."""
