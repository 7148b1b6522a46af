"""What the console's forms do: a new workflow, more items, and settings that stay."""

import io
import json
import os
from functools import partial

import pytest
from openpyxl import Workbook

from hardwon import ConflictError, InputError, Workspace
from hardwon.authoring import from_sheet
from hardwon.authoring.from_sheet import Picks
from hardwon.authoring.init import init
from hardwon.authoring.setup import connections, new, timing, values
from hardwon.authoring.setup.adding import Addition, add_items, preview_items
from hardwon.authoring.setup.connections import Source, Target
from hardwon.authoring.setup.intake import guess_mapping, intakes
from hardwon.authoring.setup.model import ModelChoice, keys_of, set_keys, set_model
from hardwon.authoring.setup.timing import Timing
from hardwon.authoring.setup.trying import try_item
from hardwon.authoring.setup.uploaded_rows import has_header, likeliest_sheet, rows_of_file, rows_of_paste
from hardwon.plan.schedules import Schedule
from hardwon.plan.settings import variables_in_file
from hardwon.plan.workflow import load
from hardwon.tables.row_files import read_rows
from hardwon.text.lists import list_as_text, list_in
from hardwon.web.served import Served

SHEET = "Ticket;Message;Queue\n007;Late;delivery\n008;Money back;Refunds\n009;Hi;Other\n010;Price?;\n"


@pytest.fixture
def triage(tmp_path):
    init(tmp_path / "triage", "triage")
    with Workspace.open(tmp_path / "triage") as workspace:
        yield workspace


def settings_of(workspace):
    return json.loads((workspace.root / "workflow.json").read_text())


def addition(workspace, text, name="more.csv", replace=False, **mapping):
    intake = intakes(load(workspace.root))[0]
    read = rows_of_file(name, text.encode(), intake.fields)
    return Addition(intake, name, read, guess_mapping(intake, read.rows) | mapping, replace)


def items_of(workspace, name="inbox.csv"):
    return read_rows(workspace.root / name).rows


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("Refunds, Delivery, Sales", ["Refunds", "Delivery", "Sales"]),
        (" Refunds,Delivery , refunds,\n", ["Refunds", "Delivery"]),
        ("- Lost, stolen\r\n\r\n- 007,\r\n", ["Lost, stolen", "007"]),
        ("Lost, stolen; Sales", ["Lost, stolen", "Sales"]),
        ('"Lost, stolen", 1, true', ["Lost, stolen", "1", "true"]),
        ("退款、配送", ["退款", "配送"]),
        ('["a;b", 2]', ["a;b", 2]),
    ],
)
def test_a_list_is_read_as_people_type_it(text, entries):
    assert list_in(text) == entries
    assert list_in(list_as_text(entries), entries) == entries


def test_a_workflow_from_a_file_has_her_choices_her_model_and_no_samples(tmp_path):
    served, watched = Served.at(tmp_path), []
    served.on_made = watched.append
    read = rows_of_file("Tickets.csv", SHEET.encode(), ())
    choices = {"Queue": ["Refunds", "Delivery", "Sales"], "Urgent": ["yes", "no"]}
    picks = Picks(["Queue", "Urgent"], "Ticket", ["Message"], choices, rules=["Prices go to Sales."])
    assert 'choices of Queue: "Other"' in from_sheet.foreseen("Tickets.csv", read, picks)["notices"][0]
    write = partial(from_sheet.make, file="Tickets.csv", read=read, picks=picks)
    name = served.make(
        "../My Desk", partial(new.fill, write=write, model=ModelChoice("openai:gpt-5", "sk-'1\\"))
    )

    workspace = served.get(name)
    assert watched == [workspace.root] == [tmp_path / "my-desk"] and workspace.check()["ok"]
    assert [(row["Ticket"], row["Queue"]) for row in workspace.tables.query("tickets")] == [
        ("007", "Delivery"),
        ("008", "Refunds"),
    ]
    assert workspace.tables.page("tickets")["choices"] == choices
    assert len(items_of(workspace, "items.csv")) == 4
    assert "- Prices go to Sales.\n" in workspace.steps.view("answer")["description"]
    assert variables_in_file(workspace.root) == {"OPENAI_API_KEY": "sk-'1\\"}
    assert (workspace.root / ".env").stat().st_mode & 0o077 == 0
    assert "sk-" not in json.dumps([workspace.diff(one["id"]) for one in workspace.log()])
    served.close()

    init(tmp_path / "a-copy", "blank")
    assert list(Served.at(tmp_path).folders) == ["my-desk"]


