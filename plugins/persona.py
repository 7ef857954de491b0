"""The bundled persona. ovos-persona imports this at every start, so it holds only data."""

_ENGINE = "ovos-skill-agent-chat"

PERSONA = {
    # With a name like "Agent", ovos-persona would take "ask the agent …" from the skill.
    "name": "Sidekick",
    # What ovos-persona reads: `handlers`, or on the testing channel `solvers`.
    "handlers": [_ENGINE],
    "solvers": ["ovos-skill-agent-solver"],
    # What OPM documents. The engine takes its prompt and toolboxes from the skill's settings.
    "chat_engine": _ENGINE,
    "system_prompt": "",
    "toolboxes": ["ovos-math-tools", "ovos-clock-tools"],
}
