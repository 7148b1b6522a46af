"""A folder or a glob of documents as a source."""

import io
import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pypdfium2
import pytest
from fake_model import item_of
from PIL import Image

from hardwon.errors import InputError
from hardwon.sources.documents import rows
from hardwon.sources.documents.formats import read_document
from hardwon.sources.mail import mail_fields
from hardwon.text.html import html_to_text

SAMPLES = Path(__file__).parent / "samples"
INVOICE = (SAMPLES / "invoice.pdf").read_bytes()
MAIL = b"""From: =?utf-8?q?J=C3=B6?= <jo@example.com>
Subject: =?koi8-r?b?8NLJ18XU?=
 again
Date: Tue, 5 Mar 2024 10:00:00 +0100
Content-Type: multipart/mixed; boundary=m

--m
Content-Type: multipart/alternative; boundary=a

--a
Content-Type: text/html

<p>Not this</p>
--a
Content-Type: text/plain; charset=iso-8859-1; format=flowed
Content-Transfer-Encoding: quoted-printable

It=92s one=20
line.
--a--
--m
Content-Type: text/plain
Content-Disposition: attachment; filename=log.txt

Nor this
--m
Content-Type: text/plain

Thanks
--m--
"""


def scan():
    Image.new("L", (60, 80)).save(made := io.BytesIO(), "PDF")
    return made.getvalue()


def folder(project, files, source="in", **for_each):
    project.triage(table={"key": ["path"]}, for_each={"source": source, "key": [], **for_each})
    for name, content in files.items():
        project.write(name, content)


def paths(project):
    return sorted(row["path"] for row in project.rows())


@pytest.mark.parametrize("name", ["invoice.pdf", "invoice.docx"])
def test_an_invoice_has_the_same_words_in_each_format(name):
    document = read_document((SAMPLES / name).read_bytes(), Path(name).suffix, name, None)
    assert " ".join(document.fields["text"].split()) == (
        "Müller & Söhne GmbH Invoice INV-0042 Date: 2024-03-05"
        " Item Amount Brake pads 120.50 € Total: 120.50 €"
    )