def test_a_workflow_that_is_refused_leaves_nothing(tmp_path):
    served = Served.at(tmp_path)
    (tmp_path / "photos").mkdir()
    blank = partial(new.for_chat, attached=None)
    for title, write, words in [
        ("Photos", blank, "is taken"),
        ("../..", blank, "a name"),
        ("x", partial(new.fill, write=blank, model=ModelChoice("openai:gpt-5")), "needs a key"),
        ("x", partial(new.for_chat, attached=("workflow.json", b"{}")), "Rename it"),
        ("x", partial(new.for_chat, attached=("../out.csv", b"a")), "Rename it"),
    ]:
        with pytest.raises(InputError, match=words):
            served.make(title, write)
    assert [one.name for one in tmp_path.iterdir()] == ["photos"] and not served.folders
    with pytest.raises(InputError, match="makes no new one"):
        Served().make("x", blank)


@pytest.mark.parametrize("template", ["triage", "research", "outreach"])
def test_a_template_comes_with_no_items_and_takes_hers(tmp_path, template):
    new.from_template(tmp_path, template)
    with Workspace.open(tmp_path) as workspace:
        (intake,) = intakes(load(tmp_path))
        assert items_of(workspace, intake.source) == [] and workspace.check()["ok"]
        add_items(workspace._ledger, addition(workspace, "Company,E-mail,About,Text\nA,a@a.example,b,c\n"))
        assert len(items_of(workspace, intake.source)) == 1 and workspace.check()["ok"]


def test_her_items_take_the_place_of_the_samples_as_one_change(triage):
    sample, before = items_of(triage)[0], items_of(triage)
    triage.tables.upsert("tickets", [sample | {"label": "repairs"}, {"id": "own", "text": "Mine"}])
    text = 'Export of March\n\nRef;Body;Shop;Label\n001;"=1+1, é\nand more";Leeds;\n002;Refund;York;BILLING\n'
    asked = addition(triage, text + "003;Hm;York;sales\n004; ;York;\n")
    assert asked.mapping == {"id": "Ref", "text": "Body", "label": "label"}
    assert preview_items(triage._ledger, asked).new == 2 and items_of(triage) == before

    told = add_items(triage._ledger, asked)
    assert (told.new, told.confirmed, told.changed) == (2, 1, [])
    assert all(
        words in " ".join(told.notices) for words in ("30 sample items", 'not "sales"', "1 row with no text")
    )
    assert items_of(triage) == [
        {"id": "001", "text": "=1+1, é\nand more", "Shop": "Leeds"},
        {"id": "003", "text": "Hm", "Shop": "York"},
    ]
    rows = triage.tables.query("tickets", explain=True)
    assert [(row["id"], row.get("label")) for row in rows] == [("own", None), ("002", "billing")]
    assert rows[1]["_pinned"] == ["label"]

    triage.undo(told.change)
    assert items_of(triage) == before and len(triage.tables.query("tickets")) == 2


