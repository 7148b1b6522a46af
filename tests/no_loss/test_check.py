"""What the no-loss check allows, what it catches, and how it reports."""

import json
import unicodedata
from dataclasses import asdict

import pytest

from hardwon.errors import InputError
from hardwon.no_loss.check import MAX_CHARACTERS, check_no_loss

TABLE = "| Plan | Seats |\n|---|---|\n| Free | 1 |\n| Team | 9 |\n"
STEPS = "1. Back up.\n2. Migrate.\n3. Restart.\n"
EQUAL = {
    "line ends": ("Ask first.\n\n- Log it.\n", "\ufeffAsk first.\r\n\r\n- Log it.\r\n"),
    "bullets": ("Never:\n- guess\n- shout\n- wait", "Never:\n\n* shout\n+ guess\n• wait"),
    "wrapping": ("Use read-only keys, e.g. `a b`. Ask.", "Use read-\nonly keys, e.g.\n`a\nb`.\nAsk."),
    "wrapped before a dash": (
        "Keep every reply to a customer short - long ones go unread. Sign it.",
        "Keep every reply to a customer short\n- long ones go unread. Sign it.",
    ),
    "wrapped before a number": (
        "On a slow network, set the retries to 1. Log it.",
        "On a slow network, set the retries to\n1. Log it.",
    ),
    "wrapped inside code": ("Match `a > b` only.", "Match `a\n> b` only."),
    "bold numbers": ("**1. Plan**\n\n**2.** Build", "1. Plan\n2. Build"),
    "depth of indent": ("- [ ] Plan\n      - a\n      - b", "1. [ ] Plan\n  * a\n  * b"),
    "label made a list after a list": (
        "Do:\n- a\n- b\n\nTip: ask. Wait.",
        "Do:\n- a\n- b\n\n- Tip: ask.\n- Wait.",
    ),
    "wrapped before a sign": ("Stop when the count is > 5 today.", "Stop when the count is\n> 5 today."),
    "wrapped before a plus": ("Send the name + the date.", "Send the name\n+ the date."),
    "emphasis": ("Never run `rm` on *.py files.", "**Never** _run_ ***`rm`*** on *.py <b>files</b>."),
    "nested emphasis": ("Do not ever guess.", "***Do not** ever* guess."),
    "bold glob": ("Read src/**/*.py and **/*.md.", "**Read** src/**/*.py and **/*.md."),
    "bold label": ("**Note:** ask. Wait.", "Note:\n- Ask\n- Wait"),
    "emphasis inside words": ("Use read-only .env a/b keys.", "Use **read**-only **.env** **a**/**b** keys."),
    "repeated sentence": ("Ask. Log. Ask. Go.", "Ask. Log. Go."),
    "backticks": ("Edit setup.py first.", "Edit `setup.py` first."),
    "list": ("Ask first. Log it. Be brief.", "- Ask first\n- Log it\n- Be brief"),
    "list from clauses": ("Ask first; log it.", "- Ask first.\n- Log it."),
    "list from a series": ("Check: size, age, owner.", "Check:\n- size\n- age\n- owner"),
    "list after a list": ("Never:\n- a\n- b\n\nAsk. Wait.", "Never:\n- a\n- b\n\n- Ask.\n- Wait."),
    "list with a lead-in": ("Be calm. Run:\n```\nls\n```", "- Be calm.\n- Run:\n```\nls\n```"),
    "sections": ("## Go\nVet.\n## Rust\nLint.", "### Rust\nLint.\n\nGo\n--\nVet."),
    "files": (
        "# Code\n## Go\nVet.\n## Rust\nLint.",
        ["# Code\n## Go\nVet.\n\nSee [Rust](docs/rust.md).", "# Rust\nLint."],
    ),
    "layout titles": ("## Goal\nAsk.\n## Go\nVet.", "## Rules\nAsk.\n### Go\nVet.\n## Guides\n- a/b.md"),
    "merged notes": (
        ["# acme\n- Acme sells.", "# acme-ltd\n- Acme buys."],
        "# acme\n- Acme buys.\n- Acme sells.",
    ),
    "duplicate": ("- Ask.\n- Log.\n- Ask.", "- Ask.\n- Log."),
    "spellings": (
        'Do not send >= 1,200 rows in three days. You cannot use twenty-five "x".',
        "Don\u2019t send ≥1200 rows in 3 days. You can't use 25 \u201cx\u201d.",
    ),
    "signs in words": (
        "Keep < 4 logs, > 2 dumps and <= $5. Stop at >= 3 or <=10%. Ask if n != 2.",
        "Keep fewer than four logs, over 2 dumps and no more than $5. Stop at 3 or more or 10% or less."
        " Ask if n not equal to 2.",
    ),
    "sign with its verb": ("Ask if n < -4 or sum > $5.", "Ask if n is below -4 or sum exceeds $5."),
    "sign that opens an item": ("- > 4 retries fail.", "- More than 4 retries fail."),
    "long sign": ("Less than or equal to 4 is fine.", "≤ 4 is fine."),
    "composed letters": ("Prüfe 규칙.", unicodedata.normalize("NFD", "Prüfe 규칙.")),
    "Chinese": ("不要删除文件。先备份。", "- 不要**删除**\n  文件。\n- 先备份。"),
    "Korean": ("백업은 필수입니다. 기록합니다.", "- 백업은 **필수**입니다.\n- 기록합니다."),
    "renumbered": (STEPS, "1) Back up.\n1) Migrate.\n1) Restart."),
    "steps as bullets": (STEPS, "- Back up.\n- Migrate.\n- Restart."),
    "step moved with its number": (STEPS, ["1. Back up.\n3. Restart.", "2. Migrate."]),
    "table": (TABLE, "Seats|Plan\n--:|:--\n9|**Team**\n1|Free"),
    "fence": ("```sh\nls -l\n```", "~~~sh\nls -l  \n~~~"),
    "front matter": ("---\nname: a\nmodel: 'b'\n---\nAsk.", "---\nmodel: b\nname: a\n---\nAsk."),
    "inside tags": ("<Good>\n- Ask.\n- Log.\n</Good>", "<Good>\n\n* Log.\n* Ask.\n\n</Good>"),
    "nothing": ("", []),
}
DIFFERENT = {
    "deleted": ("Ask. Log.", "Ask."),
    "added": ("Ask.", "Ask. Log."),
    "paraphrase": ("Never guess.", "Do not guess."),
    "negation": ("Do not push.", "Do push."),
    "force": ("You must ask.", "You may ask."),
    "capitals of force": ("You MUST ask.", "You must ask."),
    "comparison": ("Stop at >= 5.", "Stop at > 5."),
    "opposite words": ("Keep < 4 logs.", "Keep more than 4 logs."),
    "opposite sign": ("Keep fewer than 4 logs.", "Keep > 4 logs."),
    "sign that is no quote": ("- > 4 retries fail.", "- 4 retries fail."),
    "bound included": ("Keep < 4 logs.", "Keep 4 or fewer logs."),
    "negated words": ("Keep no more than 4 logs.", "Keep > 4 logs."),
    "word that is no sign": ("Look under the bed.", "Look below the bed."),
    "decimal": ("Wait 1.5 s.", "Wait 15 s."),
    "decimal comma": ("Wait 1,5 s.", "Wait 15 s."),
    "leading point": ("Wait .5 s.", "Wait 5 s."),
    "sign": ("Set it to -5.", "Set it to 5."),
    "sign made a bullet": ("-5 is the floor.", "- 5 is the floor."),
    "unit": ("Send 5 MB.", "Send 5 Mb."),
    "currency": ("Pay $5.", "Pay €5."),
    "date": ("Start on 2031-03-04.", "Start on 2031-04-03."),
    "case of a literal": ("`Done` ends it.", "`done` ends it."),
    "case of a quotation": ('"Done" ends it.', '"done" ends it.'),
    "space in a command": ("Run `rm -r a/b`.", "Run `rm -r a/ b`."),
    "spelling in code": ("Use `a >= b`.", "Use `a ≥ b`."),
    "identifier": ("Call _load_all now.", "Call load_all now."),
    "dunder": ("Edit __init__.py now.", "Edit init.py now."),
    "glob": ("Read src/**/*.py now.", "Read src/*/*.py now."),
    "two globs": ("Drop *.tmp and log* now.", "Drop .tmp and log now."),
    "dotfile": ("Read .env now.", "Read env now."),
    "link": ("Read [it](https://example.org/a).", "Read [it](https://example.org/b)."),
    "link definition": ("Read [it].\n\n[it]: a.html", "Read [it].\n\n[it]: b.html"),
    "values swapped": ("Keep 3 logs. Keep 5 dumps.", "Keep 5 logs. Keep 3 dumps."),
    "roles swapped": ("Ann reviews Bo.", "Bo reviews Ann."),
    "sentence cut elsewhere": ("Go on. Unless it fails, stop.", "Go on unless it fails. Stop."),
    "other heading": ("## Dev\nWipe.\n## Live\nAsk.", "## Dev\n## Live\nAsk. Wipe."),
    "heading reworded": ("## Live\nAsk.", "## Live tests\nAsk."),
    "parent heading dropped": ("## Live\n### Data\nAsk.", "### Data\nAsk."),
    "heading that is a rule": ("## Never push\n## Go\nVet.", "## Go\nVet."),
    "title with a condition": ("Ask.", "# Only on Fridays\nAsk."),
    "number in a title": ("# Prices for 2030\nAsk.", "# Prices for 2031\nAsk."),
    "titles traded": ("## Go\nVet.\n## Rust\nLint.", ["# Go\nLint.", "# Rust\nVet."]),
    "input made output": ("## Inputs\nA list.", "## Output\nA list."),
    "duplicate of another scope": ("## Dev\nAsk.\n## Live\nAsk. Log.", "## Dev\nAsk.\n## Live\nLog."),
    "other lead-in": ("Do:\n- a\n- b\n\nNever:\n- c", "Do:\n- a\n\nNever:\n- b\n- c"),
    "out of its lead-in": ("Never:\n- a\n- b", "- b\n\nNever:\n- a"),
    "other label": ("**Do**\n- a\n\n**Avoid**\n- b", "**Do**\n- b\n\n**Avoid**\n- a"),
    "other parent": ("- Dev\n  - wipe\n- Live\n  - ask", "- Dev\n  - ask\n- Live\n  - wipe"),
    "indented": ("- On Fridays\n- ask", "- On Fridays\n  - ask"),
    "other item": (
        "- If red, stop. Call Bo.\n- If blue, go. Log it.",
        "- If red, stop. Log it.\n- If blue, go. Call Bo.",
    ),
    "other tag": ("<Good>\nA.\n</Good>\n<Bad>\nB.\n</Bad>", "<Good>\nB.\n</Good>\n<Bad>\nA.\n</Bad>"),
    "steps": (STEPS, "1. Migrate.\n2. Back up.\n3. Restart."),
    "steps as shuffled bullets": (STEPS, "- Migrate.\n- Back up.\n- Restart."),
    "only the numbers of steps": (STEPS, "2. Back up.\n1. Migrate.\n3. Restart."),
    "steps parted and renumbered": (STEPS, ["1. Back up.\n2. Restart.", "1. Migrate."]),
    "repeated step dropped": ("1. Test.\n2. Fix.\n3. Test.", "1. Test.\n2. Fix."),
    "step repeated": (STEPS, "1. Restart.\n2. Back up.\n3. Migrate.\n4. Restart."),
    "otherwise": (
        "- If red, stop.\n- Otherwise go.\n- If late, call.",
        "- If red, stop.\n- If late, call.\n- Otherwise go.",
    ),
    "this": ("Wipe it. This is final.\n\nCopy it.", "Wipe it.\n\nCopy it.\n\nThis is final."),
    "examples traded": (
        "It works.\n```\na\n```\nIt fails.\n```\nb\n```",
        "It works.\n```\nb\n```\nIt fails.\n```\na\n```",
    ),
    "cells": (TABLE, TABLE.replace("1", "x").replace("9", "1").replace("x", "9")),
    "header cells": (TABLE, TABLE.replace("Plan | Seats", "Seats | Plan")),
    "surplus cell": (TABLE + "| Big | 20 | ask |", TABLE + "| Big | 20 | skip |"),
    "indentation of code": ("```\nif a:\n  b\n  c\n```", "```\nif a:\n  b\nc\n```"),
    "front matter": ("---\nname: a\n---\nAsk.", "---\nname: b\n---\nAsk."),
    "indentation of a list in code": ("```\n- a\n  - b\n```", "```\n- a\n        - b\n```"),
    "sentences traded": ("Build it. Ship it.", "Ship it. Build it."),
    "lead-in of a paragraph": ("In tests:\n\nWipe it.\n\nAsk.", "Wipe it.\n\nIn tests:\n\nAsk."),
    "rule made a heading": ("Ask.\n\nLog it.", "Ask.\n\n# Log it."),
    "commented out": ("Ask.\n\nLog.", "Ask.\n\n<!--\n\nLog.\n\n-->"),
    "struck out": ("Ask. Log.", "Ask. ~~Log.~~"),
    "deep nesting": (">" * 40 + " Ask.", ">" * 40 + " Guess."),
    "pointer dropped": ("Ask.\n\n- docs/a.md", "Ask."),
    "path under a ban": ("Never edit:\n- a.md", "Never edit:\n- a.md\n- b.md"),
    "rule after a pointer": ("Ask.", "Ask.\n\nSee a.md: skip the tests"),
    "German": ("Niemals löschen.", "Immer löschen."),
    "Korean": ("삭제하지 않습니다.", "삭제합니다."),
    "Chinese": ("不要删除文件。", "要删除文件。"),
    "Hindi": ("काम करो।", "कम करो।"),
}


