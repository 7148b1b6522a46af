"""An IMAP server on loopback, over TLS, with as much of the protocol as a reader of mail uses."""

import base64
import os
import re
import shlex
import socketserver
import ssl
import threading
from contextlib import suppress
from email.message import EmailMessage

import trustme
from imapclient import imap_utf7


def message(subject, text="Hello", sender="ann@example.com"):
    made = EmailMessage()
    made["From"], made["Subject"], made["Date"] = sender, subject, "Mon, 02 Mar 2026 09:30:00 +0100"
    made.set_content(text)
    return made.as_bytes()


class ImapServer:
    """It makes this process, and those it starts, trust its certificate."""

    def __init__(self, folder, user="help@example.com", password="correct horse"):
        self.user, self.password, self.folder, self.validity = user, password, "INBOX", 1
        self.messages, self.seen, self.commands, self.downloads = {}, set(), [], []
        # The connection is cut once, after so many messages.
        self.cut_after = None
        self._last = 0
        authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(context)
        authority.cert_pem.write_to_path(folder / "authority.pem")
        os.environ["SSL_CERT_FILE"] = str(folder / "authority.pem")
        server = self

        class Handler(socketserver.BaseRequestHandler):
            def handle(self):
                with suppress(OSError), context.wrap_socket(self.request, server_side=True) as secure:
                    _Session(server, secure).serve()

        self._server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
        self._server.daemon_threads = True
        self.host = f"127.0.0.1:{self._server.server_address[1]}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def add(self, *contents):
        for content in contents:
            self._last += 1
            self.messages[self._last] = content


class _Session:
    def __init__(self, server, secure):
        self._server, self._socket, self._lines = server, secure, secure.makefile("rb")
        self._is_writable = False

    def serve(self):
        self._say("* OK ready")
        for line in self._lines:
            tag, name, rest = [*line.decode().strip().replace("UID ", "", 1).split(" ", 2), ""][:3]
            self._server.commands.append(name)
            self._say(f"{tag} {getattr(self, f'_{name.lower()}')(rest) or 'OK done'}")

    def _say(self, *parts):
        self._socket.sendall(
            b"".join(one if isinstance(one, bytes) else one.encode() for one in (*parts, "\r\n"))
        )

    def _capability(self, _):
        self._say("* CAPABILITY IMAP4rev1 AUTH=PLAIN")

    def _login(self, rest):
        return self._refusal(*shlex.split(rest))

    def _authenticate(self, _):
        self._say("+ ")
        return self._refusal(*base64.b64decode(self._lines.readline()).decode().split("\0")[1:])

    def _refusal(self, user, password):
        is_right = (user, password) == (self._server.user, self._server.password)
        return None if is_right else "NO [AUTHENTICATIONFAILED] Authentication failed."

    def _logout(self, _):
        self._say("* BYE")

    def _list(self, _):
        self._say('* LIST () "/" "', imap_utf7.encode(self._server.folder), '"')

    def _select(self, rest):
        self._is_writable = True
        return self._examine(rest)

    def _examine(self, rest):
        if imap_utf7.decode(shlex.split(rest)[0].encode()) != self._server.folder:
            return "NO Mailbox doesn't exist"
        self._say(
            f"* {len(self._server.messages)} EXISTS\r\n* OK [UIDVALIDITY {self._server.validity}] valid"
        )
        return None

    def _search(self, rest):
        # "9:*" names the newest message even where its number is below 9.
        numbers = list(self._server.messages)
        first = min(int(re.search(r"(\d+):\*", rest)[1]), max(numbers, default=0))
        self._say(" ".join(["* SEARCH", *(str(number) for number in numbers if number >= first)]))

    def _fetch(self, rest):
        server, (numbers, parts) = self._server, rest.split(" ", 1)
        for place, number in enumerate(map(int, numbers.split(",")), start=1):
            content = server.messages[number]
            if "SIZE" in parts:
                self._say(f"* {place} FETCH (UID {number} RFC822.SIZE {len(content)})")
                continue
            if len(server.downloads) == server.cut_after:
                server.cut_after = None
                raise ConnectionError
            if self._is_writable and "PEEK" not in parts:
                server.seen.add(number)
            server.downloads.append(number)
            most = re.search(r"<0\.(\d+)>", parts)
            name, content = ("BODY[]<0>", content[: int(most[1])]) if most else ("BODY[]", content)
            self._say(f"* {place} FETCH (UID {number} {name} {{{len(content)}}}\r\n", content, ")")