def test_an_upload_adds_nothing_twice_and_replaces_nothing_unasked(triage):
    ledger = triage._ledger
    add_items(ledger, addition(triage, "id,text,label\n1,First,\n2,Second,billing\n"))
    again = add_items(ledger, addition(triage, "id,text\n1,First\n2,Second\n"))
    assert (again.new, again.known, again.change) == (0, 2, None)

    stale = add_items(ledger, addition(triage, "text,label\nFirst,\nSecond,returns\n"))
    assert (stale.known, stale.change) == (2, None) and "confirmed, which stays" in stale.notices[0]

    restarted = "id,text\n1,Thanks\n2,Thanks\n"
    with pytest.raises(InputError, match="have these keys already: 1, 2"):
        add_items(ledger, addition(triage, restarted))
    assert [add_items(ledger, addition(triage, restarted, id=None)).new for _ in range(2)] == [2, 0]
    add_items(ledger, addition(triage, "id,text\n1,Mended\n2,Other\n", replace=True))
    assert [row["text"] for row in items_of(triage)] == ["Mended", "Thanks", "Thanks", "Other"]
    assert triage.tables.query("tickets", explain=True)[0]["_pinned"] == []
    with pytest.raises(InputError, match="line 3: duplicate key"):
        add_items(ledger, addition(triage, "id,text\n5,a\n5,b\n"))


@pytest.mark.parametrize(
    "source",
    ["../out.csv", "{outside}/out.csv", "link.csv", "variables/variables.json", ".hardwon/x.csv", "a.xlsx"],
)
def test_an_upload_lands_only_among_the_workflows_own_data(triage, tmp_path, source):
    (tmp_path / "out.csv").write_text("id,text\n")
    (triage.root / "link.csv").symlink_to(tmp_path / "out.csv")
    plan = triage.root / "planning/plan.json"
    plan.write_text(plan.read_text().replace("{{INBOX}}", source.format(outside=tmp_path)))
    with pytest.raises(InputError, match="does not write"):
        add_items(triage._ledger, addition(triage, "id,text\n1,a\n"))
    assert (tmp_path / "out.csv").read_text() == "id,text\n"


def test_a_paste_is_lines_cells_or_rows_under_a_header():
    def rows(text):
        return [
            [*row.values()]
            for row in rows_of_paste(text, ["text"], with_header=has_header(text, ["text"])).rows
        ]

    assert rows('Late, again\n\n"Express" took days\n"Quoted"') == [
        ["Late, again"],
        ['"Express" took days'],
        ['"Quoted"'],
    ]
    assert rows('007\t"Two\nlines"\r\n008\tOne\r\n') == [["007", "Two\nlines"], ["008", "One"]]
    assert rows("No;TEXT\n007;a, b\n") == [["007", "a, b"]]
    assert rows('[{"body": "x"}]') == [["x"]]


def test_the_sheet_with_the_items_is_found_behind_a_cover():
    book, file = Workbook(), io.BytesIO()
    for row in (["Made by", "On"], ["Support", "Monday"]):
        book.active.append(row)
    tickets = book.create_sheet("March")
    for row in (["Tickets"], [], ["No", "Text"], [7, "a"], [8, "b"]):
        tickets.append(row)
    tickets["A4"].number_format = "000"
    book.save(file)
    sheets, sheet, read = likeliest_sheet("t.xlsx", file.getvalue(), ())
    assert (sheets, sheet, read.rows[0]) == (["Sheet", "March"], "March", {"No": "007", "Text": "a"})


def test_choices_are_kept_for_the_table_and_undone(triage):
    triage.tables.upsert("tickets", {"id": "1", "text": "a", "label": "billing"}, confirm=True)
    (was,) = values.choices_of(load(triage.root))
    told = values.set_choices(triage._ledger, was, "Refunds, Delivery, Sales")
    assert triage.tables.page("tickets")["choices"] == {"label": ["Refunds", "Delivery", "Sales"]}
    assert "billing is still the answer in 1 confirmed row" in told["warnings"][-1]
    with pytest.raises(ConflictError):
        values.set_choices(triage._ledger, was, "a, b")
    triage.undo(told["change"])
    assert values.choices_of(load(triage.root)) == [was]
    assert load(triage.root).plan("default", {"LABELS": "a, b"}).values["LABELS"] == ["a", "b"]


