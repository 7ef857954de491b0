"""settings.json is never the worse for having been read."""

import errno
import json
import os
import threading

import pytest

from ovos_skill_agent.assemble import BUILT_IN_TOOLBOXES
from ovos_skill_agent.documents.saving import save
from ovos_skill_agent.settings import HARMLESS_SKILLS, Settings, parse_settings
from ovos_skill_agent.settings.file import MAX_BYTES, read_settings_file
from ovos_skill_agent.settings.kept_file import PATIENT_POLLS
from ovos_skill_agent.settings.keys import without_notes
from ovos_skill_agent.settings.seed import seeded
from ovos_skill_agent.voice.settings_keeper import SettingsKeeper
from support.real import eventually

OWN = {"api_url": "http://127.0.0.1:9/v1", "timeout": 45, "system_prompt": "Sé breve."}
TYPO = b'{\n  "system_prompt": "new-sesame"\n  "model": "m"\n}'


class Kept:
    def __init__(self, path, status=None):
        self.path = path
        self.status = status
        self.applied = []
        self.restart()

    def restart(self):
        def tell(problem):
            return problem.text if problem else self.status

        self.keeper = SettingsKeeper(
            self.path, lambda raw, _: self.applied.append(raw), tell if self.status else None
        )

    def save(self, data):
        self.path.write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())
        return self.poll()

    def poll(self, times=0):
        for _ in range(times or (6 if self.status else 3)):
            self.keeper.check()
        return self

    def beside(self, suffix):
        return self.path.with_name(f"settings.json.{suffix}")

    @property
    def on_disk(self):
        return json.loads(self.path.read_text(encoding="utf-8"))


@pytest.fixture
def kept(tmp_path):
    return Kept(tmp_path / "settings.json")


@pytest.fixture
def noted(tmp_path):
    return Kept(tmp_path / "settings.json", "All is well.")


def test_a_first_run_seeds_every_key_and_toolbox_and_no_null(kept):
    kept.keeper.check(at_once=True)
    assert list(kept.on_disk) == list(Settings.model_fields)
    assert set(kept.on_disk["toolboxes"]) >= set(BUILT_IN_TOOLBOXES)
    assert "null" not in kept.path.read_text()


@pytest.mark.parametrize(
    "raw",
    [
        {"toolboxes": {"ovos-math-tools": False, "ovos-shell-tools": "yes"}},
        {"toolboxes": "ovos-clock-tools"},
        {"toolboxes": []},
        {"API_URL": "http://127.0.0.1:9", "Confirm Actions": False},
        {"timeout": "soon", "allow_write": "perhaps"},
        {"some-plugin": {"depth": None}},
    ],
)
def test_seeding_changes_no_value_and_no_meaning(raw):
    def meaning(given):
        settings, problems = parse_settings(given, system_access=False)
        values = settings.model_dump() | {"toolboxes": set(settings.toolbox_ids())}
        return values, sorted(map(str, problems))

    full = seeded(raw)
    assert meaning(full) == meaning(raw)
    assert all(full[key] == value for key, value in raw.items() if key != "toolboxes")
    assert seeded(full) == full


def test_a_change_is_applied_once_and_a_complete_file_is_not_rewritten(kept):
    text = json.dumps(seeded(OWN), separators=(",", ":")).encode()
    assert kept.save(text).save(text).applied == [seeded(OWN)]
    assert kept.path.read_bytes() == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_another_encoding_is_read_and_saved_as_the_web_page_needs_it(kept, encoding):
    kept.save(json.dumps(seeded(OWN), ensure_ascii=False).encode(encoding))
    assert kept.on_disk == kept.applied[-1] == seeded(OWN)


def test_comments_that_seeding_drops_are_kept_beside_the_file(kept):
    text = b'{\n// the attic server\n"model": "m"}'
    assert kept.save(text).on_disk["model"] == "m"
    assert kept.beside("original").read_bytes() == text


