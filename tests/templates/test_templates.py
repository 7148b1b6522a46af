"""The development templates, run on a scratch repository."""

import json
import os
import shlex
import subprocess
import sys

import pytest
from fake_model import calls, item_of, results
from project import Done
from typer.testing import CliRunner

from hardwon.cli import app

FINDING = {"issue": "It skips one.", "title": "Off by one", "line": 2, "severity": "high", "fix": "Sum all."}
PITFALL = {"title": "Slices drop items", "issue": "x", "impact": "x", "resolution": "x", "prevention": "x"}
DECISION = {"title": "Sum with sum", "context": "x", "decision": "Use sum.", "consequences": "x"}
NOTHING = {"decisions": [], "patterns": []}
TOTAL = "def total(prices):\n    return sum(prices[1:])\n"
TEST = f"TEST={shlex.quote(sys.executable)} -c 'from src.prices import total; assert total([1, 2]) == 3'"


def cli(*arguments):
    result = CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)
    return Done(result.exit_code, result.stdout, result.stderr)


def edits(*triples):
    return {"edits": [{"path": p, "old": old, "new": new} for p, old, new in triples], "summary": "Edited."}


FIX = ("src/prices.py", "prices[1:]", "prices")


class Shop:
    def __init__(self, folder):
        self.folder, self.repo = folder, folder / "my repo"
        self.write({"src/prices.py": TOTAL, "src/users.py": "USERS = []\n", ".gitignore": "build/\n"})
        self.git("init", "-qb", "main")
        self.commit()

    def git(self, *arguments):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments]
        return subprocess.check_output(command, cwd=self.repo)

    def commit(self):
        self.git("add", ".")
        self.git("commit", "-qm", "Work")

    def write(self, files):
        for name, content in files.items():
            (self.repo / name).parent.mkdir(parents=True, exist_ok=True)
            (self.repo / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def files(self, without=".memory"):
        found = (path for path in self.repo.rglob("*") if path.is_file() and without not in path.parts)
        return {str(path.relative_to(self.repo)): path.read_bytes() for path in found}

    def run(self, template, *variables, code=0):
        if not (self.folder / template).exists():
            assert cli("init", self.folder / template, "-t", template, "--repo", self.repo).code == 0
        options = [one if one.startswith("--") else f"--var={one}" for one in variables]
        done = cli("run", "-w", self.folder / template, *options)
        assert done.code == code, done.out + done.err
        return done.out

    def out(self, template, name="report.md"):
        return (self.folder / template / "out" / name).read_text()


@pytest.fixture
def shop(tmp_path, model):
    return Shop(tmp_path.resolve())


def asked(request):
    return request["messages"][-1]["content"]


def test_a_reviews_pitfall_reaches_work_on_its_file_alone(shop, model):
    shop.write({"src/prices.py": TOTAL + "TAX = 1\n"})
    synthesis = {"keep": [1], "pitfalls": [PITFALL], "patterns": []}
    model.says({"findings": [FINDING]}, {"findings": []}, {"findings": [FINDING]}, synthesis)
    assert "Added 1 entry to the registry (PF-001)." in shop.run("code-review")
    assert item_of(model.requests[0])["diff"].endswith("2      return sum(prices[1:])\n3+ TAX = 1\n")
    assert "Findings: 1." in shop.out("code-review") and "Set aside" in shop.out("code-review")

    model.says(edits(("src/users.py", "", "ADMINS = []\n")), {"decisions": [DECISION], "patterns": []})
    assert "(ADR-001)" in shop.run("implement", "TASK=Add admins", "FILES=./src/users.py")
    assert "PF-001" not in str(model.requests[-2:])
    model.says(edits(("src/prices.py", "TAX = 1", "TAX = 2")), NOTHING)
    assert "Added 0 entries" in shop.run("implement", "TASK=Raise the tax", "FILES=src/prices.py")
    assert "PF-001: Slices drop" in asked(model.requests[-2]) and "ADR-001" in asked(model.requests[-2])

    model.says(edits(FIX), NOTHING)
    shop.run("resolve", "FINDINGS=../code-review", TEST)
    assert "`src/prices.py:2` (high) Off by one." in asked(model.requests[-2])
    assert (shop.repo / "src/prices.py").read_text() == TOTAL.replace("[1:]", "") + "TAX = 2\n"
    assert shop.git("rev-list", "--count", "HEAD") == b"1\n" and not shop.git("diff", "--cached")


def test_review_takes_a_branch_with_new_files_and_says_what_it_left_out(shop, model):
    shop.write({".env.example": "A=1\n", "old.txt": "one\ntwo\n", "gone.txt": "Gone.\n"})
    shop.commit()
    shop.git("switch", "-qc", "work")
    shop.git("mv", "old.txt", "moved.txt")
    shop.git("rm", "-q", "gone.txt")
    shop.write({"-a [b] å.txt": "Wide\r\n".encode("utf-16"), "src/users.py": "USERS = []\r\n"})
    shop.commit()
    long = "".join(f"line {n:0100}\n" for n in range(150))
    unfit = {"a.png": b"\x89PNG\0", "huge.txt": "x\n" * 300_000, "a\nb": "x", ".env.example": "A=hidden\n"}
    shop.write({"long.txt": long, "build/made.txt": "x", ".memory/knowledge/pitfalls.md": "# P\n", **unfit})
    (shop.folder / "secret").write_text("hidden")
    (shop.repo / "link").symlink_to(shop.folder / "secret")
    model.always({"findings": []})
    shop.run("code-review", "BASE=main")
    sent = {(item["path"], item["part"]): item["diff"] for item in map(item_of, model.requests)}
    assert sorted(sent) == [("-a [b] å.txt", 1), ("gone.txt", 1), ("long.txt", 1), ("long.txt", 2)]
    assert sent["-a [b] å.txt", 1] == "(new file)\n1+ Wide\n" and "hidden" not in str(model.requests)
    for why in ("is binary", "600,000 bytes", "control characters", "secrets", "link", "from old.txt"):
        assert why in shop.out("code-review")


def test_review_sees_the_callers_of_what_changed_and_can_read_them(shop, model):
    cart = "from prices import total\n\n\ndef due(cart):\n    return total(cart.prices)\n"
    tax = "class Tax {\n    static int rate(int year) {\n        return 20;\n    }\n}\n"
    shop.write({"src/cart.py": cart, "Tax.java": tax, "Bill.java": "int due = Tax.rate(2020);\n"})
    shop.write({"src/app.py": "import users\n"})
    shop.commit()
    shop.git("mv", "src/users.py", "src/people.py")
    shop.write(
        {".env": "total=hidden\n", "build/made.py": "total = 'hidden'\n", "secrets.toml": "total='hidden'"}
    )
    shop.write(
        {"src/prices.py": TOTAL.replace("(prices):", "(prices, tax):"), "Tax.java": tax.replace("20", "0")}
    )
    reads = [("read_file", {"path": f"{shop.repo}/{name}"}) for name in ("src/cart.py", ".env")]
    model.always(lambda sent: {"findings": []} if results(sent) else calls(*reads))
    shop.run("code-review")
    uses = {item["path"]: item["uses"] for item in map(item_of, model.requests)}
    assert "src/cart.py:5: return total(cart.prices)" in uses["src/prices.py"]
    assert uses["Tax.java"] == "Bill.java:1: int due = Tax.rate(2020);"
    assert uses["src/people.py"] == "src/app.py:1: import users"
    read, refused = results(model.requests[-1])
    assert read == cart and refused.startswith("Refused") and "=hidden" not in str(model.requests)
    assert "'hidden'" not in str(uses)


def test_an_empty_diff_and_bad_variables_cost_no_call(shop, model):
    assert "nothing-to-review" in shop.run("code-review")
    assert "nothing-to-resolve" in shop.run("resolve", "FINDINGS=../code-review")
    shop.write({"bad/out/findings.json": '[{"title": "No path"}]', "pasted.txt": "```json\n[{}]\n```\n"})
    for template, variable, message in (
        ("code-review", "BASE=--output=x", "is not a branch, tag or commit"),
        ("code-review", "REPO=../gone", "does not exist"),
        ("resolve", "FINDINGS=../my repo/bad", 'finding 1: needs a "path"'),
        ("resolve", "FINDINGS=../my repo/pasted.txt", 'finding 1: needs a "path"'),
        ("implement", "FILES=src/users.py", "--var TASK="),
    ):
        assert message in shop.run(template, variable, code=1)
    assert not model.requests and not (shop.folder / "gone").exists()


def test_edits_outside_the_repository_or_the_files_read_are_refused_with_all_the_rest(shop, model):
    shop.write({"build/kept.txt": "hidden"})
    (shop.repo / "src/out").symlink_to(shop.folder)
    before = shop.files()
    names = ["../x", f"{shop.folder}/x", "src/out/x", ".git/hooks/x", ".memory/knowledge/x", "build/x"]
    bad = [(name, "", "x") for name in (*names, "src/users.py")]
    broken = ("src/prices.py", "):", ")")
    model.says({"files": ["src/prices.py", "build/kept.txt", *names[:3]]}, edits(FIX, *bad), edits(broken))
    assert "would break its syntax" in shop.run("implement", "TASK=Fix total", code=1)
    refusals = asked(model.requests[-1]).partition("The edits were refused")[2]
    assert all(f"{name}: " in refusals for name, _, _ in bad) and "hidden" not in str(model.requests)
    assert shop.files() == before and not (shop.folder / "x").exists()


def test_failing_tests_get_a_second_attempt_and_the_patch_takes_both_back(shop, model):
    own = ("\ufeff" + TOTAL + "# Uncommitted: café\n").replace("\n", "\r\n")
    shop.write({"src/prices.py": own})
    before = shop.files()
    first = edits(
        ("src/prices.py", "):\n    return", "):\n    # All.\n    return"), ("src/a/b.py", "", "B\n")
    )
    model.says(first, edits(FIX), NOTHING)
    shop.run("implement", "TASK=Fix total", "FILES=src/prices.py", TEST)
    assert "AssertionError" in asked(model.requests[1])
    expected = own.replace("[1:]", "").replace("    return", "    # All.\r\n    return")
    assert shop.files() == before | {"src/prices.py": expected.encode(), "src/a/b.py": b"B\n"}
    subprocess.run(shlex.split(shop.out("implement").split("\n    ")[1].split("\n")[0]), check=True)
    assert shop.files() == before


def test_old_text_may_lack_blank_lines_but_must_be_there_once(shop, model):
    shop.write({"src/users.py": "A = 1  \n\n\nB = 1\nC = 2\n"})
    model.says(edits(("src/users.py", "= 1", "= 3")), edits(("src/users.py", "1\nB = 1", "3")), NOTHING)
    shop.run("implement", "TASK=x", "FILES=src/users.py")
    assert "is there 2 times" in asked(model.requests[1])
    assert shop.files()["src/users.py"] == b"A = 3\nC = 2\n"


def test_miscopied_old_text_is_answered_with_the_line_as_it_is(shop, model):
    model.says(edits(("src/prices.py", "    return sum(prices[1:]\n", "")), edits(FIX), NOTHING)
    shop.run("implement", "TASK=x", "FILES=src/prices.py")
    assert "The file has the line '    return sum(prices[1:])'" in asked(model.requests[1])


def test_a_new_file_in_the_top_folder_is_made(shop, model):
    model.says(edits(FIX, ("NEWS", "", "Fixed.\n")), NOTHING)
    shop.run("implement", "TASK=x", "FILES=src/prices.py")
    assert shop.files()["NEWS"] == b"Fixed.\n"


@pytest.mark.parametrize("sandbox", ["on", "off"])
def test_a_test_run_changes_nothing(shop, model, sandbox):
    cli("init", shop.folder / "implement", "-t", "implement", "--repo", shop.repo)
    settings = shop.folder / "implement/workflow.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"sandbox": sandbox}))
    before = shop.files(without=".hardwon")
    model.says(edits(FIX), {"decisions": [DECISION], "patterns": []})
    assert "Would add 1" in shop.run("implement", "TASK=x", "FILES=src/prices.py", "TEST=touch x", "--test")
    assert shop.files(without=".hardwon") == before and not (shop.folder / "implement/out").exists()


def test_a_specification_and_a_root_cause_reach_the_next_workflow(shop, model):
    lists = {"requirements": ["Take a percent."], "acceptance": ["It halves."], "questions": []}
    limits = {
        "constraints": [{"what": "Whole cents", "why": "x"}],
        "non_goals": [{"what": "Coupons", "why": "x"}],
    }
    model.says({"files": ["src/prices.py"]}, {"title": "Discounts", **lists, **limits})
    assert "Added 2 entries" in shop.run("specify", "TASK=Add discounts")
    cause = {
        "root_cause": "A slice.",
        "path": "src/prices.py",
        "line": 2,
        "title": "Slice",
        "fix": "Sum all.",
    }
    model.says(cause | {"impact": "x", "prevention": "x", "confidence": "high"})
    assert "(PF-001)" in shop.run("debug", TEST, "FILES=src/prices.py")
    assert "AssertionError" in asked(model.requests[-1])
    assert json.loads(shop.out("debug", "findings.json"))["findings"][0]["issue"] == "A slice."
    model.says({"files": ["src/prices.py"]}, edits(FIX), NOTHING)
    shop.run("implement", "SPEC=../specify")
    for text in ("Take a percent.", "ADR-002: Non-goal: Coupons", "PF-001: Slice"):
        assert text in asked(model.requests[-2])


def test_init_refuses_a_workspace_in_its_repository_and_names_the_variables(shop):
    os.symlink(shop.repo, shop.folder / "link")
    for folder, template, repo, message in (
        ("link/flows/a", "debug", shop.repo, "lies inside the repository"),
        ("a", "debug", shop.repo / "src", "is not the top folder"),
        ("a", "debug", shop.folder / "gone", "does not exist"),
        ("a", "triage", shop.repo, "--repo goes with"),
    ):
        done = cli("init", shop.folder / folder, "-t", template, "--repo", repo)
        assert done.code == 2 and message in done.err and not (shop.folder / folder).exists()
    assert '--var REPO=PATH --var BUG="..."' in cli("init", shop.folder / "a", "-t", "debug").out
    assert sorted(os.listdir(shop.folder / "a/code")) == ["read", "report", "shared", "start"]
    assert "--var REPO=PATH" in cli("run", "-w", shop.folder / "a").out
