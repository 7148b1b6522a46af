"""Feeds and JSON over HTTP as sources."""

import gzip
import os
import threading
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from fake_model import item_of
from web_server import Answer, WebServer

from hardwon import network

TOKEN = "tok-5ec2e7-0123"
AUTHORIZED = {"headers": {"Authorization": "Bearer ${DESK_TOKEN}", "X-Key": "${DESK_TOKEN}"}}
LOGIN = '<!DOCTYPE html><html><form><input name="p" type="password"></form></html>'


def tickets(*ids):
    return [{"id": one, "text": f"ticket {one}"} for one in ids]


@pytest.fixture
def source(project, model, service):
    def named(path="/t", **fetch):
        os.environ["DESK_TOKEN"] = TOKEN
        project.triage(for_each={"source": service.url + path, **({"fetch": fetch} if fetch else {})})
        model.always({"label": "a"})

    return named


def ids(project):
    return sorted(row["id"] for row in project.rows())


def everything_stored(project):
    return b"".join(path.read_bytes() for path in project.root.rglob("*") if path.is_file())


def test_pages_are_followed_by_path_and_by_link_header(project, service, source):
    source(items="data.tickets", next="@odata.nextLink", **AUTHORIZED)
    service.pages = {
        "/t": {"data": {"tickets": tickets(1, 2)}, "@odata.nextLink": "?page=2"},
        "/t?page=2": Answer(
            {"data": {"tickets": tickets(2, 3)}}, headers={"Link": '</t?page=3>; rel="next"'}
        ),
        "/t?page=3": {"data": {"tickets": tickets(4)}, "@odata.nextLink": None},
    }
    done = project.cli("run")
    assert ids(project) == [1, 2, 3, 4] and "had 1 item on two pages" in done.err
    assert [sent.headers["authorization"] for sent in service.requests] == [f"Bearer {TOKEN}"] * 3
    assert project.run()["model_calls"] == 0


def test_a_cursor_goes_into_the_named_parameter(project, service, source):
    service.pages = {
        "/t?open=1": {"results": tickets(1), "more": {"after": "a/b=="}},
        "/t?open=1&start=a%2Fb%3D%3D": {"results": tickets(2), "more": None},
    }
    source("/t?open=1", next="more.after")
    assert "fetch.cursor" in project.run(code=1)["error"]
    source("/t?open=1", next="more.after", cursor="start")
    project.run()
    assert ids(project) == [1, 2]


@pytest.mark.parametrize(
    "following", [lambda sent: "/t", lambda sent: f"{sent.path}?x"], ids=["itself", "anew"]
)
def test_a_page_that_leads_to_itself_ends_the_paging(project, service, source, following):
    source(next="next")
    service.otherwise = lambda sent: {"items": tickets(1), "next": following(sent)}
    assert "the paging ends there" in project.cli("run").err
    assert ids(project) == [1] and len(service.requests) <= 2


@pytest.mark.parametrize("how", ["redirect", "next"])
def test_another_host_is_sent_no_header(project, service, source, how):
    source(next="next", **AUTHORIZED)
    with WebServer() as other:
        other.otherwise = tickets(2)
        moved = Answer(status=302, headers={"Location": other.url, "Set-Cookie": "session=1"})
        service.otherwise = moved if how == "redirect" else {"items": tickets(1), "next": other.url}
        project.run()
    [sent] = other.requests
    assert not {"authorization", "x-key", "cookie"} & sent.headers.keys() and 2 in ids(project)


def test_a_link_that_takes_a_secret_to_another_host_is_not_followed(project, service, source):
    source("/t?key=${DESK_TOKEN}")
    with WebServer() as other:
        service.otherwise = lambda sent: Answer(status=301, headers={"Location": other.url + sent.path})
        assert "another host" in project.run(code=1)["error"]
    assert not other.requests and TOKEN.encode() not in everything_stored(project)


def test_a_secret_that_the_service_repeats_is_not_stored_or_shown(project, model, service, source):
    source(**AUTHORIZED)
    service.queue = [Answer({"error": f"bad token {TOKEN}"}, 401)]
    done = project.cli("run")
    assert "401" in done.err and "Check the token" in done.err and TOKEN not in done.out + done.err
    service.otherwise = [{"id": 1, "link": f"/t/1?key={TOKEN}"}]
    project.run(command="resume")
    assert TOKEN not in str(model.requests) and TOKEN.encode() not in everything_stored(project)


def test_a_token_that_is_written_out_is_in_no_record(project, service, source):
    source(f"/t?api_key={TOKEN}")
    project.write(
        "workflow.json", {"write_back": [{"table": "rows", "url": f"{service.url}/?token={TOKEN}"}]}
    )
    service.queue = [Answer(status=404), [], [{"id": 1, "link": f"/t/1?api_key={TOKEN}"}]]
    printed = "".join(project.cli("run").err for _ in range(3))
    assert service.requests[-1].path == f"/?token={TOKEN}" and TOKEN not in printed
    records = (path for folder in ("db", "runs") for path in (project.root / folder).rglob("*"))
    assert not [path for path in records if path.is_file() and TOKEN.encode() in path.read_bytes()]


