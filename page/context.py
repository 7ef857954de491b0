"""What every view needs of the request that it serves."""

from dataclasses import dataclass
from typing import cast

from flask import current_app, request
from werkzeug.local import LocalProxy

from ovos_skill_agent.page.desk import Desk

desk = cast(Desk, LocalProxy(lambda: current_app.extensions["desk"]))
PAGE_SIZE = 50
_LAST_PAGE = 100_000


@dataclass(frozen=True)
class Paging:
    number: int
    total: int = 0

    @classmethod
    def asked(cls) -> "Paging":
        return cls(min(max(request.args.get("page", 1, type=int), 1), _LAST_PAGE))

    def among(self, total: int) -> "Paging":
        """The last page, if this one lies past it."""
        return Paging(min(self.number, Paging(1, total).pages), total)

    @property
    def skip(self) -> int:
        return (self.number - 1) * PAGE_SIZE

    @property
    def pages(self) -> int:
        return max(-(-self.total // PAGE_SIZE), 1)
