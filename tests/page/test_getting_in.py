"""Pairing, and who is kept out."""

import socket

import pytest

from ovos_skill_agent.page import pairing
from ovos_skill_agent.page.pairing import WRONG_TRIES

pytestmark = pytest.mark.alpha  # nothing here depends on the channel

PARTS = ["/", "/setup", "/talk", "/history", "/memories", "/plans"]
PARTS += [f"/setup/{name}" for name in ("home-assistant", "toolboxes", "mcp", "backups", "all")]
PARTS += ["/setup/browsers"]


def other_than(code):
    return f"{(int(code) + 1) % 10**6:06}"


def test_a_stranger_gets_nothing_but_the_form_for_a_code(site):
    stranger = site.stranger().go("/pair")
    token = stranger.page.find(attrs={"name": "csrf_token"})["value"]
    for rule in stranger.client.application.url_map.iter_rules():
        if rule.endpoint != "static" and not rule.rule.startswith("/pair"):
            path = rule.build({"number": 1}, append_unknown=False)[1]
            if "GET" in rule.methods:
                assert stranger.go(path).path == "/pair", path
            if "POST" in rule.methods:
                assert stranger.client.post(path, data={"csrf_token": token}).status_code == 403


def test_every_part_opens_and_forbids_all_that_is_from_outside(owner):
    for path in PARTS:
        assert (owner.go(path).status, owner.path) == (200, path)
        assert "default-src 'none'" in owner.answer.headers["Content-Security-Policy"]
        assert owner.answer.headers["Cache-Control"] == "no-store"
        assert not owner.page.select("[style], style, script:not([src]), [src^=http]")
        ids = [one["id"] for one in owner.page.select("[id]")]
        assert len(ids) == len(set(ids)), path
        for field in owner.page.select("input:not([type=hidden]), select, textarea"):
            assert field.find_parent("label") or owner.page.find("label", {"for": field["id"]})


def test_a_link_pairs_one_browser_once(site):
    first, second = site.stranger(), site.stranger()
    link = f"/pair/{site.desk.pairings.invite().token}"
    first.client.head(link)
    assert first.go(link).path == "/"
    assert second.go(link).status == 403 and second.go("/").path == "/pair"
    assert first.go(link).path == "/"
    assert len(site.desk.pairings.read().browsers) == 1


def test_a_code_pairs_however_it_is_spaced_and_uses_up_its_link(site):
    first, second = site.stranger().go("/"), site.stranger()
    ticket = site.desk.pairings.invite(with_code=True)
    assert first.press("Pair", {"Code": f" {ticket.code[:3]} {ticket.code[3:]}"}).path == "/"
    assert second.go(f"/pair/{ticket.token}").status == 403


def by_code(site):
    visitor = site.stranger().go("/")
    return visitor.press("Pair", {"Code": site.desk.pairings.invite(with_code=True).code})


def test_a_code_opens_the_set_up_only_to_the_first_browser_and_each_is_announced(site):
    told = []
    site.desk.pairings.announce = lambda: told.append(True)
    first, later, before = by_code(site), by_code(site), site.file.read_bytes()
    assert len(told) == 2 and first.go("/setup").status == 200
    assert "Allow" not in later.go("/").text and later.go("/memories").status == 200
    form = {"csrf_token": later.go("/talk").page.find(attrs={"name": "csrf_token"})["value"]}
    form |= {"browser": site.desk.pairings.read().browsers[1].id, "do": "allow"}
    for rule in later.client.application.url_map.iter_rules():
        view = later.client.application.view_functions[rule.endpoint].__module__
        if ".setup." in view or view.endswith(".browsers"):
            method = "POST" if "POST" in rule.methods else "GET"
            assert later.client.open(rule.rule, method=method, data=form).status_code == 403
    later.go(f"/pair/{site.desk.pairings.invite(with_code=True).token}")  # the QR code
    assert "Allow this browser first" in later.go("/setup").text
    assert site.file.read_bytes() == before and len(told) == 2
    first.go("/").press("Allow")
    assert later.go("/setup").status == 200


