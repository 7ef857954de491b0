"""What the scripts show on standard error, and how they end."""

import signal
import sys
from collections.abc import Callable
from typing import NoReturn

BAR_WIDTH = 24


class Problem(Exception):
    """Ends a script with its text and no traceback."""


def tell(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class Bar:
    """A progress bar: redrawn in place on a terminal, a line for each quarter anywhere else."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._quarter = -1

    def show(self, share: float, detail: str = "") -> None:
        filled = int(share * BAR_WIDTH)
        line = f"{self._title} [{'#' * filled:-<{BAR_WIDTH}}] {share:4.0%} {detail}".rstrip()
        if sys.stderr.isatty():
            print(f"\r{line:.79}\x1b[K", end="\n" * (share >= 1), file=sys.stderr, flush=True)
        elif int(share * 4) > self._quarter:
            self._quarter = int(share * 4)
            tell(line)


def run_script(main: Callable[[list[str]], int]) -> NoReturn:
    def leave(number: int, _frame: object) -> None:
        sys.exit(128 + number)

    # As exceptions, these unwind the `with` blocks that end the children in good order.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, leave)
    try:
        sys.exit(main(sys.argv[1:]))
    except Problem as problem:
        tell(f"\n{problem}")
        sys.exit(1)
