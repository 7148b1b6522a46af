"""Cuts prose into words and sentences, giving spellings that are equal one form."""

import html
import re
from collections.abc import Iterator

from hardwon.no_loss.signs import SIGNED, Word, with_signs

# Takes the place of a mark that means nothing, so that offsets hold. The parser lets no NUL through.
_GAP = "\0"
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W{_UNSPACED}]"
_CODE = r"(?<![`\\])(?P<ticks>`{1,8})(?!`)(?P<code>(?s:.){1,2000}?)(?<!`)(?P=ticks)(?!`)"
_MARKS = re.compile(rf"{_CODE}|\\[*_]|(?P<run>\*+|_+)")
_WORD = re.compile(
    rf"""{_CODE}
    | <(?P<link>https?://[^\s<>]+)>
    | (?P<url>https?://[^\s<>)\]]*[^\s<>)\].,;:!?'"\u2019\u201d])
    | <!-- | --> | ~~ | </?(?:del|s|strike)> | [<>!]= | <?-> | <- | => | \.\.\. | &\#?\w{{2,8}};
    | (?<![^\s(\[=:"'<>≥≤]) (?:-{{1,2}}|\+)(?=[\w$€£¥.]) (?P<signed>)
    | (?<=\s)--(?=\s)
    | \d+(?:[.,:]\d+)*
    | (?:(?<![\w.)\]`"'])(?:~|\.\.?)?[./])? {_LETTER}+(?:[./'\u2019]{_LETTER}+)*
    | \\[!-/:-@\[-`{{-~] | \S""",
    re.VERBOSE,
)
_MEANINGLESS = re.compile("[\u200b\ufeff\ufe0f\u00ad]|</?(?:b|i|em|strong)>|<br ?/?>|\\\\(?=\n)")
_DUNDER = re.compile(r"__(?:init|main|pycache|repr|str|future|slots|dict)__|\*\*kwargs")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_CONTRACTION = re.compile(r"(\w+?)(n't|'re|'ll|'ve)|(it|that|there|here|what)('s)", re.IGNORECASE)
_ENDINGS = {"n't": "not", "'re": "are", "'ll": "will", "'ve": "have", "'s": "is"}
_IRREGULAR = {"can't": "can not", "cannot": "can not", "won't": "will not", "shan't": "shall not"}
_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {name: str(value) for value, name in enumerate(_UNITS.split())} | {
    name: str(20 + 10 * index) for index, name in enumerate(_TENS.split())
}
_SPELLINGS = {
    **dict.fromkeys("'\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb", '"'),
    **dict.fromkeys(["\u2010", "\u2011", "\u2013", "\u2014", "--"], "-"),
    **dict(zip("\uff0c\uff1a\uff1b\uff08\uff09\uff01\uff1f", ",:;()!?", strict=True)),
    ">=": "≥",
    "<=": "≤",
    "!=": "≠",
    "->": "→",
    "<-": "←",
    "=>": "⇒",
    "...": "…",
    "&": "and",
    "percent": "%",
}
_PHRASES = {
    ("at", "least"): "≥",
    ("at", "most"): "≤",
    ("for", "example"): "e.g",
    ("per", "cent"): "%",
}
_ABBREVIATIONS = {"e.g", "i.e", "vs", "cf", "approx", "incl", "z.b", "bzw", "d.h", "ca", "mr", "dr"}
_CLOSERS = {'"', ")", "]", "~~", "\u300d", "\u300f"}
STOPS = {".", "!", "?", "\u3002", "\u0964", "\u061f"}


def words(text: str) -> list[Word]:
    plain = _without_emphasis(_MEANINGLESS.sub(_blank, text)).replace("\u2212", "-")
    offsets = [at for at, mark in enumerate(plain) if mark != _GAP] if _GAP in plain else range(len(plain))
    found: list[Word] = []
    for match in _WORD.finditer(plain.replace(_GAP, "")):
        start, end = offsets[match.start()], offsets[match.end() - 1] + 1
        if match["code"]:
            # One form, so that the spaces in a command count and its punctuation ends no sentence.
            code = text[start:end].strip("`").replace("\u200b", "")
            found.append(Word("`" + "\u2423".join(code.split()) + "`", start, end))
        elif match["signed"] is not None:
            found.append(Word(match[0] + SIGNED, start, end))
        else:
            for form in _forms(match["link"] or match[0]):
                _append(found, Word(form, start, end), text)
    return with_signs(found)