def test_a_later_browser_also_gets_the_set_up_by_the_commands_link_or_by_waiting(site, owner):
    one, other = by_code(site), by_code(site)
    one.go(f"/pair/{site.desk.pairings.invite().token}")
    assert (one.go("/setup").status, other.go("/setup").status) == (200, 403)
    with site.desk.pairings.changed() as guests:
        guests.browsers[-1].waits_until -= pairing.WAITING_SECONDS
    assert other.go("/setup").status == 200


def test_an_invitation_without_a_code_takes_no_empty_one(site):
    assert site.stranger().go("/").press("Pair", {"Code": ""}).status == 403


def test_an_invitation_runs_out(site, monkeypatch):
    stranger, ticket = site.stranger(), site.desk.pairings.invite()
    monkeypatch.setattr(pairing, "INVITATION_SECONDS", 0)
    assert stranger.go(f"/pair/{ticket.token}").status == 403


def test_guessing_is_cut_off_for_all_browsers_until_the_owner_asks_again(site, owner):
    ticket = site.desk.pairings.invite(with_code=True)
    for _ in range(WRONG_TRIES):
        assert (
            site.stranger().go("/").press("Pair", {"Code": other_than(ticket.code)}).status == 403
        )
    late = site.stranger().go("/")
    assert late.press("Pair", {"Code": ticket.code}).status == 429
    assert owner.go("/").path == "/"
    new = site.desk.pairings.invite(with_code=True)
    assert late.go(f"/pair/{ticket.token}").status == 403
    assert late.press("Pair", {"Code": new.code}).path == "/"


def test_the_file_is_private_and_holds_no_link_or_cookie(site):
    visitor, ticket = site.stranger(), site.desk.pairings.invite()
    assert ticket.token not in site.desk.pairings.path.read_text()
    with visitor.go(f"/pair/{ticket.token}").client.session_transaction() as session:
        assert session["browser"] not in site.desk.pairings.path.read_text()
    assert site.desk.pairings.path.stat().st_mode & 0o777 == 0o600
    cookie = visitor.client.get_cookie("ovos-agent")
    assert cookie.http_only and cookie.same_site == "Lax" and cookie.expires


def test_a_removed_browser_is_out_at_once(site, owner):
    other = site.owner()
    assert owner.go("/setup/browsers").text.count("Paired:") == 2
    owner.press("Remove", at=1)
    assert other.go("/").path == "/pair" and owner.go("/").path == "/"
    assert "is removed" in owner.go("/setup/browsers").press("Remove").text
    assert owner.go("/").path == "/pair"


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://elsewhere.example"},
        {"Origin": "http://localhost:8000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_a_form_from_another_site_is_refused_even_with_its_token(site, owner, headers):
    assert owner.go("/setup/all").press("Save", {"Timeout": "5"}, headers=headers).status == 403
    assert site.saved["timeout"] == 60


def test_a_form_without_its_token_is_refused(site, owner):
    assert owner.client.post("/setup/all", data={"sheet": "all", "timeout": "5"}).status_code == 400
    assert site.saved["timeout"] == 60


@pytest.mark.parametrize(
    ("host", "is_own"),
    [
        ("127.0.0.1:8765", True),
        ("[::1]:8765", True),
        ("LocalHost", True),
        ("kitchen-pi.local:8765", True),
        ("kitchen-pi", True),
        ("rebound.example:8765", False),
        ("kitchen-pi.rebound.example", False),
        ("127.0.0.1.rebound.example", False),
        ("other.local", False),
    ],
)
def test_only_the_devices_own_names_are_served(site, monkeypatch, host, is_own):
    monkeypatch.setattr(socket, "gethostname", lambda: "Kitchen-Pi")
    stranger, ticket = site.stranger(), site.desk.pairings.invite()
    answer = stranger.client.get(f"/pair/{ticket.token}", headers={"Host": host})
    assert answer.status_code == (303 if is_own else 421)
    assert len(site.desk.pairings.read().browsers) == is_own


def test_a_damaged_file_lets_nobody_in(site, owner):
    site.desk.pairings.path.write_text("{")
    assert owner.go("/").path == "/pair"