def test_choices_in_the_plan_take_their_table_along(project):
    project.triage(table={"row_schema": {"properties": {"label": {"enum": ["a", "b"]}}}})
    values.set_choices(project.workspace._ledger, values.choices_of(load(project.root))[0], "x\ny")
    project.workspace.tables.upsert("rows", {"id": "1", "label": "y"})
    assert project.workspace.tables.page("rows")["choices"] == {"label": ["x", "y"]}


def test_a_value_is_kept_for_the_groups_that_it_was_given_to(project):
    groups = [{"name": "a"}, {"name": "b", "values": {"TONE": "dry"}}]
    usual = [{"name": "TONE", "value": "warm"}, {"name": "SIZE", "value": 1}]
    project.write("variables/variables.json", {"variables": usual, "groups": groups})
    ledger = project.workspace._ledger
    values.set_variables(ledger, {"TONE": "007", "SIZE": "2"}, ["a", "b"])
    values.set_variables(ledger, {"SIZE": "3"}, ["b"])
    assert [load(project.root).variables.values_for(name) for name in ("", "a", "b")] == [
        {"TONE": "warm", "SIZE": 2},
        {"TONE": "007", "SIZE": 2},
        {"TONE": "007", "SIZE": 3},
    ]
    with pytest.raises(InputError, match="SIZE takes a number"):
        values.set_variables(ledger, {"SIZE": "many"})


def test_limits_and_instructions_are_kept_and_a_doubtful_number_is_refused(triage):
    values.set_limits(triage._ledger, {"usd": "$2.50", "tokens": "1,000,000", "turns": ""})
    assert settings_of(triage)["limits"] == {"seconds": 900, "tokens": 10**6, "usd": 2.5, "usd_per_day": 20}
    for text in ("2,500", "-1", "nan", "1e9"):
        with pytest.raises(InputError, match="Dollars a run"):
            values.set_limits(triage._ledger, {"usd": text})
    was = triage.steps.view("triage")["description"]
    values.set_instructions(triage._ledger, "triage", was.replace("Go by", "Judge by"), was=was)
    assert "Judge by" in (triage.root / "planning/steps/triage.md").read_text()
    with pytest.raises(ConflictError):
        values.set_instructions(triage._ledger, "triage", "Other", was=was)


def test_a_models_key_does_not_follow_it_to_another_server(triage):
    set_model(triage._ledger, ModelChoice("compat:a", "first-key", "http://one.example/v1"))
    set_model(triage._ledger, ModelChoice("compat:b"))
    assert variables_in_file(triage.root)["HARDWON_API_KEY"] == "first-key"
    set_model(triage._ledger, ModelChoice("compat:b", place="http://two.example/v1"))
    assert variables_in_file(triage.root) == {"HARDWON_BASE_URL": "http://two.example/v1"}
    os.environ["OPENAI_API_KEY"] = "the server's"
    with pytest.raises(InputError, match="its own OPENAI_API_KEY"):
        set_model(triage._ledger, ModelChoice("openai:gpt-5", "hers"))
    with pytest.raises(InputError, match="no use for PATH"):
        set_keys(triage._ledger, {"PATH": "/tmp"})
    assert settings_of(triage)["model"] == "compat:b"