def test_failures_that_may_pass_are_tried_again_after_the_wait_that_was_asked(service):
    class Waits(threading.Event):
        def wait(self, seconds):
            waited.append(round(seconds, -1))

    waited, soon = [], format_datetime(datetime.now(UTC) + timedelta(seconds=61), usegmt=True)
    service.queue = [
        Answer(status=429, headers={"Retry-After": "20"}),
        Answer(status=503, headers={"Retry-After": soon}),
        Answer(status=None),
        Answer(b"[1", headers={"Content-Length": 50}),
    ]
    with network.Client("It", 5, Waits()) as client:
        assert client.send("GET", service.url, {}).status == 200
    assert waited == [20, 60, 0, 0]


def test_a_resumed_run_sees_the_items_that_it_fetched(project, model, service, source):
    source()
    service.otherwise = tickets(1, 2)
    model.always(lambda request: {"label": "a" if item_of(request)["id"] == 1 else "wrong"})
    project.run(code=1)
    service.otherwise = tickets(3)
    model.always({"label": "b"})
    project.run(command="resume")
    assert ids(project) == [1, 2] and len(service.requests) == 1


@pytest.mark.parametrize(
    ("fetch", "answer", "told"),
    [
        ({"items": "tickets"}, LOGIN, "sent a login page, not JSON"),
        ({}, LOGIN, "sent a login page, not a feed or JSON"),
        ({"items": "tickts"}, {"tickets": [], "users": []}, 'no list at "tickts". Name one of its lists'),
        ({}, {"ok": False, "error": "invalid_auth"}, "invalid_auth"),
        ({}, {"errors": [{"id": 1, "message": "no"}]}, "is not a list"),
        ({}, '[{"id": 1}, {"id"', "not valid JSON"),
        ({}, [{"id": 1}, {"text": "x"}], 'page 1, item 2: the key "id" is missing'),
        ({}, Answer(status=429, headers={"Retry-After": "3600"}), "a wait of 3,600 seconds"),
        ({}, Answer(status=302, headers={"Location": "/t"}), "redirects more than"),
        ({}, Answer(gzip.compress(b" " * 2**21), headers={"Content-Encoding": "gzip"}), "over 1 MiB"),
        ({"seconds": 0.05}, lambda _: threading.Event().wait(0.5), "did not answer within 0.05 seconds"),
        ({}, '<rss version="2.0"><channel><item><title>Cut sh', "is cut short"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_bad_answer_names_its_cause(project, model, service, source, monkeypatch, fetch, answer, told):
    monkeypatch.setattr(network, "MAX_BYTES", 2**20)
    source(**fetch)
    service.otherwise = answer
    assert told in project.run(code=1)["error"]
    assert not model.requests


def test_an_empty_source_says_so(project, service, source):
    source()
    service.otherwise = {"tickets": []}
    done = project.cli("run")
    assert done.code == 0 and "/t has no items." in done.err


RSS = """<?xml version="1.0" encoding="windows-1251"?><rss version="2.0"><channel><title>News</title>
<item><guid isPermaLink="false">007</guid><title>Посылка &amp; co</title><link>/p/7</link>
<pubDate>Mon, 02 Mar 2026 09:30:00 +0100</pubDate>
<description><![CDATA[<p>One <b>two</b></p><script>x()</script><p>3 &lt; 4</p>]]></description></item>
</channel></rss>""".encode("cp1251")
ATOM = """\ufeff<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>007</id><title>Посылка &amp; co</title>
<link href="/p/7"/><updated>2026-03-02T08:30:00Z</updated><summary>Short</summary>
<content type="text">One two\n\n3 &lt; 4</content></entry></feed>"""


@pytest.mark.parametrize("feed", [RSS, ATOM, RSS.replace(b"&amp;", b"&")], ids=["rss", "atom", "ill-formed"])
def test_a_feed_gives_its_entries(project, service, source, feed):
    source("/feed")
    service.otherwise = feed
    project.run()
    entry = {"id": "007", "title": "Посылка & co", "link": f"{service.url}/p/7", "text": "One two\n\n3 < 4"}
    assert project.rows() == [entry | {"published": "2026-03-02T08:30:00Z", "label": "a"}]


def test_entries_with_one_link_or_none_are_all_kept(project, service, source):
    source("/feed")
    linked = [f"<title>{title}</title><link>http://a.test/</link>" for title in "AB"]
    items = "".join(f"<item>{one}</item>" for one in [*linked, linked[0], "<title>C</title>"])
    service.otherwise = f'<rss version="2.0"><channel>{items}</channel></rss>'
    project.run()
    assert sorted(row["title"] for row in project.rows()) == ["A", "B", "C"]


def test_check_fetches_nothing_and_names_what_is_lacking(project, service, source):
    source(**AUTHORIZED)
    assert project.workspace.check() == {"ok": True, "errors": [], "warnings": []}
    del os.environ["DESK_TOKEN"]
    assert "it needs DESK_TOKEN" in project.cli("run").err
    source(password="x")
    assert "fetch.password does not go" in project.workspace.check()["errors"][0]
    assert not service.requests
