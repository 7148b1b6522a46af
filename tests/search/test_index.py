"""With the real embedder."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from hardwon.errors import HardwonError, InputError
from hardwon.search import embedder, files
from hardwon.search.hit import Hit
from hardwon.search.index import Index

FOLDERS = ("knowledgebase", "learnings")
CAR, PETS, PRICING = "knowledgebase/car.md", "knowledgebase/notes/pets.md", "learnings/pricing.txt"
NOTES = {
    CAR: "# Car\n\n- The sedan needs new brake pads before winter.\n",
    PETS: "# Pets\n\n- Biscuit the beagle sees the vet on Tuesdays.\n",
    PRICING: "Acme charges $40 a seat each month.\n",
}
PROGRAM = """
import json, pathlib, sys
from hardwon.search.index import Index
root = pathlib.Path(sys.argv[1])
hits, notices = Index(root, ["knowledgebase", "learnings"], root / "state").search(sys.argv[2])
print(json.dumps([[hit.path for hit in hits], notices, "fastembed" in sys.modules]))
"""


def write(root, notes):
    for path, content in notes.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())


def found(index, query, **options):
    return [hit.path for hit in index.search(query, **options)[0]]


def in_process(root, query, **variables):
    command = [sys.executable, "-c", PROGRAM, str(root), query]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=True)
    assert done.stderr == ""
    return json.loads(done.stdout)


@pytest.fixture
def index(tmp_path):
    embedder.load()
    write(tmp_path, NOTES)
    with closing(Index(tmp_path, FOLDERS, tmp_path / "state")) as made:
        yield made


@pytest.fixture
def embedded(monkeypatch):
    seen, compute = [], embedder.compute
    monkeypatch.setattr(embedder, "compute", lambda texts: seen.extend(texts) or compute(texts))
    return seen


@pytest.mark.parametrize(
    ("query", "path"),
    [("braking", CAR), ("dog", PETS), ("subscription cost", PRICING), ("Who is Biscuit's vet?", PETS)],
)
def test_finds_by_stem_and_by_meaning(index, query, path):
    hits, notices = index.search(query)
    assert ([(hit.path, hit.text) for hit in hits], notices) == ([(path, NOTES[path].strip())], [])


def test_file_names_and_headings_count(index, tmp_path):
    write(tmp_path, {"learnings/zorblat_rules.md": "# Quennic\n\nGo slowly.\n\n# Other\n\nGo fast.\n"})
    assert found(index, "zorblat") == ["learnings/zorblat_rules.md"]
    assert index.search("quennic")[0][0].text == "# Quennic\n\nGo slowly."


@pytest.mark.parametrize("separator", ["\n", " "])
@pytest.mark.parametrize("query", ["violin", "musical instrument lessons"])
def test_gives_the_best_passage_from_deep_in_a_long_file(index, tmp_path, separator, query):
    lines = [f"Ana: Invoice {number} was filed with the tax office on time." for number in range(80)]
    lines += ["Bo: I began learning the violin.", "Ana: Is your violin teacher good?", "Bo: Yes, on violin."]
    text = separator.join(lines)
    write(tmp_path, {"knowledgebase/day.md": text})
    hit = index.search(query)[0][0]
    assert "violin" in hit.text and hit.text in text and len(hit.text) <= 400


@pytest.mark.parametrize(
    "query", ["", " \n", "?!*", '"', "\0", "\ud800", "what is the volcano", "xqzvk", "77"]
)
def test_empty_or_unrelated_query_has_no_hits(index, query):
    assert index.search(query) == ([], [])


@pytest.mark.parametrize(
    "query", ['"beagle', "beagle AND NOT", "NEAR(beagle, 2)", "words: -^beagle*", "\0beagle\udc80", "BEÁGLE"]
)
def test_operators_and_odd_characters_are_plain_text(index, query):
    assert found(index, query) == [PETS]


def test_long_query_is_cut_with_a_notice(index):
    hits, notices = index.search("beagle " + "".join(map(chr, range(0x4E00, 0x6000))) + " sedan")
    assert [hit.path for hit in hits] == [PETS]
    assert notices[0] == "Only the first 1,000 characters of the query were used."


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("北京", "zh"),
        ("猫", "zh"),
        ("タワー", "ja"),
        ("서울", "ko"),
        ("ข้าว", "th"),
        ("БОЛЬШАЯ", "ru"),
        ("किताब", "hi"),
    ],
)
def test_other_scripts_are_found_by_keywords(index, tmp_path, query, name):
    texts = {
        "zh": "我的猫住在北京市中心。",
        "ja": "東京タワーに行きました。",
        "ko": "서울에서 만나요",
        "th": "ฉันกินข้าวทุกวัน",
        "ru": "Москва большая",
        "hi": "यह किताब है",
    }
    write(tmp_path, {f"learnings/{key}.md": text for key, text in texts.items()})
    hits, notices = index.search(query)
    assert [hit.path for hit in hits] == [f"learnings/{name}.md"]
    assert notices == ["Searched by keywords alone. The embedder reads only the Latin alphabet."]


@pytest.mark.parametrize("names", ["a", "abc"])
def test_one_file_or_equal_files_score_zero_in_order_of_path(tmp_path, names):
    write(tmp_path, {f"learnings/{name}.md": "# Tea\nGreen." for name in names})
    hits, _ = Index(tmp_path, FOLDERS, tmp_path / "state").search("tea")
    assert hits == [Hit(f"learnings/{name}.md", "# Tea\nGreen.", 0.0) for name in names]


def test_limit_keeps_the_best(index):
    assert found(index, "sedan brake pads, Acme") == [CAR, PRICING]
    assert found(index, "sedan brake pads, Acme", limit=1) == [CAR]
    with pytest.raises(InputError, match="cannot be negative"):
        index.search("sedan", limit=-1)


@pytest.mark.parametrize("settled", [False, True])
def test_sees_edits_additions_renames_and_deletions(index, tmp_path, monkeypatch, settled):
    assert found(index, "beagle") == [PETS]
    if settled:
        monkeypatch.setattr(files, "_SETTLED_NS", 0)
        assert found(index, "beagle") == [PETS]
    before = (tmp_path / PETS).stat()
    write(tmp_path, {PETS: NOTES[PETS].replace("beagle", "parrot"), "learnings/new.md": "Use a lathe."})
    os.utime(tmp_path / PETS, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "parrot" in index.search("Biscuit")[0][0].text
    assert found(index, "lathe") == ["learnings/new.md"]
    (tmp_path / CAR).rename(tmp_path / "learnings/moved.md")
    (tmp_path / PRICING).unlink()
    assert found(index, "sedan Acme") == ["learnings/moved.md"]


def test_embeds_only_passages_that_changed(index, tmp_path, embedded):
    index.search("vet")
    embedded.clear()
    write(tmp_path, {PETS: NOTES[PETS] + "\n# Fish\n\nFeed daily.\n"})
    (tmp_path / CAR).rename(tmp_path / "learnings/moved.md")
    index.search("vet")
    Index(tmp_path, FOLDERS, tmp_path / "state").search("vet")
    assert embedded == ["# Fish\n\nFeed daily.", "vet", "vet"]


def test_settled_files_are_not_read_again(index, monkeypatch):
    monkeypatch.setattr(files, "_SETTLED_NS", 0)
    index.search("vet")
    monkeypatch.delattr(files, "read")
    assert found(index, "vet") == [PETS]


def test_hidden_linked_and_other_files_are_never_indexed(index, tmp_path):
    names = ["outside/a.md", "learnings/.a.md", "learnings/.old/a.md", "learnings/a.json"]
    write(tmp_path, dict.fromkeys(names, "zorblat"))
    (tmp_path / "learnings/link.md").symlink_to(tmp_path / "outside/a.md")
    (tmp_path / "learnings/folder").symlink_to(tmp_path / "outside")
    assert index.search("zorblat") == ([], [])
    assert Index(tmp_path, ["learnings/folder"], tmp_path / "other").search("zorblat") == ([], [])


def test_files_left_out_are_named_on_every_search(index, tmp_path):
    index.search("sedan")
    write(tmp_path, {CAR: b"sedan\0\x01\x02", "learnings/big.md": "sedan " * 200_000})
    os.mkfifo(tmp_path / "learnings/pipe.md")
    notices = [
        f"Not searched: {CAR} is binary, or text in an unknown encoding. Save it as UTF-8 text.",
        "Not searched: learnings/big.md is over 1 MiB. Split it into smaller files.",
        "Not searched: learnings/pipe.md is not a regular file.",
    ]
    assert index.search("sedan") == index.search("sedan") == ([], notices)


def test_unreadable_file_is_named(index, monkeypatch):
    real = os.open

    # Permissions do not stop root, which tests may run as.
    def refuse(path, *arguments, **options):
        if str(path).endswith(CAR):
            raise PermissionError(13, "Permission denied")
        return real(path, *arguments, **options)

    monkeypatch.setattr(os, "open", refuse)
    assert index.search("sedan") == ([], [f"Not searched: {CAR} cannot be read: Permission denied."])


def test_rejected_files_are_not_hits_or_notices_and_leave_the_limit_free(index, tmp_path):
    write(tmp_path, {"knowledgebase/secret.md": b"\0\x01\x02"})
    query = "sedan brake pads, Acme"
    assert found(index, query, limit=1) == [CAR]
    hits, notices = index.search(query, 1, lambda path: path.startswith("learnings/"))
    assert ([hit.path for hit in hits], notices) == ([PRICING], [])
    assert index.search(query, allow=lambda path: False) == ([], [])
    assert found(index, "dog") == [PETS]


@pytest.mark.parametrize(
    "harm",
    [
        "deleted",
        "overwritten",
        "truncated",
        "PRAGMA user_version = 999",
        "DROP TABLE passage_words",
        "DELETE FROM passages",
        "UPDATE vectors SET vector = x'00'",
    ],
)
def test_harmed_index_is_rebuilt(index, tmp_path, harm):
    expected, database = index.search("dog"), tmp_path / "state/index.sqlite"
    if harm == "deleted":
        shutil.rmtree(database.parent)
    elif harm == "overwritten":
        database.write_bytes(b"not a database" * 500)
    elif harm == "truncated":
        os.truncate(database, 9000)
    else:
        with closing(sqlite3.connect(database)) as connection:
            connection.executescript(harm)
    assert index.search("dog") == expected
    assert Index(tmp_path, FOLDERS, database.parent).search("dog") == expected


def test_state_that_cannot_be_written_is_an_error_that_names_it(index, tmp_path):
    (tmp_path / "state").touch()
    with pytest.raises(HardwonError, match=r"cannot be kept in .*state"):
        index.search("dog")


def test_threads_and_processes_share_one_index(index, tmp_path):
    def add_and_find(number):
        write(tmp_path, {f"learnings/{number}.md": f"Order 900{number}"})
        return found(index, f"900{number}")

    with ThreadPoolExecutor(6) as pool:
        others = [pool.submit(in_process, tmp_path, "beagle") for _ in range(2)]
        assert list(pool.map(add_and_find, range(20))) == [[f"learnings/{n}.md"] for n in range(20)]
        assert [other.result() for other in others] == [[[PETS], [], True]] * 2


def test_no_files_means_no_embedder(tmp_path):
    assert in_process(tmp_path, "dog") == [[], [], False]


def test_goes_on_with_keywords_until_the_embedder_can_be_loaded(index, tmp_path):
    requests = []

    class Down(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(503)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Down) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        variables = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
            "NO_PROXY": "127.0.0.1",
            "HARDWON_CACHE_DIR": str(tmp_path / "empty"),
        }
        try:
            for attempts, pause_is_over in [(1, False), (1, False), (2, True)]:
                if pause_is_over:
                    os.utime(tmp_path / "state/download-failed", (0, 0))
                paths, (notice,), _ = in_process(tmp_path, "beagle", **variables)
                assert paths == [PETS]
                assert notice.startswith("Searched by keywords alone. The embedder")
                assert sum("MiniLM" in path for path in requests) == attempts
        finally:
            server.shutdown()
    assert found(index, "dog") == [PETS]