def sentences(text: str) -> Iterator[list[Word]]:
    """Line breaks and capitals play no part, so that a rewrapped text is cut in the same places."""
    sentence: list[Word] = []
    ending = commented = False
    for word in words(text):
        if ending and not (word.form in STOPS or word.form == "-->"):
            between = text[sentence[-1].end : word.start]
            spaced = between.strip("*_") != ""
            if spaced or word.form not in _CLOSERS:
                if spaced or not sentence[-1].form.isascii():
                    yield sentence
                    sentence = []
                ending = False
        ending = ending or word.form in STOPS or (commented and word.form == "-->")
        commented = word.form == "<!--" or (commented and word.form != "-->")
        sentence.append(word)
    if sentence:
        yield sentence


def key(found: list[Word], *, title: bool = False) -> str:
    """What is compared. Only an opening word, or any word of a title, may change its capital."""
    forms = [word.form for word in found]
    while len(forms) > 1 and forms[-1] in (".", "!", ":", ";", ",", "\u3002"):
        forms.pop()
    opening = next((at for at, form in enumerate(forms) if form == '"' or form[-1].isalnum()), 0)
    opening = 0 if forms and forms[0].startswith("`") else opening
    for at in range(len(forms)) if title else range(len(forms))[opening : opening + 1]:
        if forms[at].replace("'", "").isalpha() and not any(map(str.isupper, forms[at][1:])):
            forms[at] = forms[at].lower()
    # Backticks around one word are only emphasis, though they have kept its case and spelling.
    return " ".join(form[1:-1] if len(form) > 2 and form[0] == "`" else form for form in forms)


def _blank(match: re.Match[str]) -> str:
    return (" " if match[0].startswith("<br") else _GAP) * len(match[0])


def _without_emphasis(text: str) -> str:
    """The stars and underscores of globs, products and identifiers stay."""
    if "*" not in text and "_" not in text:
        return text
    characters, opened = list(text), {"*": list[range](), "_": list[range]()}
    kept = {at for name in _DUNDER.finditer(text) for at in range(*name.span())}
    for match in _MARKS.finditer(text):
        start, end = match.span()
        if not match["run"] or start in kept:
            continue
        mark, before, after = text[start], text[start - 1 : start] or " ", text[end : end + 2] + "  "
        inside = (before + after[0]).isalnum() and (mark == "_" or (before + after[0]).isascii())
        # Two stars that touch a letter are no glob.
        lettered = match[0] == "**" and (before.isalnum() or after[0].isalnum())
        extension = after[0] == "." and after[1].isalnum() and not lettered
        in_path = before in "/." and not lettered
        closes = not (before.isspace() or inside or extension or (mark == "_" and after[0].isalnum()))
        opens = not (after[0].isspace() or inside or in_path or (mark == "_" and before.isalnum()))
        # Bold that spans sentences loses its partner when they become a list.
        bold = match[0] == "**" and (opens or closes) and "/" not in before + after[0] and not extension
        if closes and opened[mark]:
            marks = [*opened[mark].pop(), *range(start, end)]
        else:
            marks = [*range(start, end)] if bold or (closes and before in STOPS) else []
            if opens and (end - start > 1 or not (extension or after[0] == "/")):
                opened[mark].append(range(start, end))
                # "***" may be closed in two parts.
                if end - start == 3:
                    opened[mark].append(range(start, end))
        for at in marks:
            characters[at] = _GAP
    return "".join(characters)


def _forms(written: str) -> list[str]:
    if len(written) > 1:
        written = html.unescape(written) if written[0] == "&" else written.removeprefix("\\")
        written = written.replace("\u2019", "'")
    lower = written.lower()
    if expanded := _IRREGULAR.get(lower):
        first, second = expanded.split()
        first = written[0] + first[1:]
    elif "'" in written and (parts := _CONTRACTION.fullmatch(written)):
        first, second = parts[1] or parts[3], _ENDINGS[(parts[2] or parts[4]).lower()]
    elif _THOUSANDS.fullmatch(written):
        return [written.replace(",", "")]
    else:
        return (_NUMBERS.get(lower) or _SPELLINGS.get(written, written)).split()
    return [first.upper(), second.upper()] if written.isupper() else [first, second]


def _append(found: list[Word], word: Word, text: str) -> None:
    """Merges the word with those before it, if together they spell one thing."""
    last = found[-1].form.lower() if found else ""
    form, taken = _PHRASES.get((last, word.form)), 1
    if word.form == "." and last in _ABBREVIATIONS:
        form = last
    elif word.form in ("hundred", "thousand") and last.isdecimal() and len(last) < 4:
        form = last + ("00" if word.form == "hundred" else "000")
    elif last == "-" and len(found) > 1 and len(word.form) == 1 and word.form.isdecimal():
        tens = text[found[-2].start : found[-2].end].lower()
        if tens in _TENS.split() and text[word.start].isalpha():
            form, taken = found[-2].form[0] + word.form, 2
    if form:
        found[-taken:] = [Word(form, found[-taken].start, word.end)]
    else:
        found.append(word)