def test_tracked_changes_are_accepted_and_a_text_box_is_read_once():
    body = (
        "<d><p><t>Pay </t><del><t>90</t></del><ins><t>30</t></ins></p><Choice><p><t>Box</t></p></Choice>"
        "<Fallback><p><t>Box</t></p></Fallback>"
        "<tr><tc><p><t>a</t></p></tc><tc><p/></tc><tc><p><t>c</t></p></tc></tr></d>"
    )
    with zipfile.ZipFile(made := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", body)
    assert read_document(made.getvalue(), ".docx", "f", None).fields == {"text": "Pay 30\nBox\na\t\tc"}


def test_a_scanned_page_among_others_is_named():
    both = pypdfium2.PdfDocument(INVOICE)
    both.import_pages(pypdfium2.PdfDocument(scan()))
    both.save(made := io.BytesIO())
    document = read_document(made.getvalue(), ".pdf", "f", None)
    assert document.fields["text"].endswith("[Page 2 is a picture, which was not read.]")
    assert document.notices == ["f, page 2: a picture with no text, which is not read."]


@pytest.mark.parametrize("message", [MAIL, MAIL.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf\n" + MAIL])
def test_mail_is_decoded_and_its_plain_text_preferred(message):
    assert mail_fields(message, "f") == {
        "from": "Jö <jo@example.com>",
        "subject": "Привет again",
        "date": "2024-03-05T10:00:00+01:00",
        "text": "It\u2019s one line.\n\nThanks",
        "attachments": "log.txt",
    }


def test_mail_with_wrong_headers_keeps_its_text():
    message = "From: Zoë <\nDate: soon\nContent-Type: text/html; charset=none\n\n<p>Größe</p>".encode()
    assert list(mail_fields(message, "f").values()) == ["Zoë <", "", "soon", "Größe", ""]
    with pytest.raises(InputError, match="f is not a mail message"):
        mail_fields(b"Just some words.", "f")


def test_a_page_is_its_words():
    page = (
        "<style>p{}</style><![if x]><h1>A &amp; B</h1>1<b>2</b>\n 3<br>4<script>x</script><tr><td>a<td><td>c"
    )
    assert html_to_text(page) == "A & B\n\n12 3\n4\na\t\tc"
    stated = '<meta charset="windows-1250"><p>Ł</p>'.encode("cp1250")
    assert read_document(stated, ".html", "f", None) == ({"text": "Ł"}, [])


def test_a_bad_document_fails_alone_with_its_cause(project, model):
    model.always({"label": "a"})
    bad = {
        "in/scan.pdf": (scan(), "is a scan with no text"),
        "in/locked.pdf": ((SAMPLES / "locked.pdf").read_bytes(), "is locked with a password"),
        "in/locked.docx": ((SAMPLES / "locked.xlsx").read_bytes(), "is locked with a password"),
        "in/cut.pdf": (INVOICE[:500], "is damaged"),
        "in/cut.docx": (b"PK", "is damaged"),
        "in/blank.md": (b" \n", "has no text"),
    }
    good = {"in/a.PDF": INVOICE, "in/sub/b.eml": MAIL, "in/c.txt": "Hello"}
    folder(project, good | {name: content for name, (content, _) in bad.items()}, fields=["text"])
    run = project.run(code=1)
    assert (run["model_calls"], paths(project)) == (3, sorted(good))
    assert "6 of 9 items failed" in run["error"]
    for name, (_, cause) in bad.items():
        assert f"{name} {cause}" in json.dumps(run)

    project.workspace.tables.upsert("rows", [{"path": name, "label": "b"} for name in bad], confirm=True)
    assert project.run()["model_calls"] == 0


def test_neither_a_filter_nor_another_key_hides_a_bad_document(project, model):
    model.always({"label": "a"})
    files = {"in/a.eml": MAIL, "in/b.eml": b"?"}
    folder(project, files, key="subject", where={"text": {"contains": "thanks"}})
    assert "1 of 2 items failed: in/b.eml" in project.run(code=1)["error"]
    folder(project, files, where={"path": "in/a.eml"})
    project.run()


@pytest.mark.parametrize("source", [".", "**", "**/*.*", "*/*"])
def test_secrets_links_and_the_workspaces_own_files_are_never_items(project, model, source):
    model.always({"label": "a"})
    secrets = [
        ".env",
        "in/.env",
        "in/.git/a.txt",
        "in/prod.env",
        "in/id_rsa",
        "in/Passwords.txt",
        "in/~$a.docx",
    ]
    folder(project, {"in/a.md": "Hello", **dict.fromkeys(secrets, "TOKEN=hunter2")}, source)
    project.write("knowledgebase/notes/a.md", "# A note")
    (project.root / "inbox.csv").unlink()
    (project.root / "in/link.txt").symlink_to(project.root / ".env")
    os.mkfifo(project.root / "in/pipe.txt")
    project.run()
    assert "links and special files: in/link.txt, in/pipe.txt" in json.dumps(project.run())
    assert paths(project) == ["in/a.md"] and "hunter2" not in json.dumps(model.requests)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("in/*.md", ["in/B.MD", "in/a.md"]),
        ("in/**/*.py", ["in/[1]/d.py", "in/c.py"]),
        ("in/[1]", ["in/[1]/e.md"]),
        ("in/[1]/*.py", ["in/[1]/d.py"]),
        ("in/a.md", ["in/a.md"]),
    ],
)
def test_a_glob_picks_its_files(project, model, source, expected):
    model.always({"label": "a"})
    names = ["in/a.md", "in/B.MD", "in/c.py", "in/[1]/d.py", "in/[1]/e.md"]
    folder(project, dict.fromkeys(names, "Hello"), source)
    project.run()
    assert paths(project) == expected


@pytest.mark.parametrize(
    ("source", "cause"),
    [("gone/*.md", "is no file, folder"), (".git", "cannot be read"), ("*/../*.md", "cannot be read")],
)
def test_a_folder_that_cannot_be_a_source_is_an_error(project, source, cause):
    folder(project, {".git/a.md": "Hello"}, source)
    (error,) = project.workspace.check()["errors"]
    assert cause in error


def test_a_table_that_hides_a_folder_is_pointed_out(project, model):
    folder(project, {"rows/a.md": "Hello"}, "rows")
    assert 'write "./rows"' in project.workspace.check()["warnings"][0]


def test_a_rerun_parses_and_answers_only_what_changed(project, model, monkeypatch):
    model.always({"label": "a"})
    folder(project, {"in/a.pdf": INVOICE, "in/b.html": "<p>One"})
    project.run()
    project.write("in/b.html", "<p>Two")
    parsed = []
    monkeypatch.setattr(
        rows, "read_document", lambda *given: parsed.append(given[2]) or read_document(*given)
    )
    assert project.run()["model_calls"] == 1
    assert (parsed, item_of(model.requests[-1])) == (["in/b.html"], {"path": "in/b.html", "text": "Two"})
    assert len(list((project.root / ".hardwon/documents").rglob("*.json"))) == 2


def test_the_invoice_recipe_runs(tmp_path, model):
    page = (Path(__file__).parents[2] / "docs/recipes/invoices.md").read_text()
    for path, content in re.findall(r"^`([\w/.]+)`:\n\n```json\n(.*?)```", page, re.DOTALL | re.MULTILINE):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(content)
    (tmp_path / "invoices").mkdir()
    (tmp_path / "invoices/a.pdf").write_bytes(INVOICE)
    (tmp_path / "invoices/b.txt").write_text("Invoice INV-7\nTotal: 4000 €")

    def extract(request):
        number, total = re.search(r"(INV-\d+).*Total: ([\d.]+)", item_of(request)["text"], re.DOTALL).groups()
        found = {"supplier": "M", "number": number, "date": None, "total": float(total), "currency": "EUR"}
        return found | {"approval": "auto"}

    model.always(extract)
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = re.search(r"```sh\n(.*?)```", page, re.DOTALL)[1]
    done = subprocess.run(["sh", "-ec", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    saved = json.loads((tmp_path / "db/invoices.json").read_text())
    assert sorted((row["number"], row["total"], row["approval"]) for row in saved) == [
        ("INV-0042", 120.5, "auto"),
        ("INV-7", 4000, "manager"),
    ]
