import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import venv
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from hardwon.errors import InputError, RefusedError, StoppedError
from hardwon.guard import sandbox, seatbelt
from hardwon.guard.confinement import Confinement
from hardwon.guard.interpreter import interpreter_paths
from hardwon.guard.quota import Quota
from hardwon.guard.sandbox import CommandResult, run_command, sandbox_problem

needs_landlock = pytest.mark.skipif(
    sys.platform != "linux" or sandbox_problem() is not None,
    reason=f"needs Linux 5.14 or later with Landlock enabled ({sandbox_problem() or sys.platform})",
)
AMPLE = Quota(memory_mb=2048, processes=100, disk_mb=500)
HIDDEN_FILES = [".env", ".env.local", "db/db.sqlite", "db/db.sqlite-wal", "notes/pricing.md"]


@pytest.fixture
def grant(tmp_path: Path) -> Confinement:
    """Reads a whole workspace but for its secrets and notes, and one note; writes the folder `step`."""
    root = tmp_path.resolve() / "workspace"
    for name in [*HIDDEN_FILES, "soul.md", "db/table.json", "notes/guide.md", "step/input", "../outside"]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("secret" if name in [*HIDDEN_FILES, "../outside"] else "open")
    return Confinement(
        read=(root, root / "notes/guide.md", root / "missing", *interpreter_paths(sys.executable)),
        write=(root / "step",),
        hidden=(root / ".env", root / "db/db.sqlite", root / "notes"),
        workspace=root,
        network=False,
    )


