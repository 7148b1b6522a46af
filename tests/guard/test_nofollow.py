import os
from pathlib import Path

import pytest

from hardwon.errors import RefusedError
from hardwon.guard import nofollow


@pytest.fixture
def step(tmp_path: Path) -> Path:
    """A step's folder, with links to a file and a folder outside it."""
    root = tmp_path.resolve()
    (root / "step").mkdir()
    (root / "outside").mkdir()
    (root / "outside/secret").write_text("secret")
    (root / "step/file").symlink_to(root / "outside/secret")
    (root / "step/folder").symlink_to(root / "outside")
    return root / "step"


def test_writing_creates_folders_and_leaves_only_the_file(step: Path) -> None:
    nofollow.write_bytes(step / "a/b/out", b"12345")
    assert nofollow.read_bytes(step / "a/b/out", 5) == b"12345"
    assert nofollow.list_folder(step / "a/b") == [("out", False, 5)]
    assert nofollow.list_folder(step / "a") == [("b", True, 0)]


def test_replacing_keeps_the_mode_and_spares_a_hard_link(step: Path) -> None:
    (step / "out").hardlink_to(step.parent / "outside/secret")
    (step / "out").chmod(0o750)
    nofollow.write_bytes(step / "out", b"new")
    assert (step / "out").stat().st_mode & 0o777 == 0o750
    assert (step.parent / "outside/secret").read_text() == "secret"


@pytest.mark.parametrize("name", ["file", "folder/secret"])
def test_no_link_is_followed(step: Path, name: str) -> None:
    with pytest.raises(RefusedError, match="symbolic link"):
        nofollow.read_bytes(step / name, 100)
    with pytest.raises(RefusedError, match="symbolic link"):
        nofollow.write_bytes(step / name, b"new")
    with pytest.raises(RefusedError, match="symbolic link"):
        nofollow.make_folder(step / name / "below")
    with pytest.raises(RefusedError, match="symbolic link"):
        nofollow.list_folder(step / name)
    assert (step.parent / "outside/secret").read_text() == "secret"


def test_removing_takes_links_but_not_their_targets(step: Path) -> None:
    with pytest.raises(RefusedError, match="symbolic link"):
        nofollow.remove(step / "folder/secret")
    nofollow.remove(step / "file")
    assert [entry[:2] for entry in nofollow.list_folder(step)] == [("folder", False)]
    nofollow.remove(step)
    nofollow.remove(step / "already/gone")
    assert not step.exists()
    assert (step.parent / "outside/secret").exists()


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("pipe", "is a pipe"),
        (".", "is a folder"),
        ("big", "limit of 4 bytes"),
        ("big/below", "is not a folder"),
        ("../outside/secret", "not a plain path"),
    ],
)
def test_only_small_regular_files_are_read(step: Path, name: str, cause: str) -> None:
    os.mkfifo(step / "pipe")
    (step / "big").write_text("12345")
    with pytest.raises(RefusedError, match=cause):
        nofollow.read_bytes(step / name, 4)


@pytest.mark.parametrize("name", ["gone", "gone/below"])
def test_a_missing_file_is_not_found(step: Path, name: str) -> None:
    with pytest.raises(FileNotFoundError):
        nofollow.read_bytes(step / name, 4)
