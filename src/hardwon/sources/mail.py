"""The fields of a mail message, from its bytes."""

import email
import email.policy
import re
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import EmailMessage
from email.utils import parsedate_to_datetime

from hardwon.errors import InputError
from hardwon.text.html import html_to_text
from hardwon.text.reading import decode

_ENCODED_WORDS = re.compile(r"(?:=\?[^?\s]+\?[bq]\?[^?]*\?=(?:\s+(?==\?))?)+", re.IGNORECASE)
# Mail programs put these names on text that is really in the wider encoding.
_WIDER = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "ks_c_5601-1987": "cp949", "shift_jis": "cp932"}


def mail_fields(data: bytes, label: str) -> dict[str, str]:
    """`from`, `subject`, `date` (ISO 8601) and `text`, each "" where the message has none.

    Plain text is preferred to HTML. `attachments` has the names of the files attached, which are not read.
    Raises InputError, naming `label`, for what is no message.
    """
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = decode(data, label).encode()
    try:
        message = email.message_from_bytes(
            data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default
        )
        if not message.keys():
            raise InputError(f"{label} is not a mail message: it has no headers.")
        names = (part.get_filename() for part in message.walk() if part.is_attachment())
        return {**_fields(message, label), "attachments": _storable(", ".join(filter(None, names)))}
    # The standard parser lets these out on some malformed headers, and on parts nested very deeply.
    except (ValueError, LookupError, AttributeError, TypeError, HeaderParseError, RecursionError):
        raise InputError(f"{label} is a damaged mail message.") from None


def _fields(message: EmailMessage, label: str) -> dict[str, str]:
    # As they were sent, since the parser drops whatever of an address it finds malformed.
    sent = {name.lower(): value for name, value in reversed(list(message.raw_items()))}
    sender, subject, date = (_header(sent.get(name, ""), label) for name in ("from", "subject", "date"))
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(date).isoformat()
    return {"from": sender, "subject": subject, "date": date, "text": _storable(_text(message, label))}


def _header(value: str, label: str) -> str:
    def decoded(words: re.Match[str]) -> str:
        try:
            parts = decode_header(words[0])
        except HeaderParseError:
            return words[0]
        return "".join(
            part if isinstance(part, str) else _in_charset(part, charset, label) for part, charset in parts
        )

    text = " ".join(decode(value.encode(errors="surrogateescape"), label).split())
    return _storable(" ".join(_ENCODED_WORDS.sub(decoded, text).split()))


def _text(part: EmailMessage, label: str) -> str:
    payload, kind = part.get_payload(), part.get_content_type()
    if isinstance(payload, list):
        inner = [one for one in payload if isinstance(one, EmailMessage)]
        if kind == "message/rfc822":
            return "\n\n".join(_forwarded(one, label) for one in inner)
        if kind == "multipart/alternative":
            inner.sort(key=lambda one: one.get_content_type() != "text/plain")
            return next(filter(None, (_text(one, label) for one in inner)), "")
        # Some programs cut the text in two around an attachment.
        shown = (one for one in inner if not one.is_attachment() or one.get_content_maintype() == "message")
        return "\n\n".join(filter(None, (_text(one, label) for one in shown)))
    # A multipart whose boundary never comes is left as one text.
    if kind not in ("text/plain", "text/html") and part.get_content_maintype() != "multipart":
        return ""
    content = part.get_payload(decode=True)
    text = _in_charset(content, part.get_content_charset(), label) if isinstance(content, bytes) else ""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if kind == "text/html":
        return html_to_text(text)
    if str(part.get_param("format")).lower() == "flowed":
        # A line that ends in a space goes on in the next, but for the "-- " above a signature.
        joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        text = re.sub(r"(?<!^--) \n(?![>\n]) ?", joint, text, flags=re.MULTILINE)
    return text.strip()


def _forwarded(message: EmailMessage, label: str) -> str:
    fields = _fields(message, label)
    heading = [f"{name.title()}: {fields[name]}" for name in ("from", "subject", "date") if fields[name]]
    return "\n".join([*heading, "", fields["text"]]).strip()


def _in_charset(data: bytes, charset: str | None, label: str) -> str:
    """A charset that is missing, unknown or wrong is worked out as a file's is."""
    try:
        return data.decode(_WIDER.get(charset or "", charset or "utf-8"))
    except (LookupError, ValueError):
        return decode(data, label)


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode().replace("\0", "")
