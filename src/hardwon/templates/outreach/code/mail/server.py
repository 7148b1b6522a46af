"""An MCP server with one tool. It keeps each message in outbox/, and with SMTP_URL it sends it too.

SMTP_URL is like smtps://user:password@host:465, or smtp://user:password@host:587 for STARTTLS.
"""

import os
import smtplib
import ssl
import uuid
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from pathlib import Path
from urllib.parse import unquote, urlsplit

from mcp import MCPError
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import INVALID_PARAMS

server = MCPServer("mail", log_level="ERROR")


@server.tool()
def send_email(to: str, subject: str, body: str) -> str:
    """Send one message."""
    message, sender = EmailMessage(), os.environ["MAIL_FROM"]
    try:
        message["From"], message["To"], message["Subject"] = sender, to, subject
        message["Date"], message["Message-ID"] = (
            formatdate(),
            make_msgid(domain=sender.split("@")[-1].strip(">")),
        )
        message.set_content(body)
        link = connect(os.environ["SMTP_URL"]) if os.environ["SMTP_URL"] else None
    except (ValueError, OSError) as error:
        # This error says that nothing happened. After any other, Hardwon asks you whether it did.
        raise MCPError(INVALID_PARAMS, f"Nothing was sent: {error}") from None
    refused = {}
    try:
        if link:
            with link:
                refused = link.send_message(message)
        Path("outbox").mkdir(exist_ok=True)
        Path("outbox", f"{uuid.uuid4().hex}.eml").write_bytes(message.as_bytes())
    except smtplib.SMTPRecipientsRefused:
        raise MCPError(INVALID_PARAMS, "Nothing was sent: the address was refused.") from None
    except OSError as error:
        raise ToolError(f"It may have been sent: {error}") from None
    if refused:
        raise ToolError(f"It was sent, but not to {', '.join(refused)}, which the mail server refused.")
    return "Sent." if link else "Saved in outbox/. No SMTP_URL is set."


def connect(url: str) -> smtplib.SMTP:
    address, context = urlsplit(url), ssl.create_default_context()
    if address.scheme == "smtps":
        link = smtplib.SMTP_SSL(address.hostname, address.port or 465, timeout=60, context=context)
    else:
        link = smtplib.SMTP(address.hostname, address.port or 587, timeout=60)
        if address.username:
            link.starttls(context=context)
    if address.username:
        link.login(unquote(address.username), unquote(address.password or ""))
    return link


server.run()