@pytest.mark.parametrize("restart", [False, True])
def test_a_typo_is_set_aside_logged_and_undone(kept, caplog, restart):
    kept.save(OWN)
    if restart:
        kept.restart()
    kept.save(TYPO)
    assert kept.on_disk == kept.applied[-1] == seeded(OWN)
    assert all(raw == seeded(OWN) for raw in kept.applied)
    assert kept.beside("rejected").read_bytes() == TYPO
    assert caplog.text.count("line 3") == 1 and "sesame" not in caplog.text


@pytest.mark.parametrize("data", [b"{}", b"", b'{"__mycroft_skill_firstrun": false}', b"[]"])
def test_an_emptied_file_is_restored(kept, data):
    assert kept.save(OWN).save(data).poll(PATIENT_POLLS).on_disk == seeded(OWN)
    assert kept.applied == [seeded(OWN)]


def test_a_typo_with_no_good_copy_leaves_the_file_alone_and_the_agent_off(kept, caplog):
    assert kept.save(TYPO).applied == [{"brain": "none"}]
    assert kept.path.read_bytes() == TYPO == kept.beside("rejected").read_bytes()
    assert caplog.text.count("line 3") == 1
    assert kept.save(OWN).applied[-1] == seeded(OWN)


def test_an_empty_file_on_a_first_run_is_seeded(kept):
    kept.path.touch()
    kept.keeper.check(at_once=True)
    assert kept.on_disk == kept.applied[-1] == seeded({})


def test_a_file_caught_half_written_is_not_rejected(kept):
    whole = json.dumps(seeded(OWN | {"model": "m"})).encode()
    kept.save(OWN).path.write_bytes(whole[:40])
    kept.keeper.check()
    assert kept.save(whole).applied[-1]["model"] == "m"
    assert not kept.beside("rejected").exists()


@pytest.mark.parametrize("polls", [6, PATIENT_POLLS + 6], ids=["seconds", "longer than it waits"])
@pytest.mark.parametrize("cut", [0, 1, 17, 40, -1])
def test_a_file_written_in_two_parts_is_applied(noted, cut, polls):
    whole = json.dumps(seeded(OWN | {"model": "m"})).encode()
    with noted.save(OWN).path.open("wb", buffering=0) as editor:
        editor.write(whole[:cut])
        assert noted.poll(polls).applied == [seeded(OWN)]
        editor.write(whole[cut:])
    assert noted.poll().applied[-1]["model"] == noted.on_disk["model"] == "m"
    assert noted.on_disk["status"] == "All is well."


def test_every_first_part_of_a_file_is_waited_for(kept):
    own = {"reasoning": True, "timeout": 4.5e1, "system_prompt": 'Sé "a, b}', "rooms": {"a": "b"}}
    whole = b"// a, b}\n" + json.dumps(own).encode()
    kept.save(OWN)
    for cut in range(len(whole)):
        assert kept.save(whole[:cut]).path.read_bytes() == whole[:cut]
    assert kept.save(whole).applied == [seeded(OWN), seeded(own)]


def test_a_file_that_is_never_finished_is_set_aside_in_the_end(kept):
    assert kept.save(OWN).save(b'{"model": "m"').poll(PATIENT_POLLS).on_disk == seeded(OWN)
    assert kept.beside("rejected").read_bytes() == b'{"model": "m"'


def test_the_bus_changes_only_what_is_harmless(kept):
    harmless = {"model": "m", "timeout": 9, "reasoning": True, "loop": "ovos-react-loop"}
    harmless |= {"model_size": "small", "tool_calling": "text"}
    harmless |= {"max_iterations": 3, "context_ttl": 5}
    others = dict.fromkeys(Settings.model_fields, "http://127.0.0.1:1")
    others |= {"confirm_actions": False, "mcp_for_remote": True, "fallback_priority": 1}
    others |= {"Home-URL": "nas:1", "ovos-home-tools": {"home_url": "nas:1"}, "api_key": "k"}
    kept.save(OWN).keeper.update(others | harmless)
    kept.keeper.update({"timeout": "soon", "model": "m" * MAX_BYTES, "loop": {"a": 1}})
    assert kept.poll().on_disk == kept.applied[-1] == seeded(OWN | harmless)


