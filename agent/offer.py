"""The tools that one question is offered."""

from collections.abc import Sequence

from ovos_skill_agent.agent.tools import Tool


class Offer:
    def __init__(self, tools: Sequence[Tool], query: str, lang: str) -> None:
        self.standing = list(tools)
        self.chosen: list[Tool] = []

    def names(self) -> list[str]:
        return [tool.name for tool in (*self.standing, *self.chosen)]

    def find(self, name: str) -> Tool | None:
        return next((tool for tool in self.standing if tool.name == name), None)