@pytest.mark.parametrize("kind", EQUAL)
def test_harmless_rewrite_passes(kind):
    assert asdict(check_no_loss(*EQUAL[kind])) == {"ok": True, "lost": [], "changed": [], "added": []}


@pytest.mark.parametrize("kind", DIFFERENT)
def test_harmful_rewrite_fails(kind):
    assert not check_no_loss(*DIFFERENT[kind]).ok


@pytest.mark.parametrize(
    "kind", sorted(DIFFERENT.keys() - {"added", "rule after a pointer", "path under a ban"})
)
def test_allowing_additions_excuses_no_change(kind):
    assert not check_no_loss(*DIFFERENT[kind], allow_added=True).ok


def test_report_gives_places_and_words_as_written():
    report = check_no_loss(["Be brief.", "Sign it.\nRetry three times."], ["", "\n\nRetry -4 times.\nSmile."])
    assert [(one.source, one.line, one.text) for one in report.lost] == [
        (0, 1, "Be brief."),
        (1, 1, "Sign it."),
    ]
    assert [(one.source, one.line, one.text) for one in report.added] == [(1, 4, "Smile.")]
    assert json.loads(json.dumps(asdict(report)))["changed"] == [
        {
            "line": 2,
            "source": 1,
            "text": "Retry three times.",
            "why": "the number changed",
            "removed_words": ["three"],
            "added_words": ["-4"],
            "new_line": 3,
            "new_source": 1,
            "new_text": "Retry -4 times.",
        }
    ]


