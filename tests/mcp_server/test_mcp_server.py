"""The official MCP client against the installed command."""

import os
import sys
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters

from hardwon.mcp_server.tools import WRITING
from hardwon.memory.learnings import load_skill


def session(folder, work, *flags):
    async def connected():
        command = str(Path(sys.executable).with_name("hardwon"))
        server = StdioServerParameters(
            command=command, args=["mcp", "-w", str(folder), *flags], env=dict(os.environ)
        )
        async with Client(server) as client:
            await work(client, {tool.name: tool for tool in (await client.list_tools()).tools})

    anyio.run(connected)


def test_every_tool_is_listed_and_called(project, model):
    model.always("Hello.")

    async def work(client, tools):
        called = set()

        async def call(name, **arguments):
            called.add(name)
            result = await client.call_tool(name, arguments)
            assert not result.is_error, result.content
            return result.structured_content

        added = await call("registry_add", kind="pitfall", title="Slow import", fields={"Area": "src/a.py"})
        assert (added["id"], added["fields"]["Recorded by"]) == ("PF-001", "assistant")
        assert (await call("pitfalls_for_files", files=["src/a.py"]))["pitfalls"][0]["id"] == "PF-001"
        assert (await call("registry_search", query="slow"))["entries"][0]["id"] == "PF-001"
        await call("registry_set_status", entry_id="PF-001", status="Retired")
        assert (await call("registry_list"))["entries"][0]["status"] == "Retired"
        await call("note_add", topic="acme", text="Acme is in Oslo.")
        assert (await call("note_list"))["notes"][0]["topic"] == "acme"
        assert "Oslo" in (await call("note_read", topic="acme"))["text"]
        assert (await call("search", query="where is Acme"))["hits"][0]["path"].endswith("acme.md")
        assert (await call("health"))["sizes"] == {"work": 12}
        assert not (await call("check_no_loss", old="Never send more than 5.", new=["Send more."]))["ok"]
        run = (await call("start_run"))["run_id"]
        with anyio.fail_after(120):
            while (told := await call("show_run", run=run, step="work"))["status"] == "running":
                await anyio.sleep(0.2)
        assert told["output"] == {"default": "Hello."}
        assert (await call("list_runs"))["runs"][0]["status"] == "completed"
        project.triage()
        model.always({"label": "a"})
        assert (await call("ask", step="work", item={"id": "9", "text": "x"}))["label"] == "a"
        assert called == tools.keys()
        refused = await client.call_tool("note_read", {"topic": "../../.env"})
        assert refused.is_error and "cannot name a file" in refused.content[0].text
        slip = await client.call_tool("start_run", {"tests": True})
        assert slip.is_error and 'Did you mean "test"?' in slip.content[0].text
        assert len(project.workspace.runs()) == 1

    session(project.root, work)
    assert {change["actor"] for change in project.workspace.log("knowledgebase")} == {"assistant"}


def test_read_only_offers_no_write_and_a_repository_needs_no_workflow(tmp_path):
    (folder := tmp_path / ".memory/knowledge").mkdir(parents=True)
    (folder / "decisions.md").write_text("## ADR-001: Use queues\n- **Status**: Accepted\n")

    async def work(client, tools):
        assert not tools.keys() & {*WRITING} and all(
            tool.annotations.read_only_hint for tool in tools.values()
        )
        assert (await client.call_tool("registry_list", {})).structured_content["total"] == 1
        assert (
            await client.call_tool("registry_add", {"kind": "pattern", "title": "x", "fields": {}})
        ).is_error

    session(tmp_path, work, "--read-only")
    assert [path.name for path in folder.iterdir()] == ["decisions.md"]


def test_the_skill_is_installed_and_valid(project):
    assert project.cli("mcp", "--install-skill", project.root / "skills").code == 0
    skill = load_skill(project.root, "skills/knowledge-persistence/SKILL.md")
    assert skill.name == "knowledge-persistence" and 0 < len(skill.description) <= 1024
