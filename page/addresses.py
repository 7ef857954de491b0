"""Where the page listens, how a browser finds that, and which names of it are its own."""

import fcntl
import socket
import struct
from collections.abc import Collection
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import NamedTuple

from ovos_skill_agent.agent.network import is_named_near

EVERYWHERE = "0.0.0.0"
_GET_ADDRESS = 0x8915  # SIOCGIFADDR
_ROUTES = Path("/proc/net/route")


class Spot(NamedTuple):
    host: str
    port: int

    @property
    def address(self) -> str:
        """What a browser is given, after `http://`."""
        host = own_address() if self.host in (EVERYWHERE, "::") else self.host
        return f"[{host}]:{self.port}" if ":" in host else f"{host}:{self.port}"

    def listen(self) -> socket.socket:
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        return socket.create_server(self, family=family, dualstack_ipv6=self.host == "::")


def any_free_port() -> int:
    with Spot("127.0.0.1", 0).listen() as probe:
        return int(probe.getsockname()[1])


def why_not(error: Exception) -> str:
    """From what `listen` raises: an OSError, or a TypeError for a name that cannot be one."""
    return str(getattr(error, "strerror", error)).partition(" (while")[0]


def own_address() -> str:
    """That of the interface with the default route, or else of any on a network."""
    rows: list[list[str]] = []
    with suppress(OSError):
        rows = [line.split() for line in _ROUTES.read_text().splitlines()[1:]]
    # By destination, of which the default is all zeros, and then by metric.
    for name, *_ in sorted(rows, key=lambda row: (int(row[1], 16) > 0, int(row[6]))):
        with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as handle:
            answer = fcntl.ioctl(handle, _GET_ADDRESS, struct.pack("256s", name.encode()))
            return socket.inet_ntoa(answer[20:24])
    return "127.0.0.1"


def is_own_name(name: str, given: Collection[str]) -> bool:
    """A stranger's site can point its own name at this device, but not a number or a home name."""
    name = name.lower().rstrip(".")
    with suppress(ValueError):
        return bool(ip_address(name))
    machine = socket.gethostname().lower().partition(".")[0]
    is_machine = name.partition(".")[0] == machine and is_named_near(name)
    return is_machine or name in ("localhost", *map(str.lower, given))
