"""The agent itself: messages, events, tools, history and the run. No OVOS here."""
