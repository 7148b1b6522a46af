"""Which parts of the settings are credentials."""

import json

import pytest

from hardwon.text.credentials import credentials_in

KEY = "a1B2c3D4e5F6g7H8i9J0k1"


def server(**fields):
    return {"mcp_servers": {"desk": fields}}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"notify": [{"url": "slack://T1/B2/abc", "on": ["failure"]}]}, ["T1/B2/abc"]),
        ({"notify": [{"url": "mailtos://me:pw@${HOST}"}]}, ["me:pw@${HOST}"]),
        ({"notify": [{"url": "${ALERTS}"}, {"url": "slack://${A}/${B}"}]}, []),
        ({"notify": [{"url": "${ALERTS:-ntfy://hush}"}]}, ["${ALERTS:-ntfy://hush}"]),
        (server(headers={"Authorization": "Bearer sesame", "Accept": "text/plain"}), ["sesame"]),
        (server(headers={"X-Team": "sesame", "X-Key": "Bearer ${KEY}", "Api-Version": "2024"}), ["sesame"]),
        (server(url=f"https://me:p%40ss@desk.example/s/{KEY}/mcp?page=first&api_key=sesame"),
         ["p%40ss", KEY, "sesame"]),
        (server(url="https://desk.example:8443/v2/tickets?status=open"), []),
        (server(env={"GITHUB_TOKEN": "sesame", "LEVEL": "debug", "DB": "postgres://u:hush@h/db"}),
         ["sesame", "hush"]),
        (server(args=["-y", "--token", "sesame", "--api-key=hush", "Authorization: Bearer quiet", KEY]),
         ["sesame", "hush", "quiet", KEY]),
        (server(args=["-m", "server.main", "--port", "8000", "/srv/data"]), []),
        ({"steps": [{"for_each": {"source": "imaps://me@h", "fetch": {"password": "hush"}}}]}, ["hush"]),
        ({"steps": [{"description": 'Say "headers": {"a": "long"}'}]}, []),
        ({"steps": [{"rules": [{"when": {"password": "lost"}}]}]}, []),
    ],
)  # fmt: skip
def test_credentials_are_found_and_nothing_else(settings, expected):
    text = json.dumps(settings)
    assert [text[start:end] for start, end in credentials_in(text)] == expected


def test_a_file_in_mid_edit_is_read_as_far_as_it_goes():
    text = '{"name": "x" "notify": [{"url": "json:\\/\\/host\\/hush",},'
    assert [text[start:end] for start, end in credentials_in(text)] == ["host\\/hush"]
