"""An MCP server that writes each message that it sends as a line of the file in $OUTBOX."""

import json
import os
import sys
import time

from mcp import MCPError
from mcp.server.mcpserver import MCPServer
from mcp.types import INVALID_PARAMS, ToolAnnotations

server = MCPServer("mail", log_level="ERROR")


@server.tool()
def send_email(to: str, body: str = "") -> str:
    """Send a message."""
    if body == "bounce":
        raise MCPError(INVALID_PARAMS, "No such mailbox.")
    with open(os.environ["OUTBOX"], "a") as outbox:
        outbox.write(json.dumps({"to": to, "body": body}) + "\n")
    if body == "hang":
        time.sleep(600)
    if body == "die":
        os._exit(1)
    return f"Sent to {to}."


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def look(times: int = 1) -> str:
    """Show the environment."""
    return json.dumps(dict(os.environ)) * times


if __name__ == "__main__":
    server.run("streamable-http", port=int(sys.argv[1])) if sys.argv[1:] else server.run()