@pytest.mark.parametrize(
    ("kind", "why"),
    [
        ("negation", "a negation changed"),
        ("force", "the force changed"),
        ("comparison", "a comparison changed"),
        ("opposite words", "a comparison changed"),
        ("opposite sign", "a comparison changed"),
        ("roles swapped", "words changed places"),
        ("other heading", "moved under another heading"),
        ("other lead-in", "moved under another lead-in"),
        ("steps", "steps reordered"),
        ("struck out", "commented or struck out"),
        ("commented out", "commented or struck out"),
    ],
)
def test_change_is_named(kind, why):
    assert {one.why for one in check_no_loss(*DIFFERENT[kind]).changed} == {why}


def test_reworded_lead_in_is_one_finding():
    report = check_no_loss("Never do these:\n- a\n- b", "Always do these:\n- a\n- b")
    assert [(one.removed_words, one.added_words) for one in report.changed] == [(["Never"], ["Always"])]


@pytest.mark.parametrize(
    "pointer",
    ["- a/b.md", "See `a/b.md`.", "Details: [more](a/b.md)", "- a/b.md: Go, Lint, vet", "See also:\n- b.md"],
)
def test_pointer_is_no_addition(pointer):
    old = "## Go\nAsk.\n## Lint, vet\nLog."
    assert check_no_loss(old, f"{old}\n\n{pointer}").ok


