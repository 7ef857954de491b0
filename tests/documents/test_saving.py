"""A write keeps what the old file was, and a failed one keeps all of it."""

import errno
import os
from pathlib import Path

import pytest

from ovos_skill_agent.documents.saving import save


def failing(code):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    return fail


@pytest.fixture(params=["plain", "mounted", "another user's"])
def old(request, tmp_path, monkeypatch):
    path = tmp_path / "old"
    path.write_text("the old text")
    path.chmod(0o664)
    if request.param == "mounted":
        monkeypatch.setattr(Path, "replace", failing(errno.EBUSY))
    elif request.param != "plain":
        monkeypatch.setattr(os, "fchown", failing(errno.EPERM))
    return path


def test_the_mode_the_owner_and_a_symlink_stay(old, tmp_path):
    if os.geteuid() == 0:
        os.chown(old, 1234, 4321)
    before, link = old.stat(), tmp_path / "link"
    link.symlink_to(old)
    save(link, b"new")
    assert link.is_symlink() and old.read_text() == "new"
    for trait in ("st_mode", "st_uid", "st_gid"):
        assert getattr(old.stat(), trait) == getattr(before, trait)
    assert sorted(tmp_path.iterdir()) == [link, old]


@pytest.mark.parametrize("new", [b"short", b"a much longer text than the old"])
def test_a_full_disk_leaves_the_old_text(old, tmp_path, monkeypatch, new):
    monkeypatch.setattr(os, "fsync", failing(errno.ENOSPC))
    with pytest.raises(OSError, match="No space"):
        save(old, new)
    assert old.read_text() == "the old text" and list(tmp_path.iterdir()) == [old]


def test_the_new_name_is_on_the_disk_when_a_save_returns(tmp_path, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda one: synced.append(os.fstat(one).st_ino))
    save(new := tmp_path / "new", b"text")
    assert synced == [new.stat().st_ino, tmp_path.stat().st_ino]


def test_a_new_file_is_private(tmp_path):
    save(new := tmp_path / "folder" / "new", b"text")
    assert new.stat().st_mode & 0o777 == 0o600
