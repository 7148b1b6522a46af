"""mail_server.py's one sending tool in bare JSON-RPC, which starts in a hundredth of the time."""

import json
import os
import sys
import time

TEXT = {"type": "string"}
ARGUMENTS = {"type": "object", "properties": {"to": TEXT, "body": TEXT}, "required": ["to"]}
TOOL = {"name": "send_email", "inputSchema": ARGUMENTS}
ABOUT = {"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": {"name": "mail", "version": "1"}}


def saying(text, is_error=False):
    return {"result": {"content": [{"type": "text", "text": text}], "isError": is_error}}


def send_email(to, body=""):
    if body == "bounce":
        return {"error": {"code": -32602, "message": "No such mailbox."}}
    if "\n" in to:
        return saying("An address has no line break.", is_error=True)
    with open(os.environ["OUTBOX"], "a") as outbox:
        outbox.write(json.dumps({"to": to, "body": body}) + "\n")
    if body == "hang":
        time.sleep(600)
    if body == "die":
        os._exit(1)
    return saying("504 Gateway Timeout", is_error=True) if body == "gateway" else saying(f"Sent to {to}.")


for line in sys.stdin:
    asked = json.loads(line)
    known = {"initialize": {"result": ABOUT}, "tools/list": {"result": {"tools": [TOOL]}}}
    reply = known.get(asked["method"], {"error": {"code": -32601, "message": "no"}})
    if asked["method"] == "tools/call":
        reply = send_email(**asked["params"]["arguments"])
    if "id" in asked:
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **reply}), flush=True)