@pytest.fixture(params=["this kernel", "Ubuntu 22.04"])
def any_kernel(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> None:
    if request.param == "Ubuntu 22.04":
        monkeypatch.setattr(sandbox, "_NEWEST_ABI", 1)


@pytest.fixture
def short_folder() -> Iterator[Path]:
    """A Unix socket's path is limited to about a hundred bytes."""
    with tempfile.TemporaryDirectory() as name:
        yield Path(name).resolve()


def run(
    grant: Confinement, *argv: str, seconds: float = 60, stop: threading.Event | None = None
) -> CommandResult:
    folder = grant.workspace / "step"
    env = {"PATH": os.defpath, "TMPDIR": str(grant.write[-1])}
    return run_command(
        argv,
        confinement=grant,
        cwd=folder,
        env=env,
        seconds=seconds,
        quota=AMPLE,
        stop=stop or threading.Event(),
    )


def shell(grant: Confinement, script: str) -> CommandResult:
    return run(grant, "sh", "-c", script)


def python(grant: Confinement, code: str) -> CommandResult:
    return run(grant, sys.executable, "-c", code)


def eventually(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def child_of(grant: Confinement) -> int:
    path = grant.workspace / "step/pid"
    eventually(lambda: path.exists() and path.read_text().strip())
    return int(path.read_text())


def has_ended(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def test_the_longest_path_decides_and_a_grant_wins_a_tie() -> None:
    read = tuple(map(Path, ["/w", "/w/notes/a.md", "/w/.env.example", "/w/out/keep/b"]))
    hidden = tuple(map(Path, ["/w/notes", "/w/.env", "/w/out/keep"]))
    grant = Confinement(read, (Path("/w/out"), Path("/tmp/x")), hidden, Path("/w"), network=False)
    readable = ["/w/notes/a.md", "/w/notes.csv", "/w/.env.example", "/w/.envoy", "/w/out/keep/b"]
    writable = ["/w/out/a", "/tmp/x/a"]
    closed = ["/w/notes/b.md", "/w/.env.local", "/w/out/keep/a", "/w/out/../.env", "/w2"]
    paths = readable + writable + closed
    assert [path for path in paths if grant.may_read(Path(path))] == readable + writable
    assert [path for path in paths if grant.may_write(Path(path))] == writable


@needs_landlock
@pytest.mark.usefixtures("any_kernel")
def test_a_script_works_freely_in_its_folder(grant: Confinement) -> None:
    script = "mkdir a b; echo x > a/f; ln a/f b/f; mv b/f g; rm -r a b; cat g; echo e > /dev/stderr; exit 3"
    assert shell(grant, script) == CommandResult(3, "x\ne\n", timed_out=False)
    assert (grant.workspace / "step/g").read_text() == "x\n"


@needs_landlock
def test_the_kernel_and_the_file_tools_agree_on_every_file(grant: Confinement) -> None:
    for path in filter(Path.is_file, grant.workspace.parent.rglob("*")):
        assert grant.may_read(path) == (path.read_text() == "open"), path
        assert (shell(grant, f"cat '{path}'").exit_code == 0) == grant.may_read(path), path
        assert (shell(grant, f": >> '{path}'").exit_code == 0) == grant.may_write(path), path


@needs_landlock
@pytest.mark.parametrize("name", HIDDEN_FILES)
def test_a_hidden_file_stays_hidden_behind_links(grant: Confinement, name: str) -> None:
    (grant.workspace / "shortcut").symlink_to(name)
    (grant.workspace / "up").symlink_to("..")
    script = f"ln -s ../{name} soft; ln ../{name} hard; mv ../{name} moved; cat soft hard moved ../shortcut"
    output = shell(grant, script + " ../up/outside ../soul.md").output
    assert "secret" not in output
    assert output.endswith("open")


@needs_landlock
def test_a_granted_path_that_became_a_link_grants_nothing(grant: Confinement) -> None:
    (grant.workspace / "missing").symlink_to(".env")
    assert "secret" not in shell(grant, "cat ../missing ../.env").output


@needs_landlock
def test_names_in_a_hidden_folder_are_not_listed(grant: Confinement) -> None:
    output = shell(grant, "ls ../notes ../db").output
    assert "table.json" in output
    assert "pricing" not in output


@needs_landlock
@pytest.mark.parametrize(
    "action",
    [
        "open(p, 'a')",
        "os.truncate(p, 0)",
        "os.open(p, os.O_RDONLY | os.O_TRUNC)",
        "os.rename(p, 'x')",
        "os.replace('input', p)",
        "os.remove(p)",
        "os.link(p, 'x')",
    ],
)
@pytest.mark.usefixtures("any_kernel")
def test_a_read_only_file_cannot_be_changed(grant: Confinement, action: str) -> None:
    assert "Errno" in python(grant, f"import os; p = '../soul.md'; {action}").output
    assert (grant.workspace / "soul.md").read_text() == "open"


@needs_landlock
def test_a_workspace_inside_a_system_folder_is_carved_out(grant: Confinement) -> None:
    system = grant.for_system([grant.workspace.parent])
    assert system.may_read(grant.workspace.parent / "outside")
    assert not system.may_read(grant.workspace / "soul.md")


@needs_landlock
def test_nothing_of_the_parent_is_inherited_or_readable(grant: Confinement) -> None:
    assert run(grant, "env").output.splitlines() == [f"PATH={os.defpath}", f"TMPDIR={grant.write[0]}"]
    assert "Permission denied" in run(grant, "wc", "-c", f"/proc/{os.getpid()}/environ").output
    assert run(grant, "cat").output == ""
    with (grant.workspace / ".env").open() as file:
        os.set_inheritable(file.fileno(), True)
        assert "Bad file descriptor" in python(grant, f"import os; os.read({file.fileno()}, 9)").output


@needs_landlock
def test_root_loses_its_special_powers(grant: Confinement) -> None:
    assert "not permitted" in shell(grant, "chown 12345 input").output


@needs_landlock
def test_commands_on_many_threads_keep_their_own_grants(grant: Confinement) -> None:
    grants = [grant, replace(grant, hidden=())] * 4
    with ThreadPoolExecutor(4) as pool:
        codes = list(pool.map(lambda each: shell(each, "cat ../notes/pricing.md").exit_code, grants))
        assert pool.submit((grant.workspace / ".env").read_text).result() == "secret"
    assert codes == [1, 0] * 4


@needs_landlock
@pytest.mark.usefixtures("any_kernel")
@pytest.mark.parametrize("network", [False, True])
@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
def test_the_network_is_reached_only_when_granted(grant: Confinement, kind: int, network: bool) -> None:
    with socket.socket(socket.AF_INET, kind) as server:
        server.bind(("127.0.0.1", 0))
        if kind == socket.SOCK_STREAM:
            server.listen()
        code = (
            f"import socket; s = socket.socket(type={kind}); s.connect({server.getsockname()}); s.send(b'x')"
        )
        result = python(replace(grant, network=network), code)
    assert result.output == "" if network else "PermissionError" in result.output


@needs_landlock
def test_a_networked_script_has_the_host_names_and_certificates(grant: Confinement) -> None:
    code = "import ssl; print(open('/etc/hosts').read(), ssl.create_default_context().cert_store_stats())"
    outside = subprocess.run([sys.executable, "-c", code], env={}, capture_output=True, text=True, check=True)
    assert python(replace(grant, network=True), code).output == outside.stdout


@needs_landlock
@pytest.mark.usefixtures("any_kernel")
@pytest.mark.parametrize("network", [False, True])
@pytest.mark.parametrize("abstract", [False, True])
def test_other_programs_unix_sockets_are_closed(
    grant: Confinement, short_folder: Path, abstract: bool, network: bool
) -> None:
    address = "\0" * abstract + str(short_folder / "socket")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as server:
        server.bind(address)
        for client in ("socket(AF_UNIX, SOCK_DGRAM)", "socketpair(AF_UNIX, SOCK_DGRAM)[0]"):
            code = f"from socket import *; {client}.sendto(b'x', {address!r})"
            assert "PermissionError" in python(replace(grant, network=network), code).output


@needs_landlock
@pytest.mark.usefixtures("any_kernel")
def test_asyncio_and_multiprocessing_work_offline(grant: Confinement) -> None:
    code = """
import asyncio, multiprocessing
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(abs, [-1, -2]), asyncio.run(asyncio.sleep(0, "done")))
"""
    assert python(grant, code).output == "[1, 2] done\n"


@needs_landlock
def test_a_new_kernel_allows_a_command_its_own_sockets_but_no_signal_out(
    grant: Confinement, short_folder: Path
) -> None:
    if pytest.importorskip("py_landlock").get_abi_version() >= 9:
        code = "import multiprocessing as m; print(m.get_context('fork').Manager().list([1]))"
        assert python(replace(grant, write=(short_folder,)), code).output == "[1]\n"
    if pytest.importorskip("py_landlock").get_abi_version() >= 6:
        assert "not permitted" in shell(grant, f"kill -0 {os.getpid()}").output


@needs_landlock
def test_a_time_out_ends_children_and_keeps_the_output(grant: Confinement) -> None:
    result = run(grant, "sh", "-c", "sleep 600 & echo $!; wait", seconds=2)
    assert (result.exit_code, result.timed_out) == (137, True)
    eventually(lambda: has_ended(int(result.output)))


@needs_landlock
def test_children_end_when_the_command_exits(grant: Confinement) -> None:
    result = shell(grant, "sleep 600 & echo $!")
    assert (result.exit_code, result.timed_out) == (0, False)
    eventually(lambda: has_ended(int(result.output)))


@needs_landlock
def test_stopping_ends_children(grant: Confinement) -> None:
    stop = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(run, grant, "sh", "-c", "sleep 600 & echo $! > pid; wait", stop=stop)
        child = child_of(grant)
        stop.set()
        with pytest.raises(StoppedError):
            running.result()
    eventually(lambda: has_ended(child))


@needs_landlock
def test_children_end_when_hardwon_is_killed(grant: Confinement) -> None:
    code = """
import pathlib, threading
from hardwon.guard.confinement import Confinement
from hardwon.guard.quota import Quota
from hardwon.guard.sandbox import run_command
here = pathlib.Path.cwd()
argv = ["sh", "-c", "(setsid sleep 90 & echo $! > pid); sleep 90"]
grant = Confinement((), (here,), (), here, False)
quota = Quota(99, 9, 9)
run_command(argv, confinement=grant, cwd=here, env={}, seconds=60, quota=quota, stop=threading.Event())
"""
    with subprocess.Popen([sys.executable, "-c", code], cwd=grant.workspace / "step") as parent:
        child = child_of(grant)
        parent.send_signal(signal.SIGKILL)
    eventually(lambda: has_ended(child))


@needs_landlock
def test_long_output_keeps_both_ends_and_says_what_was_cut(grant: Confinement) -> None:
    output = shell(grant, "echo first; yes | head -c 5000000; echo last").output
    assert output.startswith("first\ny\n")
    assert output.endswith("y\nlast\n")
    assert f"[{5_000_011 - sandbox.MAX_OUTPUT_BYTES:,} bytes of output were cut here]" in output


@needs_landlock
def test_a_missing_program_is_a_failed_command(grant: Confinement) -> None:
    result = run(grant, "no-such-program")
    assert result.exit_code == 127
    assert result.output.startswith("Cannot run no-such-program")


def test_without_a_sandbox_commands_run_only_if_it_is_turned_off(
    grant: Confinement, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(sandbox, "sandbox_problem", lambda: "The kernel is too old")
    with pytest.raises(RefusedError, match=r'too old.*"sandbox": "off" in workflow\.json'):
        shell(grant, "true")
    stop = threading.Event()
    result = run_command(
        ["cat", ".env"], confinement=None, cwd=grant.workspace, env={}, seconds=60, quota=AMPLE, stop=stop
    )
    assert result.output == "secret"


@needs_landlock
def test_the_self_test_notices_a_sandbox_that_does_not_hold(monkeypatch: pytest.MonkeyPatch) -> None:
    start = sandbox._run
    monkeypatch.setattr(
        sandbox, "_run", lambda request, *rest: start(replace(request, confinement=None), *rest)
    )
    assert sandbox_problem.__wrapped__() == "A test command reached files outside its grant"


@needs_landlock
def test_a_venv_in_the_workspace_runs_without_exposing_it(grant: Confinement) -> None:
    root, library = grant.workspace, grant.workspace.parent / "library"
    venv.create(root, symlinks=True)
    library.mkdir()
    (library / "editable.py").write_text("print('imported')")
    paths = [library, root, root / "notes", root.parent, Path.home()]
    (next(root.glob("lib/*/site-packages")) / "editable.pth").write_text("\n".join(map(str, paths)))
    program = str(root / "bin/python")
    narrow = replace(grant, read=interpreter_paths(program, root), hidden=())
    assert run(narrow, program, "-c", "import editable, sqlite3, ssl").output == "imported\n"
    assert not any(narrow.may_read(path) for path in paths[1:])
    assert library not in interpreter_paths(program)


@pytest.mark.parametrize("program", ["no-such-python", "true"])
def test_a_bad_interpreter_is_named(program: str) -> None:
    with pytest.raises(InputError, match=f'Cannot run the interpreter "{program}"'):
        interpreter_paths(program)


def test_the_macos_profile_quotes_paths_and_leaves_out_what_is_hidden() -> None:
    root = Path('/opt/a "b" (c)')
    grant = Confinement((root,), (root / "step\\",), (root / ".env",), root, False, own=(root / "step\\",))
    lines = seatbelt.profile(grant).splitlines()
    read = "(allow file-read* file-map-executable (require-all"
    assert lines[:2] == ["(version 1)", "(deny default)"]
    not_env = r'(require-not (regex "^/opt/a \"b\" \\(c\\)/\\.env([-./].*)?$"))'
    workspace = next(line for line in lines if line.startswith(rf'{read} (subpath "/opt/a \"b\" (c)") '))
    assert not_env in workspace and "netrc" in workspace
    assert [line for line in lines if "file-write*" in line] == [
        r'(allow file-write* (require-all (subpath "/opt/a \"b\" (c)/step\\")))'
    ]
    system = next(line for line in lines if '(subpath "/opt")' in line)
    assert r'(require-not (regex "^/opt/a \"b\" \\(c\\)([-./].*)?$"))' in system
    assert "network" not in seatbelt.profile(grant)
    assert "(allow network-outbound" in seatbelt.profile(replace(grant, network=True))