def test_comments_that_a_change_from_the_bus_drops_are_kept_beside_the_file(kept):
    text = b"// the attic server\n" + json.dumps(seeded(OWN)).encode()
    kept.save(text).keeper.update({"model": "m"})
    assert kept.poll().on_disk["model"] == "m" and kept.beside("original").read_bytes() == text


def test_deleting_the_file_resets_the_settings(kept):
    kept.save(OWN).path.unlink()
    assert kept.poll().on_disk == kept.applied[-1] == seeded({})


def test_a_file_past_the_limit_is_set_aside_whole(kept):
    kept.save(OWN).save(b"x" * 2 * MAX_BYTES)
    assert kept.on_disk == seeded(OWN)
    assert kept.beside("rejected").stat().st_size == 2 * MAX_BYTES


def test_every_file_is_for_the_owner_only(kept, tmp_path):
    kept.save(OWN).save(TYPO).path.chmod(0o644)
    kept.poll()
    assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o600] * 3


def test_a_linked_file_stays_a_link(kept, tmp_path):
    kept.path.symlink_to(tmp_path / "dotfile.json")
    assert kept.save(OWN).path.is_symlink()
    assert kept.on_disk == seeded(OWN)


def test_a_full_disk_costs_nothing_and_is_logged_once_a_save(kept, tmp_path, monkeypatch, caplog):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert kept.save(OWN).applied == [seeded(OWN)]
        assert kept.on_disk == OWN
        assert kept.save(TYPO).path.read_bytes() == TYPO
        assert list(tmp_path.iterdir()) == [kept.path]
        assert caplog.text.count("No space") == 2
    assert kept.poll().on_disk == seeded(OWN)
    assert kept.beside("rejected").read_bytes() == TYPO
    assert "line 3" in caplog.text


def test_the_status_comes_first_is_written_only_on_a_change_and_applies_nothing(noted):
    first, *_, last = noted.save(OWN).on_disk
    assert (first, last) == ("status", "help")
    written, good = noted.path.stat(), noted.beside("last-good").stat()
    assert noted.poll().path.stat().st_ctime_ns == written.st_ctime_ns
    noted.status = 'A "quoted" \\ line\nand another'
    assert noted.poll().on_disk["status"] == noted.status
    assert noted.applied == [seeded(OWN)]
    assert noted.beside("last-good").stat().st_ctime_ns == good.st_ctime_ns


@pytest.mark.parametrize("typed", [{}, {"status": "mine"}, {"status": 5, "help": {"brain": "x"}}])
def test_a_status_that_was_edited_or_deleted_comes_back(noted, typed):
    whole = noted.save(OWN).on_disk
    assert noted.save(without_notes(whole) | typed).on_disk == whole
    assert noted.save({"status": "only this"}).on_disk == whole
    assert noted.applied == [seeded(OWN)]


def test_the_status_leaves_comments_and_layout_as_they_were(noted):
    rest = "\n// the attic server\n" + json.dumps(seeded(OWN), separators=(",", ":"))[1:-1]
    noted.save(f"{{{rest}}}".encode())
    noted.status = "Something else."
    assert rest in noted.poll().path.read_text()
    assert read_settings_file(noted.path)["status"] == "Something else."


def test_the_status_leaves_a_block_with_a_key_of_that_name_alone(noted):
    own = seeded(OWN | {"some-plugin": {"status": "on", "help": "no"}})
    assert without_notes(noted.save(own).on_disk) == own
    assert noted.on_disk["status"] == "All is well."


def test_the_status_tells_of_a_typo_until_the_next_change(noted):
    assert "line 3" in noted.save(OWN).save(TYPO).on_disk["status"]
    assert noted.save(noted.on_disk | {"model": "m"}).on_disk["status"] == "All is well."


