"""Play a soak's turns to a real ovos-core, a thread for each session, and record what comes."""

import contextlib
import itertools
import json
import queue
import random
import sys
import threading
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from harness.client import PATIENCE
from support import real
from support.homes import COTTAGE
from support.household import status
from support.neighbour import BYSTANDER
from support.ovos import QUICK_ENGINE, SKILL_ID, TURN_DONE, running_ovos
from support.scripted import ScriptedBrain
from support.soak import audit
from support.soak.plan import TAG, Turn, reply

UTTERANCES_AT_ONCE = 2
"""Core matches an utterance on one of a few threads, and needs the others to hear from skills."""
_PLAN_SECONDS = 4
"""By then, the last plan has run."""
_MARK = "soak"
_ROUTED = ("ovos.utterance.handled", "stop:skill")
"""On the testing channel, nothing else follows a "stop" that goes to one skill."""
_GARDEN = str(Path(real.__file__).with_name("mcp_garden.py"))
_OPTIONAL = [f"ovos-{name}-tools" for name in ("clock", "memory", "device", "filesystem")]


class Soak(contextlib.ExitStack):
    """The brain takes up to `think` seconds for a reply. At most `rate` turns begin a second.

    `house` is a running Home Assistant.
    """

    def __init__(self, home, *, seed, sessions, think, turns_per_change, rate=1000, house=None):
        super().__init__()
        self._house = house
        self.turns = {}
        self.strays = []
        self.changes = Counter()
        self.under_way = []
        """How many turns were open as each one began."""
        self.reply_seconds = []
        """How long each yes or no took to get through core."""
        self._home, self._seed, self._think, self._rate = home, seed, think, rate
        self._turns_per_change = turns_per_change
        self._numbers = [itertools.count() for _ in range(sessions)]
        self._dice = random.Random(seed)
        self._acts = home / "acts"
        self._open = set()
        self._routed = {}
        self._lock = threading.Lock()
        self._gate = threading.Semaphore(UTTERANCES_AT_ONCE)
        self._questions = threading.Semaphore(UTTERANCES_AT_ONCE)
        """Questions queue here first, so that a yes or a stop never waits behind fifty of them."""
        self._next_start = 0.0

    def __enter__(self):
        self._acts.mkdir(parents=True)
        if self._house:
            self._house.do("furnish", COTTAGE)
        with contextlib.ExitStack() as stack:
            respond = partial(reply, self.turns, self._acts, self._think)
            self.brains = [stack.enter_context(ScriptedBrain(respond=respond)) for _ in range(2)]
            access = {"ovos-skill-agent": {"allow_system_access": True}}
            ovos = running_ovos(
                self._home,
                self._settings(),
                extra_skills=BYSTANDER,
                engine=QUICK_ENGINE,
                config=access,
            )
            self.ovos = stack.enter_context(ovos)
            self.ovos.client.listen(self._record)
            real.eventually((self._acts / "pids").exists, PATIENCE)
            self.push(stack.pop_all())
        return self

    def play(self, turns_each):
        """Returns when every session has had that many more turns, and all have ended."""
        with ThreadPoolExecutor(len(self._numbers)) as pool:
            list(pool.map(partial(self._live_in, turns_each), range(len(self._numbers))))
        real.eventually(lambda: status(self.ovos)["turns"] == 0, PATIENCE)
        time.sleep(_PLAN_SECONDS)
        for brain in self.brains:
            for record in (brain.requests, brain.headers, brain.paths):
                record.clear()
        self.ovos.client.frames.clear()

    def runs(self):
        marks = [path.name for path in self._acts.iterdir()]
        with contextlib.suppress(FileNotFoundError):
            marks += (self._acts / "watered").read_text().split()
        if self._house:
            marks += self._house.do("report")["changed"].get("todo.shopping", {}).get("items", [])
        return Counter(found[0] for mark in marks if (found := TAG.match(mark)))

    def violations(self):
        runs = self.runs()
        found = [audit.violations(turn, runs[tag]) for tag, turn in self.turns.items()]
        return list(itertools.chain(self.strays, *found))

    def _live_in(self, turns, room):
        for left in reversed(range(turns)):
            number = next(self._numbers[room])
            turn = Turn.draw(self._seed, room, number, self._think, bool(self._house))
            if not left and turn.interruption == "question":
                turn.interruption = None
            self._begin(turn)
            self._follow(turn)

    def _begin(self, turn):
        with self._lock:
            self.turns[turn.tag] = turn
            if len(self.turns) % self._turns_per_change == 0:
                self._change_settings()
            self._next_start = start = max(time.monotonic(), self._next_start + 1 / self._rate)
        time.sleep(max(0, start - time.monotonic()))
        with self._questions:
            self._say(turn.session, turn.question, mark=turn.tag)
        if not audit.outcome(turn):
            self._open.add(turn.tag)
        self.under_way.append(len(self._open))

    def _follow(self, turn):
        interruption = turn.interruption
        due = time.monotonic() + (turn.interrupt_after if interruption else PATIENCE)
        while True:
            try:
                news = turn.news.get(timeout=max(0, due - time.monotonic()))
            except queue.Empty:
                if not interruption:
                    return  # the audit will find that it never ended
                turn.interrupted = True
                if interruption == "question":
                    return
                if interruption == "word":
                    self._say(turn.session, "stop")
                else:
                    client = self.ovos.client
                    client.emit("mycroft.stop", context=client.context(turn.session))
                interruption, due = None, time.monotonic() + PATIENCE
                continue
            if news == "done":
                self._open.discard(turn.tag)
                return
            if news == "confirm" and not turn.interrupted:
                turn.said_yes = "yes" in turn.replies
                asked = time.monotonic()
                self._say(turn.session, *turn.replies)
                self.reply_seconds.append(time.monotonic() - asked)

    def _say(self, session, *utterances, mark=None):
        """Sends them in one breath, and returns once core has dealt with all."""
        client, marks = self.ovos.client, [mark or uuid.uuid4().hex for _ in utterances]
        with self._gate:
            for words, mark in zip(utterances, marks, strict=True):
                self._routed[mark] = threading.Event()
                context = client.context(session, lang="en-US") | {_MARK: mark}
                data = {"utterances": [words], "lang": "en-US"}
                client.emit("recognizer_loop:utterance", data, context)
            for mark in marks:
                assert self._routed[mark].wait(PATIENCE), f"core never finished with {utterances}"
                del self._routed[mark]

    def _record(self, frame):
        mark = frame.context.get(_MARK)
        if frame.msg_type in _ROUTED and (routed := self._routed.get(mark)):
            routed.set()
        if not (turn := self.turns.get(mark)):
            if frame.msg_type == TURN_DONE or (mark and frame.is_speech):
                self.strays.append(
                    f"a reply or a stop was answered: {frame.data} in {frame.session_id}"
                )
            return
        if frame.msg_type == TURN_DONE:
            kind, said = "done", frame.data["outcome"]
            self._open.discard(mark)
        elif frame.is_speech:
            kind, said = frame.data["meta"].get("dialog") or "sentence", frame.data["utterance"]
        else:
            return
        turn.events.append((frame.session_id, kind, said))
        turn.news.put(kind)

    def _settings(self):
        first, second = self._dice.sample(self.brains, 2)
        always = ["ovos-math-tools", "ovos-shell-tools", "ovos-mcp-tools", "ovos-later-tools"]
        home = {}
        if self._house:
            always.append("ovos-home-tools")
            home = {"home_url": self._house.url, "home_token": self._house.token}
        garden = {"command": sys.executable, "args": [_GARDEN], "env": {"GARDEN": str(self._acts)}}
        return home | {
            "api_url": first.url,
            "backup_brains": self._dice.choice([[], [second.url]]),
            "system_prompt": f"This is edition {self.changes.total()}.",
            "toolboxes": always + self._dice.sample(_OPTIONAL, 2),
            "timeout": max(self._think + 2, 6),
            "max_iterations": 10 + self.changes.total() % 7,  # which the bus may change too
            "allow_shell": True,
            "allowed_commands": ["mktemp"],
            "mcp_servers": {"garden": garden},
            "trusted_sessions": [f"room-{room}" for room in range(len(self._numbers))],
        }

    def _change_settings(self):
        ways = ("by renaming", "in place", "over the bus", "with a typo")
        way = ways[self.changes.total() % len(ways)]
        self.changes[way] += 1
        settings = self._settings()
        if way == "by renaming":
            self.ovos.write_settings(settings)
        elif way == "over the bus":
            self.ovos.client.emit("mycroft.skills.settings.changed", {SKILL_ID: settings})
        else:
            typo = "," if way == "with a typo" else ""
            self.ovos.settings_file.write_text(json.dumps(settings) + typo)
