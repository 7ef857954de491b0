"""The names that the user docs show are there. tests/test_docs.py runs their examples."""

import inspect
import re
from importlib.metadata import distribution
from pathlib import Path
from pkgutil import resolve_name

import pytest

from ovos_skill_agent import Settings, build_agent
from ovos_skill_agent.assemble import BUILT_IN_TOOLBOXES
from ovos_skill_agent.cli.main import main
from ovos_skill_agent.loops import LOOPS
from support.household import Room, echo, status
from support.ovos import running_ovos
from support.real import eventually
from support.scripted import ScriptedBrain

PACKAGE = "ovos_skill_agent"
ROOT = Path(__file__).parents[2]
PAGES = {
    path.stem: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
MANUAL = "\n".join(PAGES.values())


def quoted(text):
    return re.findall(r"`([\w.]+)`", text)


def public_names():
    """From the table's two rows: a clause gives dotted names, or names "in" a module."""
    root, modules = re.findall(r"^\| From .*? \| (.*) \|$", PAGES["extending"], re.M)
    yield from quoted(root)
    for clause in modules.split(";"):
        names, _, home = clause.rpartition(" in ")
        yield from quoted(home)
        yield from (f"{quoted(home)[0]}.{name}" for name in quoted(names))


@pytest.mark.alpha
def test_what_is_called_public_or_given_by_its_path_is_there():
    paths = {*public_names(), *re.findall(rf"\b{PACKAGE}\.([\w.]*\w)", MANUAL)}
    for module, names in re.findall(rf"^from {PACKAGE}\.?(\S*) import (.+)", MANUAL, re.M):
        paths |= {f"{module}.{name}".strip(".") for name in names.split(", ")}
    assert {"build_agent", "agent.tools.Example", "loops.moves.work"} <= paths
    for path in paths:
        resolve_name(f"{PACKAGE}.{path}")


@pytest.mark.alpha
def test_the_ids_are_entry_points_that_load():
    declared = distribution("ovos-skill-agent").entry_points
    ours = r"(?:ovos-[a-z-]+-(?:loop|tools|toolbox)|(?:ovos|hivemind)-(?:skill-)?agents?-[a-z-]+)"
    named = re.findall(rf'[`"]({ours})[`"]', MANUAL)
    shown = {re.sub("-(high|medium|low)$", "", name) for name in named} - {"ovos-wikipedia-tools"}
    assert {*LOOPS, *BUILT_IN_TOOLBOXES} <= shown <= declared.names
    for entry in declared:
        if not entry.group.startswith("hivemind"):  # only the ecosystem has its base class
            entry.load()


@pytest.mark.alpha
def test_an_engine_has_the_members_of_the_page():
    section = PAGES["personas"].partition("| Member |")[2].partition("\n\n")[0]
    members = re.findall(r"`(\w+)", " ".join(re.findall(r"^\| (.*?) \|", section, re.M)))
    engine = resolve_name(f"{PACKAGE}.plugins.factory.ReActLoopEngine")({})
    assert len(members) >= 10 and [name for name in members if not hasattr(engine, name)] == []


@pytest.mark.parametrize("loop_id", LOOPS)
def test_a_loop_takes_the_keys_of_its_row(loop_id):
    (row,) = re.findall(rf"^\| `{loop_id}`.*", PAGES["personas"], re.M)
    own = [key for key in quoted(row) if key not in Settings.model_fields]
    assert own == list(inspect.signature(LOOPS[loop_id]).parameters)[1:]


def test_tools_take_the_arguments_that_are_shown():
    agent = build_agent(Settings(brain="none", toolboxes=list(BUILT_IN_TOOLBOXES)))
    schemas = {each.name: each.parameters for each in agent.tools()}
    agent.close()
    pages = "\n".join(PAGES[name] for name in ("toolboxes", "memory", "home", "plans"))
    shown = re.findall(r"^(?:\| )?`([a-z_]+)\(([a-z_?, ]*)\)`", pages, re.M)
    assert len(shown) >= 23
    for name, arguments in shown:
        assert set(re.findall(r"\w+", arguments)) <= schemas[name]["properties"].keys(), name
        assert set(schemas[name].get("required", ())) <= set(arguments.split(", ")), name


def test_commands_take_the_flags_that_are_shown():
    table = PAGES["cli"].partition("| Command |")[2].partition("\n\n")[0]
    shown = re.findall(r"^\| `(.*?)`", table, re.M) + re.findall(
        r"\bovos-agent ([a-z][^`#\n]*)", MANUAL
    )
    assert len(shown) >= 20
    for line in shown:
        name, *rest = line.split()
        commands = [main.commands[name]]
        if rest and (group := getattr(commands[0], "commands", None)):
            commands = [group[one] for one in rest[0].split("\\|")]
        for command in commands:
            flags = {flag for one in command.params for flag in one.opts}
            assert set(re.findall(r"--[a-z-]+", line)) <= flags, line


@pytest.mark.slow
def test_the_bus_messages_keep_their_topics_and_data(tmp_path):
    with (
        ScriptedBrain(respond=echo) as brain,
        running_ovos(tmp_path, {"api_url": brain.url}) as ovos,
    ):
        eventually(lambda: status(ovos)["state"] == "ready")
        state = ovos.client.request("ovos-skill-agent.community.status").data
        assert {"state", "turns", "sessions"} <= state.keys()

        room = Room(ovos).say("have the agent describe a fig")
        done = room.wait_for("ovos-skill-agent.community.turn.done").data
        assert (done["outcome"], done["tools"]) == ("answered", [])
        assert "fig" in room.hears(dialog=None)["utterance"]
        room.say("have the agent start over").hears("started_over")

        found = ovos.client.request("ovos.persona.tools.discover").data
        assert found["toolbox_id"] in ("ovos-math-tools", "ovos-clock-tools")
        assert {"name", "description", "argument_schema", "output_schema"} <= {*found["tools"][0]}
        call = {"name": "evaluate_expression", "kwargs": {"expression": "6*7"}}
        for topic, data in {
            "ovos.persona.tools.ovos-math-tools.call": call,
            "ovos.persona.tools.call": call | {"toolbox_id": "ovos-math-tools"},
        }.items():
            reply = ovos.client.request(topic, data).data
            assert (reply["toolbox_id"], reply["result"]["result"]) == ("ovos-math-tools", 42)