@pytest.mark.parametrize("text", [b'{"model": "m", // mine\n}', b'{"trusted_tools": ["a",]}'])
def test_a_comma_too_many_is_named(noted, text):
    assert "comma" in noted.save(OWN).save(text).on_disk["status"]


def test_no_status_is_written_over_a_text_that_awaits_mending(noted):
    assert noted.save(TYPO).path.read_bytes() == TYPO


@pytest.mark.parametrize("way", ["in place", "by renaming"])
def test_an_edit_that_comes_after_the_last_check_of_a_save_is_kept(tmp_path, way):
    path, draft = tmp_path / "file", tmp_path / "draft"
    path.write_text("old")

    def is_unchanged(found):
        unchanged = found.read_text() == "old"
        if found == path:
            (path if way == "in place" else draft).write_text("edit")
            if draft.exists():
                draft.replace(path)
        return unchanged

    save(path, b"status", is_unchanged)
    assert [one.read_text() for one in tmp_path.iterdir()] == ["edit"]


def test_no_edit_is_lost_while_the_status_keeps_changing(noted):
    done, statuses = threading.Event(), set()

    def churn():
        while not done.is_set():
            noted.status = f"{int(noted.status) + 1}"
            noted.keeper.check()

    noted.status = "0"
    noted.save(OWN)
    thread = threading.Thread(target=churn)
    thread.start()
    try:
        for number in range(40):
            draft = noted.beside("draft")
            draft.write_text(json.dumps(noted.on_disk | {"model": f"m{number}"}))
            draft.replace(noted.path)
            done.wait(number % 10 * 0.004)
            eventually(lambda number=number: noted.applied[-1]["model"] == f"m{number}")
            statuses.add(noted.on_disk["status"])
    finally:
        done.set()
        thread.join()
    assert len(statuses) > 1


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize(
    ("key", "before", "after"),
    [
        ("trusted_tools", ["one-skill"], []),
        ("trusted_tools", list(HARMLESS_SKILLS), []),
        ("bus_toolboxes", [], []),
        ("allow_write", False, False),
        ("fallback_enabled", False, False),
        ("confirm_actions", False, True),
        ("toolboxes", ["ovos-math-tools"], ["ovos-math-tools"]),
    ],
)
def test_a_deleted_row_allows_no_more_than_before(kept, key, before, after, restart):
    rest = kept.save(OWN | {key: before}).on_disk
    del rest[key]
    if restart:
        kept.restart()
    assert kept.save(rest).on_disk[key] == kept.applied[-1][key] == after


def test_a_deleted_switch_stays_off(kept):
    rest = kept.save(OWN | {"toolboxes": {"ovos-device-tools": False}}).on_disk
    del rest["toolboxes"]["ovos-device-tools"]
    assert kept.save(rest).applied[-1]["toolboxes"]["ovos-device-tools"] is False


@pytest.mark.parametrize("name", ["OVOS-Device-Tools", "ovos_device_tools", " ovos device tools"])
def test_a_switch_counts_however_its_toolbox_is_spelled(kept, name):
    for on in (False, True, False):
        settings, problems = parse_settings(kept.save({"toolboxes": {name: on}}).applied[-1])
        assert not problems and ("ovos-device-tools" in settings.toolbox_ids()) is on


def test_the_status_keeps_the_line_ends_of_windows(noted):
    text = json.dumps(seeded(OWN), indent=2).replace("\n", "\r\n")
    saved = noted.save(text.encode()).path.read_bytes()
    assert noted.on_disk["status"] and b"\n" not in saved.replace(b"\r\n", b"")


def test_the_draft_of_a_killed_save_is_gone_after_a_start(kept):
    draft = kept.save(OWN).path.with_name(".saving-x1")
    draft.write_text('{"api_key": "ses')
    kept.keeper.start()
    kept.keeper.close()
    assert not draft.exists() and kept.on_disk == seeded(OWN)
