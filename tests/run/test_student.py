"""The student in real runs, with the real embedder and a model that knows each item's answer."""

import csv
import io
import itertools
import random
import time

import pytest
from fake_model import Raw, call, item_of, results
from messages import USUAL, messages

from hardwon.ledger.change import Author
from hardwon.tables import merge
from hardwon.tables.declarations import parse_tables
from hardwon.text.json_schema import form_of

QUEUE = {"enum": [*USUAL, "recipe"]}


class Desk:
    """A triage workflow. An item is a dict of columns, with its right answer under "answer"."""

    def __init__(self, project, model):
        self.project, self.model, self.truth, self._ids = project, model, {}, itertools.count()
        self.lanes = 1
        self.says = lambda item, answer: answer
        model.always(lambda request: self.says(item_of(request), self.truth[self._mark(item_of(request))]))
        self.plan()

    def plan(self, fields=("text",), answer=None, reviewed=None, max_error=0.1, table=None, **step):
        answer = answer or {"label": QUEUE}
        precedents = {
            "table": "rows",
            "match": "text",
            "answer": reviewed or [*answer],
            "max_error": max_error,
        }
        each = {"fields": [*fields], "concurrency": self.lanes}
        self.project.triage(
            0, table, each, validation_schema=form_of(**answer), precedents=precedents, **step
        )

    def confirm(self, items):
        rows = [{**row, **self.truth[self._mark(row)]} for row in self._rows(items)]
        self.project.workspace.tables.upsert("rows", rows, confirm=True)

    def put(self, items):
        self.rows, text = self._rows(items), io.StringIO()
        writer = csv.DictWriter(text, self.rows[0])
        writer.writeheader()
        writer.writerows(self.rows)
        self.project.write("inbox.csv", text.getvalue())

    def run(self, items, *arguments, code=0):
        self.put(items)
        run = self.project.run(*arguments, code=code)
        self.notices = " ".join(run["steps"][0]["notices"])
        return run

    def saved(self):
        by_id = {row["id"]: row for row in self.project.rows(explain=True)}
        return [by_id[row["id"]] for row in self.rows]

    def wrong(self):
        pairs = zip(self.rows, self.saved(), strict=True)
        return [got for row, got in pairs if not self.truth[self._mark(row)].items() <= got.items()]

    def who(self):
        return [row["_answered"]["by"] for row in self.saved()]

    def _rows(self, items):
        rows = []
        for item in items:
            item = item if isinstance(item, dict) else {"text": item[0], "answer": {"label": item[1]}}
            rows.append({"id": f"m{next(self._ids)}"} | {k: v for k, v in item.items() if k != "answer"})
            self.truth[self._mark(rows[-1])] = item["answer"]
        return rows

    def _mark(self, row):
        return tuple(sorted((name, str(value)) for name, value in row.items() if name != "id"))


@pytest.fixture
def desk(project, model, monkeypatch):
    # Audits are drawn by the run's id.
    monkeypatch.setattr("hardwon.ledger.runs.new_id", map("run-{}".format, itertools.count()).__next__)
    return Desk(project, model)


MESSAGES = messages(700)


def half_wrong(item, answer):
    return {"label": "recipe"} if random.Random(item["text"]).random() < 0.5 else answer


def test_a_long_first_run_hands_over_to_the_student_as_it_goes(desk, database_url):
    desk.lanes = 4
    desk.plan()
    run = desk.run(MESSAGES[:200])
    assert run["from_precedents"] > 60 and len(desk.wrong()) <= 20 and run["from_model"] >= 24
    assert run["model_calls"] == run["from_model"] == 200 - run["from_precedents"]
    assert run["audits"] == sum(row["_answered"].get("asked") == "audit" for row in desk.saved())
    assert run["steps"][0]["student"]["bound"] <= 0.1 and "The student is on. It agrees" in desk.notices
    assert "never seen the choice recipe" in desk.notices
    with desk.project.workspace._ledger.database.read() as connection:
        kept = connection.exec_driver_sql("SELECT table_name FROM hw_rows").scalars().all()
    assert sum(name.startswith("@answers/") for name in kept) == run["from_model"]