def test_a_source_and_a_write_back_work_as_they_were_set_up(triage, model, service):
    model.always({"label": "billing"})
    service.pages["/tickets"] = {"data": [{"no": "7", "body": "Refund"}], "other": []}
    was = connections.sources_of(load(triage.root))["triage"]
    now = Source(
        "web",
        f"{service.url}/tickets",
        "text",
        {"id": "no", "text": "body"},
        items="data",
        secret="read-token",
    )
    connections.set_source(triage._ledger, "triage", was, now)
    target = Target(
        "tickets", service.url + "/t/{id}", "PUT", body='{"queue": "{label}"}', secret="write-token"
    )
    connections.set_write_back(triage._ledger, None, target)

    assert triage.run().status == "completed"
    assert [(one.method, one.path, one.headers["authorization"]) for one in service.requests] == [
        ("GET", "/tickets", "Bearer read-token"),
        ("PUT", "/t/7", "Bearer write-token"),
    ]
    assert service.requests[1].json == {"queue": "billing"}
    assert all(keys_of(load(triage.root)).values())

    (entry,) = settings_of(triage)["write_back"]
    moved = Target("tickets", "https://other.example/t", headers=Target.of(entry).headers)
    connections.set_write_back(triage._ledger, entry, moved)
    assert settings_of(triage)["write_back"] == [{"table": "tickets", "url": moved.url, "method": "POST"}]


def test_a_refused_connection_keeps_no_secret_and_a_mailbox_reads_back(triage):
    with pytest.raises(InputError):
        connections.set_write_back(
            triage._ledger, None, Target("tickets", "https://{id}.example/", secret="token")
        )
    assert not (triage.root / ".env").exists()
    was = connections.sources_of(load(triage.root))["triage"]
    for place in ("nowhere.csv", ".env"):
        with pytest.raises(InputError, match=place):
            connections.set_source(triage._ledger, "triage", was, Source("file", place, "text"))
    names = {"id": "id", "text": "subject"}
    mail = partial(
        Source, "mail", "imap.example.com", "text", names, user="help@shop.example", folder="To do"
    )
    connections.set_source(triage._ledger, "triage", was, mail(secret=" pass word"))
    assert connections.sources_of(load(triage.root)) == {"triage": mail()}
    assert variables_in_file(triage.root) == {"IMAP_EXAMPLE_COM_PASSWORD": " pass word"}


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        (Timing("weekly", "07:30"), "At 07:30 on Monday through Friday"),
        (Timing("weekly", "23:05", [6, 0]), "At 23:05 on Saturday and Sunday"),
        (Timing("monthly", "09:00", day_of_month="L"), "At 09:00 on the last day of every month"),
        (Timing("daily", "00:00"), "At 00:00 every day"),
        (Timing("hourly"), "At the start of every hour"),
        (Timing("cron", cron="*/15 * * * *"), "Every 15th minute of every hour"),
    ],
)
def test_a_schedule_reads_as_words_and_opens_as_it_was_saved(asked, words):
    schedule = Schedule(**timing.entry_for(asked, timezone="America/New_York"))
    assert schedule.in_words() == f"{words}, America/New York time"
    assert (Timing.of(schedule).repeat, Timing.of(schedule).line) == (asked.repeat, asked.line)


def test_a_schedule_is_changed_only_as_it_was_seen(triage):
    first = {"cron": "0 9 * * *", "overlap": "queue"}
    timing.set_schedule(triage._ledger, None, first)
    timing.set_schedule(triage._ledger, first, timing.entry_for(Timing("watch"), first, timezone="UTC"))
    with pytest.raises(ConflictError):
        timing.pause_schedule(triage._ledger, first, True)
    with pytest.raises(InputError, match="is not a cron line"):
        timing.entry_for(Timing("cron", cron="daily"))
    assert settings_of(triage)["schedules"] == [{"watch": True}]


def test_a_tried_item_is_answered_and_nothing_is_saved(triage, model):
    model.always({"label": "returns"})
    version = triage.version()
    told = try_item(triage._ledger, intakes(load(triage.root))[0], {"text": "Send it back"})
    assert (told["answer"], told["model_calls"]) == ({"label": "returns"}, 1)
    assert "Send it back" in model.requests[0]["messages"][-1]["content"]
    assert (triage.version(), triage.tables.query("tickets"), triage.runs()) == (version, [], [])
