"""When and where the page listens, and how the voice and the command lead to it."""

import logging
import re
import socket
import subprocess
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

import httpx2
import pytest
from ovos_bus_client.message import Message

from harness.process import Tethered
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.page import addresses, keeper
from ovos_skill_agent.page.addresses import Spot, any_free_port
from ovos_skill_agent.page.announcing import announce
from ovos_skill_agent.page.keeper import PageKeeper, PageUnserved, invite
from ovos_skill_agent.places import settings_file
from ovos_skill_agent.understanding.controls import Control
from ovos_skill_agent.voice.delivery import Delivery
from support.house import House
from support.real import eventually

COMMAND = [Path(sys.executable).with_name("ovos-agent"), "page"]
browser = partial(httpx2.Client, follow_redirects=True, trust_env=False, timeout=60)


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def port():
    return any_free_port()


@pytest.fixture
def served(open_site, port, monkeypatch):
    monkeypatch.setattr(keeper, "POLL_SECONDS", 0.02)
    site = open_site(page_port=port)
    site.page = site.enter_context(closing(PageKeeper(site.desk)))
    site.page.start()
    return site


def test_nothing_listens_until_it_is_asked_for_and_a_restart_keeps_the_browser(served, port):
    served.page._keep_up()
    assert not listens(port) and not served.desk.pairings.path.exists()
    with browser() as client:
        assert "At a glance" in client.get(invite(served.desk.pairings).link).text
        served.page.close()
        assert not listens(port)
        served.enter_context(closing(PageKeeper(served.desk))).start()
        eventually(lambda: listens(port))
        assert "At a glance" in client.get(f"http://127.0.0.1:{port}/").text


def test_an_invitation_that_nobody_used_closes_it_again(served, port, monkeypatch):
    invite(served.desk.pairings)
    assert listens(port)
    monkeypatch.setattr("ovos_skill_agent.page.pairing.INVITATION_SECONDS", 0)
    eventually(lambda: not listens(port))


def test_it_follows_page_port_and_zero_switches_it_off(served, port):
    with browser() as client:
        client.get(invite(served.desk.pairings, port=port).link)
    served.edit(page_port=(other := any_free_port()))
    eventually(lambda: listens(other) and not listens(port))
    served.edit(page_port=0)
    eventually(lambda: not listens(other))
    with pytest.raises(PageUnserved, match="page_port is 0"):
        invite(served.desk.pairings, port=port)


def test_a_port_that_is_taken_is_named(served, port):
    with Spot("127.0.0.1", port).listen(), pytest.raises(PageUnserved, match=f"{port}.*in use"):
        invite(served.desk.pairings)


def test_browsers_that_never_finish_a_request_hold_up_no_other(served, port):
    link = invite(served.desk.pairings).link
    for _ in range(20):
        slow = served.enter_context(socket.create_connection(("127.0.0.1", port)))
        slow.sendall(b"POST /pair HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\nco")
    with browser() as client:
        assert "At a glance" in client.get(link).text


@pytest.mark.parametrize("lang", ["en-US", "de-DE", "es-ES", "fr-FR", "nl-NL", "pt-PT"])
def test_the_address_and_the_code_are_said_sign_by_sign_and_shown(served, port, lang, caplog):
    shown = []
    with caplog.at_level(logging.DEBUG):
        _, said = announce(served.desk.pairings, lambda *given: shown.append(given), Asker(lang))
    address, code, again = ("".join(re.findall(r"\b\d\b", sentence)) for sentence in said)
    assert (address, again) == (f"127001{port}", address + code)
    ((picture, caption, title),) = shown
    assert Path(picture).read_bytes().startswith(b"\x89PNG")
    assert (title, caption.replace(" ", "")[-6:]) == (f"http://127.0.0.1:{port}", code)
    assert served.stranger().go("/").press("Pair", {"Code": code}).path == "/"
    assert code not in caplog.text


