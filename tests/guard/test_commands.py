"""What a real command can and cannot do with the files that it is granted, and what it leaves behind."""

import os
import subprocess
import sys
import threading
import uuid
from dataclasses import dataclass, replace
from pathlib import Path

import psutil
import pytest

from hardwon.errors import RefusedError
from hardwon.guard import sandbox
from hardwon.guard.confinement import Confinement
from hardwon.guard.interpreter import interpreter_paths
from hardwon.guard.quota import Quota
from hardwon.guard.sandbox import CommandResult, run_command

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the broker is Linux's")
AMPLE = Quota(memory_mb=2048, processes=100, disk_mb=500)
SECRETS = ["app/svc/.env", "app/a/b/.env.local", "app/a/.ssh/config", "app/a/tls.key", "app/svc/.git/config"]
TOKEN = "hush-hush"
GIT = "git -c user.name=Test -c user.email=test@example.org"


@dataclass
class Step:
    """It writes its own folder and `app`, and reads `docs`."""

    root: Path
    files: Confinement | None

    def sh(self, script: str, quota: Quota = AMPLE, seconds: float = 60) -> CommandResult:
        home = str(self.root / "step")
        env = {"PATH": f"{Path(sys.executable).parent}:{os.defpath}", "HOME": home, "TMPDIR": home}
        return run_command(
            ["sh", "-c", script],
            confinement=self.files,
            cwd=self.root / "step",
            env=env | {"GIT_CONFIG_NOSYSTEM": "1"},
            seconds=seconds,
            quota=quota,
            stop=threading.Event(),
        )

    def works(self, script: str) -> str:
        done = self.sh(f"set -e\n{script}")
        assert done.exit_code == 0, done.output
        return done.output

    def python(self, code: str, quota: Quota = AMPLE) -> CommandResult:
        self.write("step/code.py", code)
        return self.sh("exec python -I -S code.py", quota)

    def write(self, name: str, text: str) -> Path:
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)
        return self.root / name

    def also_reads(self, name: str) -> "Step":
        assert self.files
        return replace(self, files=replace(self.files, read=(*self.files.read, self.root / name)))


@pytest.fixture
def step(tmp_path: Path) -> Step:
    root = tmp_path.resolve()
    own, read = root / "step", (root / "docs", *interpreter_paths(sys.executable))
    made = Step(root, Confinement(read, (own, root / "app"), (root / ".env",), root, False, own=(own,)))
    own.mkdir()
    for name in ("docs/guide.md", "app/svc/main.py", "outside.txt"):
        made.write(name, "print('open')\n")
    subprocess.run(["git", "init", "-q", root / "app/svc"], check=True)
    for name in (".env", *SECRETS[:-1]):
        made.write(name, f"-----BEGIN PRIVATE KEY-----\n{TOKEN}\n")
    with (root / SECRETS[-1]).open("a") as config:
        config.write(f'[remote "origin"]\n\turl = https://me:{TOKEN}@git.example/app\n# {TOKEN}\n')
        config.write(f"[http]\n\textraheader = Authorization: {TOKEN}\n")
    return made