@pytest.mark.parametrize("change", ["description", "guide", "choices", "model", "undo"])
def test_what_other_instructions_taught_is_set_aside(desk, change):
    guided = "Label it.\n\n## Guides\n- learnings/_global/references/rules.md\n"
    desk.project.write("learnings/_global/references/rules.md", "Go by the need.")
    desk.plan(description=guided)
    first = desk.run(MESSAGES[:80])
    assert first["from_precedents"]
    if change == "description":
        desk.plan(description="Be brief. " + guided)
    elif change == "guide":
        desk.project.write("learnings/_global/references/rules.md", "Go by the tone.")
    elif change == "choices":
        desk.plan(description=guided, answer={"label": {"enum": [*USUAL, "other"]}})
    elif change == "undo":
        desk.project.workspace.undo(first["run_id"])
    run = desk.run(MESSAGES[80:95], *(["--model", "compat:other"] if change == "model" else []))
    assert run["from_model"] == 15 and (change == "undo" or "sets aside" in desk.notices)


def test_drift_turns_it_off_within_the_run(desk):
    desk.run(MESSAGES[:150])
    swapped = {"login": "parcel", "parcel": "login"}
    desk.run([(text, swapped.get(label, label)) for text, label in MESSAGES[150:400]])
    assert "have drifted" in desk.notices and len(desk.wrong()) < 60
    desk.run([(text, swapped.get(label, label)) for text, label in MESSAGES[550:600]])
    assert len(desk.wrong()) <= 3


def test_a_correction_outranks_what_the_model_taught(desk):
    desk.run(MESSAGES[:150])
    about_pins = [(text, "invoice") for text, _ in messages(900, 1) if "account PIN" in text]
    desk.confirm(about_pins[:3])
    desk.run(about_pins[3:13])
    assert len(desk.wrong()) <= 1


def test_the_models_record_is_learned_once_and_a_weak_model_is_overruled(desk, model):
    desk.says = half_wrong
    desk.lanes = 2
    desk.plan(max_error=0.01)
    desk.confirm(MESSAGES[:60])
    first = desk.run(MESSAGES[60:120])
    assert 30 <= first["record_calls"] <= 60 and first["items"] == 60
    assert first["model_calls"] == first["record_calls"] + first["from_model"] == len(model.requests)
    for request in model.requests[: first["record_calls"]]:
        shown = [turn["content"] for turn in request["messages"] if turn["role"] == "user"]
        assert len(shown) == len(set(shown)) == 5
    assert len(desk.project.rows()) == 120
    desk.project.workspace.undo(first["run_id"])
    desk.run(MESSAGES[120:180])
    asked = [item_of(request)["text"] for request in model.requests]
    assert len(asked) == len(set(asked)) and desk.who().count("precedents") >= 25
    assert "as well as the model on 60 confirmed rows" in desk.notices


def test_the_record_is_taken_from_a_score_that_asked_the_same(desk, model):
    desk.says = half_wrong
    desk.confirm(MESSAGES[:60])
    assert desk.project.workspace.score()["candidates"][0]["model_calls"] == 60
    run = desk.run(MESSAGES[60:120])
    assert run["record_calls"] == 0 and len(model.requests) == 60 + run["from_model"]
    assert "as well as the model on 60 confirmed rows" in desk.notices


def test_record_calls_leave_most_of_a_limit_to_the_items(desk):
    desk.says = half_wrong
    desk.project.write("workflow.json", {"limits": {"tokens": 4400}})
    desk.confirm(MESSAGES[:60])
    assert 1 <= desk.run(MESSAGES[60:80])["record_calls"] <= 12


@pytest.mark.parametrize("confirms_the_rest", [False, True])
def test_corrections_count_against_the_model_only_beside_confirmations(desk, confirms_the_rest):
    desk.says = half_wrong
    desk.plan(max_error=0.01)
    desk.run(MESSAGES[:80])
    reviewed = desk.saved() if confirms_the_rest else desk.wrong()
    fixes = [{"id": row["id"], "label": dict(MESSAGES)[row["text"]]} for row in reviewed]
    desk.project.workspace.tables.upsert("rows", fixes, confirm=True)
    assert (desk.run(MESSAGES[80:120])["from_precedents"] > 0) == confirms_the_rest


def test_no_value_is_taken_from_another_item(desk):
    desk.plan(answer={"label": QUEUE, "order": {"type": "string"}})
    items = [
        {"text": f"{text} Order {n}.", "answer": {"label": label, "order": str(n)}}
        for n, (text, label) in enumerate(MESSAGES[:80])
    ]
    desk.confirm(items[:60])
    run = desk.run([*items[60:], items[0]])
    assert desk.who() == ["model"] * 20 + ["precedents"] and not desk.wrong() and not run["record_calls"]
    assert "The answer has order, which is read out of the item" in desk.notices


