"""An OpenID provider on loopback, which signs in whoever `claims` describes."""

import base64
import hashlib
import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import ECKey, KeySet

SECRET = "a secret that the proxy shares"
ANN = {"sub": "101", "email": "ann@example.com", "email_verified": True, "name": "Ann"}


class Provider:
    def __init__(self):
        self.claims, self.key, self._asked = ANN, self.new_key(), {}
        self._keys, provider = KeySet([self.key]).as_dict(private=False), self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                address = urlsplit(self.path)
                given = self.rfile.read(int(self.headers["Content-Length"] or 0)).decode() or address.query
                status, body = provider._answer(address.path, dict(parse_qsl(given)), self.headers)
                self.send_response(status)
                self.send_header(
                    *(("Location", body) if status == 302 else ("Content-Type", "application/json"))
                )
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.settings = {
            "GOOGLE_AUTH_ENABLED": "true",
            "GOOGLE_CLIENT_ID": "client",
            "GOOGLE_CLIENT_SECRET": "hush",
            "GOOGLE_REDIRECT_URI": "https://localhost/api/auth/callback",
            "GOOGLE_DISCOVERY_URL": f"{self.url}/discovery",
            "HARDWON_SESSION_SECRET": SECRET,
            "HARDWON_ALLOWED_EMAILS": "example.com, Bob@Example.org",
        }

    @staticmethod
    def new_key():
        return ECKey.generate_key("P-256", {"kid": "one"})

    def _answer(self, path, given, headers):
        if path == "/discovery":
            routes = {
                name: f"{self.url}/{name}"
                for name in ("authorization_endpoint", "token_endpoint", "jwks_uri")
            }
            return 200, routes | {"issuer": self.url, "id_token_signing_alg_values_supported": ["ES256"]}
        if path == "/jwks_uri":
            return 200, self._keys
        if path == "/authorization_endpoint":
            self._asked[code := secrets.token_hex()] = given
            return 302, f"{given['redirect_uri']}?{urlencode({'code': code, 'state': given['state']})}"
        asked = self._asked.pop(given.get("code"), {})
        proof = base64.urlsafe_b64encode(hashlib.sha256(given.get("code_verifier", "").encode()).digest())
        is_client = headers["Authorization"] == f"Basic {base64.b64encode(b'client:hush').decode()}"
        if not is_client or asked.get("code_challenge") != proof.decode().rstrip("="):
            return 400, {"error": "invalid_grant"}
        now = int(time.time())
        claims = {"iss": self.url, "aud": "client", "iat": now, "exp": now + 60, "nonce": asked["nonce"]}
        signed = jwt.encode({"alg": "ES256", "kid": "one"}, claims | self.claims, self.key)
        return 200, {"access_token": "access", "token_type": "Bearer", "id_token": signed}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