@pytest.mark.parametrize(
    ("lang", "texts"),
    [
        ("en-US", ["Agent, open your page.", "ask the agent to open its web page, please"]),
        ("de-DE", ["Agent, öffne deine Seite", "Agent, zeig mir bitte deine Webseite"]),
        ("es-ES", ["Agente, abre tu página", "dile al agente que abra su página web"]),
        ("fr-FR", ["Agent, ouvre ta page", "demande à l'agent d'ouvrir sa page"]),
        ("nl-NL", ["Agent, open je pagina", "agent laat je pagina zien"]),
        ("pt-PT", ["Agente, abre a tua página", "agente mostra-me a sua página"]),
    ],
)
def test_the_page_is_asked_for_in_every_language(lang, texts):
    def control(text):
        return Delivery.of(Message("", {"utterances": [text], "lang": lang})).control

    assert [text for text in texts if control(text) is not Control.open_page] == []
    assert not control(f"{texts[0]} 12")


@pytest.fixture
def house(served):
    house, shown = House(), []
    house.agents.apply(served.saved | {"trusted_sessions": ["study"]}, False, Asker())
    house.shown = shown
    house.rooms.open_page = partial(announce, served.desk.pairings, lambda *it: shown.append(it))
    with closing(house.agents), closing(house.rooms):
        yield house


@pytest.mark.parametrize(
    ("session", "dialogs", "pictures"),
    [
        ("default", ["page_at"] * 3, 1),
        ("study", ["page_at"] * 3, 0),
        ("porch", ["page_not_here"], 0),
    ],
)
def test_only_a_trusted_session_gets_a_code_and_needs_no_brain(
    house, port, session, dialogs, pictures
):
    house.say("agent open your page", session)
    assert house.outcomes(1) == ["answered"]
    assert (house.dialogs, len(house.shown), listens(port)) == (
        dialogs,
        pictures,
        session != "porch",
    )
    assert [record.said for record in house.rooms.journal.latest()] == [[]]


@pytest.mark.parametrize(("session", "is_offered"), [("default", True), ("porch", False)])
def test_with_no_brain_the_page_is_offered(house, session, is_offered):
    house.say("agent why do cats purr", session)
    assert house.outcomes(1) == ["failed"]
    assert ("open your page" in house.speech[-1][1]) == is_offered


def test_a_link_names_the_interface_of_the_default_route(tmp_path, monkeypatch):
    routes = tmp_path / "route"
    routes.write_text("Iface\nabsent0 00000000 0 0 0 0 5\nlo 00000000 0 0 0 0 9\n")
    monkeypatch.setattr(addresses, "_ROUTES", routes)
    assert Spot("0.0.0.0", 80).address == "127.0.0.1:80"
    assert Spot("::1", 80).address == "[::1]:80"


@pytest.mark.slow
def test_the_command_gets_its_link_from_the_process_that_serves(served, port):
    done = subprocess.run(COMMAND, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith(f"http://127.0.0.1:{port}/")
    with browser() as client:
        assert "At a glance" in client.get(done.stdout.strip()).text


@pytest.mark.slow
def test_with_no_skill_the_command_serves_the_page_until_it_is_ended(port):
    settings_file().parent.mkdir(parents=True)
    settings_file().write_text('{"brain": "none"}')
    command = [*COMMAND, "--host", "127.0.0.1", "--port", str(port)]
    with Tethered(command, stdout=subprocess.PIPE, text=True) as child, browser() as client:
        assert "no brain yet" in client.get(child.process.stdout.readline().strip()).text
        child.process.terminate()
        assert child.process.wait(60) == 143
    assert not listens(port)


@pytest.mark.slow
def test_an_unopened_page_loads_no_framework():
    program = "import sys, ovos_skill_agent.skill; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-P", "-c", program], text=True).split()
    assert not {"flask", "werkzeug", "jinja2", "waitress", "segno"} & set(loaded)