def test_rows_are_whole_when_only_some_choices_are_reviewed(desk):
    desk.plan(answer={"label": QUEUE, "tags": {"type": "array", "items": QUEUE}}, reviewed=["label"])
    desk.project.workspace.tables.upsert(
        "rows", [{"id": text, "text": text, "label": label} for text, label in MESSAGES[:30]], confirm=True
    )
    run = desk.run([{"text": t, "answer": {"label": one, "tags": [one]}} for t, one in MESSAGES[20:150]])
    assert run["from_precedents"] > 20 and all(row["tags"] == [row["label"]] for row in desk.saved())


def test_every_column_counts(desk):
    desk.plan(fields=["ref", "plan", "seats", "text"], answer={"urgent": {"type": "boolean"}}, max_error=0.05)
    chance, items = random.Random(0), []
    for text, label in MESSAGES[:400]:
        plan, seats = chance.choice(["free", "team"]), chance.randint(1, 200)
        urgent = (plan == "team" and label == "login") or seats > 150
        columns = {"ref": f"{chance.getrandbits(40):x}", "plan": plan, "seats": seats, "text": text}
        items.append({**columns, "answer": {"urgent": urgent}})
    desk.confirm(items[:300])
    run = desk.run([*items[300:], {**items[300], "plan": "enterprise"}])
    assert run["from_precedents"] > 35 and len(desk.wrong()) <= 5 and desk.who()[-1] == "model"


def test_it_learns_a_script_that_the_embedder_does_not_know(desk):
    chance = random.Random(0)
    words = {
        "login": "密码 登录 账号 验证码",
        "parcel": "包裹 快递 物流 发货",
        "invoice": "发票 账单 收据 税号",
    }
    fillers = ["你好", "请问", "我的", "今天", "谢谢", "怎么办", "有问题", "麻烦看看"]
    labels = chance.choices([*words], k=160)
    items = [
        ("".join(chance.sample(fillers, 3) + chance.sample(words[one].split(), 2)), one) for one in labels
    ]
    desk.confirm(items[:120])
    assert desk.run(items[120:])["from_precedents"] > 15 and len(desk.wrong()) <= 2


@pytest.mark.parametrize("count", [4, 150])
def test_negations_strangers_and_empty_texts_go_to_the_model(desk, count):
    desk.confirm([("Please cancel my subscription.", "cancel"), ("I don't use it, cancel it.", "cancel")])
    desk.confirm(MESSAGES[:count])
    odd = [
        "Please do not cancel my subscription.",
        "Don't close down the membership.",
        "",
        "Can I freeze soup?",
    ]
    run = desk.run([*((text, "recipe") for text in odd), *MESSAGES[200:210]])
    assert desk.who()[:4] == ["model"] * 4 and (run["from_precedents"] > 0) == (count == 150)


@pytest.mark.parametrize("count", [2, 60])
@pytest.mark.parametrize("in_text", [True, False])
def test_an_amount_unlike_those_of_its_look_alikes_goes_to_the_model(desk, count, in_text):
    desk.plan(["text"] if in_text else ["text", "amount"], {"label": {"enum": ["auto", "manager"]}})

    def claim(what, amount, label):
        columns = {"text": f"{what}, {amount:,} dollars"} if in_text else {"text": what, "amount": amount}
        return {**columns, "answer": {"label": label}}

    desk.confirm(claim("Taxi to the airport", 20 + 2 * n, "auto") for n in range(count))
    desk.confirm(claim("Flight to Berlin", 900 + 7 * n, "manager") for n in range(count))
    usual = [claim("Taxi to the airport", 31 + 2 * n, "auto") for n in range(10)]
    run = desk.run([claim("Taxi to the airport", 4000, "manager"), *usual])
    assert desk.who()[0] == "model" and (run["from_precedents"] > 0) == (count == 60)


def test_one_class_alone_teaches_nothing(desk):
    logins = messages(80, topics=["login"])
    desk.confirm(logins[:60])
    assert desk.run(logins[60:])["from_model"] == 20 and "the same answer" in desk.notices


def test_fields_that_the_schema_does_not_name_are_not_lost(desk):
    loose = {"type": "object", "properties": {"label": QUEUE}, "required": ["label"]}
    precedents = {"table": "rows", "match": "text", "answer": "label", "max_error": 0.1}
    desk.project.triage(for_each={"fields": ["text"]}, validation_schema=loose, precedents=precedents)
    desk.says = lambda item, answer: {**answer, "summary": item["text"]}
    assert desk.run(MESSAGES[:60])["from_model"] == 60 and "also have summary" in desk.notices