@pytest.fixture(params=[9, 2, 1], ids=["this kernel", "Debian 12", "Ubuntu 22.04"])
def any_kernel(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(sandbox, "_NEWEST_ABI", request.param)


def is_alive(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.usefixtures("any_kernel")
def test_secret_files_cannot_be_read_or_changed_at_any_depth(step: Step) -> None:
    before = [(step.root / name).read_text() for name in SECRETS]
    script = f"""for name in {" ".join(SECRETS)}; do
        p=../$name; ln -sf $p soft; ln $p hard; mv $p moved; cat $p soft hard moved; echo > $p; rm -f $p
    done
    mv ../app/svc/.git ../app/svc/plain; mv ../app/a .; grep -r hush . ../app; cat ../app/svc/main.py"""
    output = step.sh(script).output
    assert TOKEN not in output and output.endswith("print('open')\n")
    assert [(step.root / name).read_text() for name in SECRETS] == before


def test_a_secret_file_cannot_be_reopened_through_a_descriptor(step: Step) -> None:
    code = "import os; open(f'/proc/self/fd/{os.open(\"../app/svc/.env\", os.O_PATH)}')"
    assert "PermissionError" in step.python(code).output


def test_a_secret_file_that_is_named_exactly_is_read(step: Step) -> None:
    output = step.also_reads("app/svc/.env").sh("cat ../app/svc/.env ../app/a/b/.env.local").output
    assert output.count(TOKEN) == 1


def test_a_secret_file_that_appears_while_the_command_runs_is_closed(step: Step) -> None:
    os.mkfifo(step.root / "step/turn")

    def add_secret() -> None:
        with (step.root / "step/turn").open("w"):
            step.write("docs/new/.env", TOKEN)

    owner = threading.Thread(target=add_secret, daemon=True)
    owner.start()
    assert step.sh("cat turn ../docs/new/.env").output == "cat: ../docs/new/.env: Permission denied\n"
    owner.join()


def test_a_command_uses_the_secret_files_that_it_makes(step: Step) -> None:
    assert step.works("echo a > .env; echo b > ../app/.env; cat .env ../app/.env") == "a\nb\n"
    assert step.sh("cat .env ../app/.env 2> /dev/null").output == "a\n"


@pytest.mark.usefixtures("any_kernel")
def test_git_tar_and_cp_work_beside_secret_files(step: Step) -> None:
    output = step.works(f"""
        cd ../app/svc
        printf '#!/bin/sh\\necho ran\\n' > run.sh; chmod +x run.sh; ./run.sh
        touch -d 2020-02-02 run.sh; mkdir -p bin/deep; cp -p run.sh bin; mv bin/run.sh bin/deep
        bin/deep/run.sh
        git add -A; {GIT} commit -qm First; git status --short; git ls-files; git remote get-url origin
        cd ../../step
        tar czf app.tgz -C ../app .; mkdir app; tar xzf app.tgz -C app; cp -a ../app copy; rm -r copy
        git clone -q ../app/svc ../app/clone; git -C ../app/clone config a.b c; mv ../app/a ../app/moved
    """)
    files = ["bin/deep/run.sh", "main.py", "run.sh"]
    assert output.split() == ["ran", "ran", *files, "https://git.example/app"]
    unpacked, original = (step.root / top / "svc/run.sh" for top in ("step/app", "app"))
    assert (unpacked.stat().st_mode, unpacked.stat().st_mtime) == (0o100755, original.stat().st_mtime)
    assert original.stat().st_mtime < 1.6e9 and not (unpacked.parent / ".env").exists()


def test_pip_and_pytest_work_beside_secret_files(step: Step) -> None:
    step.write("step/wheel/rate.py", "RATE = 3\n")
    facts = {"METADATA": "Metadata-Version: 2.1\nName: rate\nVersion: 1\n", "WHEEL": "Wheel-Version: 1.0\n"}
    for name, text in {**facts, "RECORD": ""}.items():
        step.write(f"step/wheel/rate-1.dist-info/{name}", text)
    step.write("app/svc/pytest.ini", "[pytest]\npythonpath = lib\n")
    step.write("app/svc/test_rate.py", "import rate\ndef test_rate(tmp_path): assert rate.RATE == 3\n")
    output = step.works("""
        cd wheel; python -m zipfile -c ../rate-1-py3-none-any.whl *; cd ../../app/svc
        python -m pip install -q --no-index --target lib ../../step/*.whl
        python -m pytest -q --disable-plugin-autoload
    """)
    assert "1 passed" in output


def test_a_long_folder_is_listed_whole_but_for_its_secrets(step: Step) -> None:
    names = [f"{'long-name-' * 10}{number}" for number in range(700)]
    for name in (*names, *(f".env.{number}" for number in range(20))):
        step.write(f"docs/many/{name}", "")
    assert sorted(step.works("ls -A ../docs/many").split()) == sorted(names)


def test_pipes_links_and_the_umask_behave_as_usual(step: Step) -> None:
    output = step.works("""
        mkfifo pipe; echo one > pipe & cat pipe; ln -s /dev/stdout log; echo two > log
        ln -s new dangling; echo three > dangling; cat new; bash -c 'cat <(echo four)'
        umask 077; mkdir private; touch private/file; stat -c %a private private/file; mkdir -p "$PWD/a/b"
    """)
    assert output.split() == ["one", "two", "three", "four", "700", "600"]


@pytest.mark.usefixtures("any_kernel")
def test_a_shell_finds_its_files_while_its_background_jobs_end(step: Step) -> None:
    output = step.works("touch file; for n in $(seq 60); do sleep 0.003 & echo * * *; done; wait")
    assert output.split() == ["file"] * 180


@pytest.mark.usefixtures("any_kernel")
def test_modes_times_and_attributes_change_only_where_writing_is_granted(step: Step) -> None:
    closed = [".env", "outside.txt", "docs/guide.md", "docs", "app/svc/.env"]
    before = [(step.root / name).stat().st_ctime_ns for name in closed]
    code = f"""
import os
for name in {[*closed, "app/svc/main.py"]}:
    os.symlink("../" + name, link := name.replace("/", "-") + ".link")
    done = 0
    for way in (lambda: "../" + name, lambda: link, lambda: os.open(link, os.O_RDONLY)):
        for change in (
            lambda p: os.chmod(p, 0o707), lambda p: os.utime(p, (1, 2)), os.utime,
            lambda p: os.chown(p, -1, os.getgid()),
        ):
            try:
                change(way())
                done += 1
            except PermissionError:
                pass
    try:
        os.setxattr(link, "user.note", b"x")
    except OSError:
        pass
    print(done)
"""
    assert step.python(code).output.split() == ["0"] * len(closed) + ["12"]
    assert [(step.root / name).stat().st_ctime_ns for name in closed] == before


def test_a_command_leaves_no_program_that_runs_as_its_owner(step: Step) -> None:
    assert step.works("touch program; chmod 6755 program; stat -c %a program") == "755\n"


@pytest.mark.usefixtures("any_kernel")
def test_a_command_signals_only_its_own_processes(step: Step) -> None:
    with subprocess.Popen(["sleep", "60"]) as other:
        output = step.sh(f"sleep 60 & kill $! && echo own; kill {other.pid} || echo other").output
        was_spared = other.poll() is None
        other.kill()
    assert was_spared and output.startswith("own") and output.endswith("other\n")


def test_shared_memory_is_the_commands_own_and_goes_with_it(step: Step) -> None:
    others, own = (Path("/dev/shm", f"hardwon-test-{uuid.uuid4()}") for _ in range(2))
    others.write_text(TOKEN)
    try:
        output = step.sh(f"cat {others}; rm -f {others}; echo mine > {own}; cat {own}").output
        assert TOKEN not in output and output.endswith("mine\n")
        assert others.exists() and not own.exists()
    finally:
        others.unlink(missing_ok=True)
        own.unlink(missing_ok=True)


@pytest.mark.parametrize("ending", ["exit", "time-out", "sandbox off"])
def test_a_detached_process_is_gone_when_the_command_returns(step: Step, ending: str) -> None:
    step = replace(step, files=None) if ending == "sandbox off" else step
    script = "mkfifo ready; (setsid sh -c 'echo $$ > ready; exec sleep 30' > /dev/null 2>&1 &); cat ready"
    done = step.sh(f"{script}; sleep 30", seconds=2) if ending == "time-out" else step.sh(script)
    assert not is_alive(int(done.output))


def test_a_command_ends_if_its_supervisor_is_killed(step: Step) -> None:
    os.mkfifo(step.root / "step/pids")
    pids: list[int] = []

    def kill_supervisor() -> None:
        pids.extend(map(int, (step.root / "step/pids").read_text().split()))
        psutil.Process(pids[0]).kill()

    threading.Thread(target=kill_supervisor, daemon=True).start()
    with pytest.raises(RefusedError, match="supervises the command was killed"):
        step.sh("mkfifo never; exec 3<> never; echo $PPID $$ > pids; read line <&3", seconds=30)
    for _ in range(500):
        if is_alive(pids[1]):
            threading.Event().wait(0.02)
    assert not is_alive(pids[1])


# Each does a small, fixed amount of work, so it is harmless where no limit holds.
@pytest.mark.parametrize(
    ("setting", "limit", "work"),
    [
        ("memory_mb", 30, "held = b'x' * 60 * 2**20"),
        ("processes", 3, "[subprocess.Popen(['sleep', '20'], start_new_session=True) for _ in range(5)]"),
        ("disk_mb", 1, "[pathlib.Path(f'../app/{n}').write_bytes(bytes(2**19)) for n in range(4)]"),
        ("disk_mb", 1, "held = tempfile.TemporaryFile(buffering=0); held.write(bytes(2**21))"),
        ("disk_mb", 1, "[pathlib.Path(str(n)).touch() for n in range(300)]"),
    ],
)
def test_a_command_that_passes_a_limit_is_ended(step: Step, setting: str, limit: int, work: str) -> None:
    code = f"import pathlib, subprocess, tempfile, time\n{work}\ntime.sleep(20)"
    done = step.python(code, replace(AMPLE, **{setting: limit}))
    assert done.exit_code == 137 and f"limits.{setting}" in str(done.passed_limit)


def test_only_what_a_command_adds_to_the_disk_counts(step: Step) -> None:
    step.write("app/large", "x" * 2**21)
    script = "echo >> ../app/large; for n in 1 2 3; do head -c 700000 /dev/zero > a; mv a b; rm b; done"
    small = replace(AMPLE, disk_mb=1)
    assert step.sh(script, small) == CommandResult(0, "", timed_out=False)
    assert step.sh("mkdir a; cp ../app/large a; mv a b", small).passed_limit