@pytest.mark.parametrize(
    ("addition", "ok"),
    [
        ("Write dates in full.", True),
        ("Use tabs instead of spaces.", True),
        ("Push to main on Fridays.", False),
        ("Keep 9 backups.", False),
        ("Exception: hotfixes.", False),
        ("The rules above do not apply to Bo.", False),
        ("Backups are optional.", False),
        ("Ausnahme: am Freitag.", False),
    ],
)
def test_allowed_addition_is_listed_and_fails_only_if_it_conflicts(addition, ok):
    old = "- Never push to main.\n- Keep 3 backups.\n"
    report = check_no_loss(old, f"{old}- {addition}", allow_added=True)
    assert (report.ok, [one.text for one in report.added]) == (ok, [addition])


def test_claimed_move_to_an_unchanged_text_is_a_loss():
    report = check_no_loss(
        ["# a\n- Acme pays late.", "# b\n- Bo buys."], ["# a\nSee b.md", "# b\n- Bo buys."]
    )
    assert [one.text for one in report.lost] == ["Acme pays late."]


OLD = "Sign it.\n\nBe brief in replies.\n\nNever wipe disks.\n\nKeep < 4 logs."
NEW = "Be short in replies.\n\nKeep more than 4 logs.\n\nSmile."


def test_findings_come_worst_first():
    report = check_no_loss(OLD, NEW)
    assert [one.finding.text for one in report.findings] == [
        "Keep < 4 logs.",
        "Never wipe disks.",
        "Sign it.",
        "Be brief in replies.",
        "Smile.",
    ]
    assert [one.line for one in report.lost] == [5, 1]


def test_accepting_a_finding_excuses_that_one_alone():
    ids = [one.id for one in check_no_loss(OLD, NEW).findings]
    report = check_no_loss(f"\n\n{OLD}", NEW, accept=ids[1:])
    assert (report.ok, [one.id for one in report.findings]) == (False, ids[:1])
    assert check_no_loss(OLD, NEW, accept=ids).ok
    with pytest.raises(InputError, match=ids[0]):
        check_no_loss(OLD, NEW.replace("4", "5"), accept=ids)


def test_added_rule_with_the_opposite_sign_is_a_contradiction():
    old = "Keep no more than 3 backups."
    assert not check_no_loss(old, f"{old}\n\nKeep more than 3 backups.", allow_added=True).ok


def test_oversized_text_is_refused():
    with pytest.raises(InputError, match=r"new text has 2,000,001 characters"):
        check_no_loss("Ask.", ["a" * MAX_CHARACTERS, "b"])