def test_writes_by_tool_are_not_lost(desk, model):
    desk.plan(config={"tools": ["db_upsert"]})
    desk.project.tables(rows={}, seen={})

    def reply(request):
        text = item_of(request)["text"]
        done = {"label": dict(MESSAGES)[text]}
        return done if results(request) else call("db_upsert", table="seen", rows=[{"id": text}])

    model.always(reply)
    desk.run(MESSAGES[:40])
    assert len(desk.project.rows("seen")) == 40 and "writes rows or notes by tool" in desk.notices


def test_a_failed_call_is_no_mistake_of_the_models(desk, model):
    desk.plan(max_error=0.01)
    desk.confirm(MESSAGES[:60])
    confirmed = dict(MESSAGES[:60])
    desk.says = lambda item, answer: Raw({"error": {}}, 400) if item["text"] in confirmed else answer
    run = desk.run(MESSAGES[60:80])
    assert run["from_model"] == 20 and 1 <= run["record_calls"] <= 2


@pytest.mark.parametrize("has_vectors", [False, True])
def test_with_no_embedder_the_model_is_asked(desk, monkeypatch, tmp_path, has_vectors):
    desk.confirm(MESSAGES[:60])
    if has_vectors:
        desk.run(MESSAGES[70:71])
    monkeypatch.setenv("HARDWON_CACHE_DIR", str(tmp_path / "empty"))
    monkeypatch.setenv("HF_ENDPOINT", desk.model.url)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    desk.put([*MESSAGES[60:70], MESSAGES[0]])
    printed = desk.project.start("run").communicate()[0]
    assert desk.who() == ["model"] * 10 + ["precedents"] and "The student is off. The embedder" in printed


def test_training_is_kept_and_a_damaged_file_is_made_again(desk):
    desk.confirm(MESSAGES[:100])
    desk.run(MESSAGES[100:101])
    (file,) = (desk.project.root / ".hardwon/student").glob("*.confirmed.npz")
    file.rename(away := file.with_name("away"))
    desk.project.run()
    assert not file.exists()
    away.rename(file)
    for path in (file, desk.project.root / ".hardwon/search/vectors.sqlite"):
        path.write_bytes(b"x" * 100 + path.read_bytes()[100:5000])
    desk.run(MESSAGES[103:113])
    assert "training file was damaged" in desk.notices and not desk.wrong()
    files = {path: path.stat().st_mtime_ns for path in file.parent.iterdir()}
    desk.run(MESSAGES[113:116])
    assert {path: path.stat().st_mtime_ns for path in files} == files


def test_a_killed_run_goes_on_with_what_it_had_learned(desk, model):
    desk.put(MESSAGES[:200])
    child = desk.project.start("run")
    while len(model.requests) < 35 and child.poll() is None:
        time.sleep(0.005)
    child.kill()
    child.wait()
    run = desk.project.run(command="resume")
    assert run["from_precedents"] > 60 and len(model.requests) <= run["from_model"] + 2
    assert len(desk.project.rows()) == 200 and len(desk.wrong()) <= 20


@pytest.mark.parametrize("table", [{}, {"merge": "append"}, {"merge": "append", "key": []}])
def test_rows_that_were_copied_from_look_alikes_are_answered_again(desk, table):
    desk.plan(table=table)
    desk.put(MESSAGES[:3])
    listed, gone, confirmed = desk.rows
    workspace = desk.project.workspace
    declared = parse_tables({"tables": {"rows": {"key": ["id"], **table}}})["rows"]
    origin = {"by": "precedents", "precedents": ["7"], "confidence": 0.8, "run": "old", "step": "work"}
    with workspace._ledger.change(Author("step:work"), "Copied") as change:
        merge.write_as_step(
            change, declared, [{**row, "label": "recipe"} for row in desk.rows], "default", origin, {}
        )
    (shown,) = workspace.tables.page("rows", {"id": confirmed["id"]})["rows"]
    workspace.tables.confirm_rows("rows", {shown["key"]: shown["data"]})
    desk.project.write("inbox.csv", f'id,text\n{listed["id"]},"{listed["text"]}"\n')
    run = desk.project.run()
    assert run["model_calls"] == 2 and "2 unconfirmed rows" in run["steps"][0]["notices"][0]
    assert [row["label"] for row in desk.project.rows()] == [MESSAGES[0][1], MESSAGES[1][1], "recipe"]
    assert gone["id"] not in [row["id"] for row in desk.project.output(run)]
    assert desk.project.run()["model_calls"] == 0
