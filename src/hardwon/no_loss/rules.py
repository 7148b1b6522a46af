"""Reads a document as rules: sentences, table rows, code blocks and header fields, each in its scope."""

import re
import sys
from bisect import bisect
from dataclasses import dataclass
from itertools import pairwise

from hardwon.no_loss import cues
from hardwon.no_loss.document import Document, Node, Titles, title_key
from hardwon.no_loss.pointers import is_pointer
from hardwon.no_loss.scope import Scope
from hardwon.no_loss.signs import Word
from hardwon.no_loss.words import STOPS, key, sentences, words

HIDDEN = "<!--"
_HIDING = {"<!--": True, "<del>": True, "<s>": True, "<strike>": True}
_HIDING |= {"-->": False, "</del>": False, "</s>": False, "</strike>": False}
_FIELD = re.compile(r"""([\w-]+):\s+(["']?)(.*)\2""", re.DOTALL)
_LONGEST_LABEL = 12
_DEEPEST_TAG = 20


@dataclass(eq=False, slots=True)
class Rule:
    kind: str
    key: str
    scope: Scope
    text: str
    # Offsets into `block`. A sentence with a label is two rules, which share `text` and divide the words.
    words: list[Word]
    block: str
    source: int
    line: int
    position: int
    # The position of the first rule under the same heading.
    section: int
    before: "Rule | None"
    opens_block: bool = True
    marker: str = ""
    pointer: bool = False
    # The list of steps that it belongs to, and its number there as written.
    step: tuple[int, str] | None = None


class Reader:
    """Gathers the rules of one side."""

    def __init__(self, documents: list[Document], titles: Titles) -> None:
        self.rules: list[Rule] = []
        # How each key in a scope was written.
        self.written: dict[str, str] = {}
        self.headings: set[str] = set()
        self._titles = titles
        for source, document in enumerate(documents):
            self._source, self._document = source, document
            self._section, self._hidden = len(self.rules), False
            self._unread = set(range(document.header, len(document.lines)))
            self._header()
            self._blocks(document.nodes, Scope())
            self._section = len(self.rules)
            # The parser drops link definitions and whatever is nested too deeply.
            for at in sorted(self._unread):
                if re.search(r"[^\W\d]", line := document.lines[at].strip()):
                    self._literal("line", " ".join(line.split()), Scope(), line, at)

    def _add(self, kind: str, form: str, scope: Scope, block: str, found: list[Word], line: int) -> Rule:
        position = len(self.rules)
        before = self.rules[-1] if position > self._section else None
        scope |= Scope.of(HIDDEN) if self._hidden else Scope()
        form, section = sys.intern(form), self._section
        rule = Rule(kind, form, scope, block, found, block, self._source, line + 1, position, section, before)
        self.rules.append(rule)
        return rule

    def _literal(self, kind: str, form: str, scope: Scope, text: str, line: int) -> None:
        found = [Word(word[0], *word.span()) for word in re.finditer(r"\S+", text)]
        self._add(kind, f"\0{form}", scope, text, found, line)

    def _header(self) -> None:
        lines = self._document.lines[: max(self._document.header - 1, 0)]
        first = next((at + 1 for at, line in enumerate(lines) if line.strip()), 0)
        starts = [at for at in range(first, len(lines)) if at == first or re.match(r"[^\s-]", lines[at])]
        for start, end in pairwise([*starts, len(lines)]):
            form = text = "\n".join(line.rstrip() for line in lines[start:end]).strip()
            if field := _FIELD.fullmatch(text):
                form = f"{field[1]}: {key(words(field[3])) if field[1] == 'description' else field[3]}"
            if text:
                self._literal("field", f"---{form}", Scope(), text, start)
        self._section = len(self.rules)

    def _blocks(self, nodes: list[Node], outer: Scope) -> None:
        headings, tags = dict[int, Scope](), list[Scope]()
        scope, lead, steps, number, at = outer, Scope(), -1, 0, 0
        while at < len(nodes):
            node, at = nodes[at], at + 1
            if node.kind not in ("list_item", "blockquote"):
                self._unread.difference_update(range(node.start, node.end))
            if node.kind in ("heading", "tag") and not self._hidden:
                if node.kind == "heading":
                    headings = {level: above for level, above in headings.items() if level < node.level}
                    headings[node.level] = self._heading(node, nodes[at] if at < len(nodes) else None)
                elif node.text.startswith("</"):
                    del tags[-1:]
                else:
                    tags.append(self._title(node.text.strip("<>")))
                scope, lead, number = outer, Scope(), 0
                for above in (*headings.values(), *tags[-_DEEPEST_TAG:]):
                    scope |= above
            elif node.kind == "list_item":
                items = [node]
                while at < len(nodes) and nodes[at].kind == "list_item":
                    items.append(nodes[at])
                    at += 1
                lead, steps, number = self._list(items, scope, lead, steps, number)
            elif node.kind in ("paragraph", "heading", "tag"):
                first = len(self.rules)
                firm, possible = self._paragraph(node, scope | lead.loosened())
                # How far a lead-in reaches into a paragraph is unclear, but a colon binds its opening.
                if lead.firm and self.rules[first - 1].words[-1].form == ":":
                    for rule in self.rules[first : first + 1]:
                        rule.scope |= lead
                inherited = Scope.of(*lead.firm).loosened() if possible.possible else Scope()
                lead = (possible | inherited) if firm else possible.loosened()
            else:
                self._container(node, scope | lead)
                lead = Scope()

    def _container(self, node: Node, scope: Scope) -> None:
        if node.kind == "blockquote":
            first = len(self.rules)
            self._blocks(node.children, scope)
            for rule in self.rules[first : first + 1]:
                rule.marker = ">"
        elif node.kind == "table":
            self._table(node, scope)
        elif node.kind != "hr":
            code = "\n".join(line.rstrip() for line in node.text.split("\n")).strip("\n")
            self._literal("code", f"{node.marker}\n{code}", scope, code, node.start)

    def _title(self, text: str, *, top: bool = False) -> Scope:
        title = title_key(text)
        self.written[title] = text
        self.headings.add(title)
        return self._titles.scope(title, top=top and title == self._document.title)

    def _heading(self, node: Node, following: Node | None) -> Scope:
        scope = self._title(node.text, top=node.level == 1)
        self._section = len(self.rules)
        empty = following is None or (following.kind == "heading" and following.level <= node.level)
        if node.level == 1 or (empty and scope.firm):
            kind = "heading" if scope.firm else "title"
            self._add(kind, f"# {title_key(node.text)}", Scope(), node.text, words(node.text), node.start)
            self._section = len(self.rules)
        return scope

    def _paragraph(self, node: Node, scope: Scope) -> tuple[bool, Scope]:
        """Whether it surely leads in to the next block, and the scope that it gives to that."""
        first = len(self.rules)
        subject = self._prose(node, scope)
        if len(self.rules) == first or (last := self.rules[-1]).pointer or last.words[-1].form in _HIDING:
            return False, Scope()
        # Emphasis may come and go, so a label is told by its shape: short, and with no full stop.
        unfinished = not any(word.form in STOPS for word in last.words[-3:])
        label = unfinished and last.opens_block and len(last.words) <= _LONGEST_LABEL
        if label or last.words[-1].form == ":":
            return True, subject
        return False, subject if cues.FORWARD_REFERENCE.search(last.key) else Scope()

    def _prose(self, node: Node, scope: Scope) -> Scope:
        """Adds each sentence. Returns the scope that the block gives to what stands under it."""
        text, first, label, own = node.text, len(self.rules), Scope(), Scope()
        breaks = [found.start() for found in re.finditer("\n", text)]
        lines = text.split("\n")
        listing = len(lines) > 1 and all(is_pointer(line, self._titles.old) for line in lines)
        for sentence in sentences(text):
            written = " ".join(_span(text, sentence).split())
            pointer = listing or is_pointer(written, self._titles.old)
            cut, own = _label_length(text, sentence), Scope()
            for clause in filter(None, (sentence[:cut], sentence[cut:])):
                within = scope | (own if cut else label.loosened())
                line = node.start + bisect(breaks, clause[0].start)
                rule = self._add("sentence", key(clause), within, text, clause, line)
                rule.text, rule.pointer, rule.opens_block = written, pointer, rule.position == first
                self.written.setdefault(rule.key, _span(text, clause))
                label = Scope.of(rule.key) if cut and not own.firm else label
                own |= Scope.of(rule.key)
                for word in clause:
                    self._hidden = _HIDING.get(word.form, self._hidden)
        if text == "~~":
            self._hidden = not self._hidden
        # "Do these:" says little without the sentence before it.
        earlier = [rule.key for rule in self.rules[first:][-3:] if rule.key not in own.firm][-1:]
        return own | (label | Scope.of(*earlier)).loosened()

    def _list(
        self, items: list[Node], scope: Scope, lead: Scope, steps: int, number: int
    ) -> tuple[Scope, int, int]:
        """Also takes and returns the open list of steps and its last number, which outlast other blocks."""
        lines, sibling = self._document.lines, Scope()
        gaps = [not lines[item.start - 1].strip(" \t>") for item in items[1:]]
        ordered, mixed = any(map(cues.SEQUENCE.search, lead.firm)), not all(gaps)
        wrapped = len(items) < 3 and all(map(self._may_be_wrapping, items))
        for at, item in enumerate(items):
            written = item.marker[:-1]
            # Markdown makes one list of two that follow each other, though their writer may not have.
            if at and ((gaps[at - 1] and mixed) or bool(written) != bool(items[at - 1].marker[:-1])):
                lead = lead.strayed()
            restarts = written == "1" and number > 1
            if restarts or not (at or (number and written == str(number + 1))) or steps < 0:
                steps = len(self.rules)
            number = int(written) if written else number
            first, within, rest = len(self.rules), scope | lead | sibling, item.children
            if wrapped:
                above = Scope.of(*(rule.key for rule in self.rules[-2:]))
                within = within._replace(firm=within.firm - above.firm)
            subject = Scope()
            if rest and rest[0].kind == "paragraph":
                self._unread.difference_update(range(rest[0].start, rest[0].end))
                subject, rest = self._prose(rest[0], within), rest[1:]
            for rule in self.rules[first:]:
                rule.marker = item.marker if rule.position == first else ""
                rule.step = (steps, written) if written or ordered else None
            if not rest and subject.firm and self.rules[-1].words[-1].form == ":":
                sibling = subject.strayed()
            self._blocks(rest, within | subject)
        return (
            sibling if self.rules and self.rules[-1].text.rstrip("*_").endswith(":") else Scope(),
            steps,
            number,
        )

    def _may_be_wrapping(self, item: Node) -> bool:
        """Whether a dash or number in a long sentence may have landed at the start of a line."""
        above = self._document.lines[item.start - 1].rstrip(" *_") if item.start else ""
        capital = item.marker in "-*" and any(
            child.text.lstrip("*_")[:1].isupper() for child in item.children
        )
        return len(above) > 30 and above[-1] not in ".:!?" and not capital

    def _table(self, node: Node, scope: Scope) -> None:
        """The parser drops the cells beyond the header's, so rows are cut here."""
        titles: list[str] = []
        for at in (node.start, *range(node.start + 2, node.end)):
            row = self._document.lines[at].strip().lstrip("> ")
            cut = re.split(r"(?<!\\)\|", row.removeprefix("|").removesuffix("|"))
            cells = [key(words(cell.strip()), title=at == node.start) for cell in cut]
            titles = titles or cells
            order = sorted(range(min(len(cells), len(titles))), key=titles.__getitem__)
            form = "\0|".join([*(cells[column] for column in order), *cells[len(titles) :]])
            rule = self._add("row", f"|{form}", scope, row, words(row), at)
            if at == node.start:
                self.written[rule.key] = row
                scope |= Scope.of(rule.key)


def _span(text: str, found: list[Word]) -> str:
    """The words as written, with the emphasis marks that touch them."""
    start, end = found[0].start, found[-1].end
    while start and text[start - 1] in "*_":
        start -= 1
    while text[end : end + 1] in ("*", "_"):
        end += 1
    return text[start:end]


def _label_length(text: str, sentence: list[Word]) -> int:
    """How many words lead in to the rest, up to the first colon. 0 if there is none."""
    for at, (word, following) in enumerate(pairwise(sentence)):
        if at and word.form == ":" and (following.start > word.end or text[word.start] != ":"):
            return at + 1
    return 0
