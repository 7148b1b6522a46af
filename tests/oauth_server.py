"""An MCP server on loopback that is its own authorization server, as the MCP specification describes."""

import base64
import hashlib
import json
import secrets
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit


class Protected(ThreadingHTTPServer):
    """Its tool `send` needs the scope in `needs`. A refresh token works once."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.codes, self.access, self.refresh, self.issued, self.sent = {}, {}, {}, [], []
        self.needs, self.registers, self.denies, self.secret = "read", True, False, None
        self.instructions = "Look a contact up before you write to it."
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def issue(self, scope):
        access, refresh = secrets.token_urlsafe(), secrets.token_urlsafe()
        self.access[access] = self.refresh[refresh] = scope
        self.issued += [access, refresh]
        return {"access_token": access, "refresh_token": refresh, "token_type": "Bearer", "scope": scope}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, origin = urlsplit(self.path), self.server.origin
        if address.path.startswith("/.well-known/oauth-protected-resource"):
            about = {"authorization_servers": [origin], "scopes_supported": ["read"]}
            return self.reply(200, {"resource": f"{origin}/mcp", **about})
        if address.path == "/.well-known/oauth-authorization-server":
            paths = {"authorization": "authorize", "token": "token", "revocation": "revoke"}
            if self.server.registers:
                paths["registration"] = "register"
            about = {f"{name}_endpoint": f"{origin}/{path}" for name, path in paths.items()}
            about |= {"response_types_supported": ["code"], "code_challenge_methods_supported": ["S256"]}
            return self.reply(200, {"issuer": origin, **about})
        if address.path != "/authorize":
            return self.reply(405, {})
        asked, code = dict(parse_qsl(address.query)), secrets.token_urlsafe()
        self.server.codes[code] = asked
        answer = {"error": "access_denied"} if self.server.denies else {"code": code}
        back = f"{asked['redirect_uri']}?{urlencode({**answer, 'state': asked['state']})}"
        return self.reply(302, {}, Location=back)

    def do_POST(self):
        body, server = self.rfile.read(int(self.headers["content-length"])).decode(), self.server
        if self.path == "/mcp":
            return self.serve(json.loads(body))
        if self.path == "/register":
            return self.reply(201, {**json.loads(body), "client_id": "registered"})
        form = dict(parse_qsl(body))
        if self.path == "/revoke":
            server.refresh.pop(form["token"], None)
            server.access.clear()
            return self.reply(200, {})
        if form.get("client_secret") != server.secret:
            return self.reply(401, {"error": "invalid_client"})
        if form.get("refresh_token") in server.refresh:
            return self.reply(200, server.issue(server.refresh.pop(form["refresh_token"])))
        asked = server.codes.pop(form.get("code"), {})
        proof = base64.urlsafe_b64encode(hashlib.sha256(form.get("code_verifier", "").encode()).digest())
        if asked.get("code_challenge") == proof.decode().rstrip("="):
            return self.reply(200, server.issue(asked["scope"]))
        return self.reply(400, {"error": "invalid_grant"})

    def serve(self, asked):
        token, server = self.headers.get("authorization", "").removeprefix("Bearer "), self.server
        if token not in server.access:
            where = f'Bearer resource_metadata="{server.origin}/.well-known/oauth-protected-resource/mcp"'
            return self.reply(401, {}, **{"WWW-Authenticate": where})
        if asked["method"] == "initialize":
            about = {"serverInfo": {"name": "crm", "version": "1"}, "instructions": server.instructions}
            reply = {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, **about}}
        elif asked["method"] == "tools/list":
            reply = {"result": {"tools": [{"name": "send", "inputSchema": {"type": "object"}}]}}
        elif asked["method"] != "tools/call":
            reply = {"error": {"code": -32601, "message": "no"}}
        elif server.needs not in server.access[token].split():
            lacking = f'Bearer error="insufficient_scope", scope="{server.needs}"'
            return self.reply(403, {}, **{"WWW-Authenticate": lacking})
        else:
            server.sent.append(asked["params"]["arguments"])
            reply = {"result": {"content": [{"type": "text", "text": f"Sent, with {token}."}]}}
        return self.reply(200 if "id" in asked else 202, {"jsonrpc": "2.0", "id": asked.get("id"), **reply})

    def reply(self, status, body, **headers):
        self.send_response(status)
        for name, value in {"content-type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass
