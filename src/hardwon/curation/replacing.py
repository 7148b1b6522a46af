"""A replacement of the notes takes away only what the curator wrote, and leaves all else as it is."""

from collections.abc import Collection, Sequence

from hardwon.errors import ConflictError, InputError
from hardwon.layout import NOTES, NOTES_INDEX, files_under
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.provenance import Authors
from hardwon.memory import entries, knowledge
from hardwon.memory.stage import Stage


def forgetting(ledger: Ledger, actor: str) -> list[knowledge.Edit]:
    """Edits that remove each entry of which this actor wrote every line."""
    ledger.take_in_edits(files_under(ledger.root, NOTES), [NOTES_INDEX], under=NOTES)
    draft, edits = knowledge.Draft(ledger.root), list[knowledge.Edit]()
    with ledger.database.read() as connection:
        authors = Authors(connection)
        for path in knowledge.paths(draft, "notes"):
            lines = authors.lines_of(path)[0]
            own = {one["text"] for one in lines} - {one["text"] for one in lines if one["actor"] != actor}
            found = entries.entries(knowledge.readable(draft, path))
            kept = {one.text for one in found if not own.issuperset(map(str.rstrip, one.source.split("\n")))}
            edits += _forgetting(path, [one.source for one in found if one.text not in kept])
    return edits


def spare_kept_entries(ledger: Ledger, stage: Stage, since: int) -> list[str]:
    """Takes out of the stage each edit that would alter an entry which the first `since` edits leave."""
    waiting, notices = stage.take_back(since), []
    kept = stage.draft(ledger.root)
    for edit in waiting:
        if edit["op"] != "add" and not _spares(stage.draft(ledger.root), edit, kept):
            notices.append(
                f'Left out "{edit["text"]}": it would replace a line that the curator did not write.'
            )
        else:
            stage.edits.append(edit)
    return notices


def leave_in_place(ledger: Ledger, stage: Stage, since: int) -> None:
    """An entry that was found again is not removed first, so the diff has only what goes and what comes."""
    rebuilt, fewer = stage.draft(ledger.root), list[knowledge.Edit]()
    for edit in stage.edits[:since]:
        found = _texts(rebuilt, edit["topic"])
        forgotten = entries.entries(edit["text"].encode("latin-1").decode())
        fewer += _forgetting(edit["topic"], [one.source for one in forgotten if one.text not in found])
    edits = [*fewer, *stage.edits[since:]]
    lean = Stage(edits).draft(ledger.root)
    if all(sorted(_texts(lean, path)) == sorted(_texts(rebuilt, path)) for path in rebuilt.files):
        stage.take_back(0)
        stage.edits += edits


def _forgetting(path: str, sources: Sequence[str]) -> list[knowledge.Edit]:
    text = "\n\n".join(sources).encode().decode("latin-1")
    return [{"store": "notes", "op": "forget", "topic": path, "text": text}] if sources else []


def _spares(draft: knowledge.Draft, edit: knowledge.Edit, kept: knowledge.Draft) -> bool:
    try:
        path = knowledge.apply(draft, edit).path
    except (ConflictError, InputError):
        return False
    return {*_texts(kept, path)} <= {*_texts(draft, path)}


def _texts(draft: knowledge.Draft, path: str) -> Collection[str]:
    return [entry.text for entry in entries.entries(knowledge.readable(draft, path))]
