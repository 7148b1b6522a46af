"""Acts on the triggers of Brain's folders: code removes repeats, and a model regroups what is too large."""

import posixpath
import secrets
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from hardwon.errors import ConflictError, HardwonError, InputError
from hardwon.layout import DEFAULT_GROUP
from hardwon.ledger import shared
from hardwon.ledger.change import Author
from hardwon.ledger.history import file_diffs
from hardwon.ledger.journal import TaskKey
from hardwon.ledger.ledger import Ledger
from hardwon.memory import brain, entries, knowledge
from hardwon.memory.knowledge import Draft
from hardwon.memory.stage import Stage
from hardwon.plan.options import Options
from hardwon.plan.workflow import load, places_of
from hardwon.progress import task
from hardwon.upkeep import brain_folders
from hardwon.upkeep.measures import Trigger

_GRAVEST_FIRST = ("failed", "rejected", "applied", "preview", "unchanged")


def curate(
    ledger: Ledger, root: str, actor: str, under: str, model: str | None, dry_run: bool
) -> dict[str, Any]:
    return Curation(ledger, Path(root), Author(actor), Options(model=model), dry_run).of_all(under)


@dataclass
class Curation:
    ledger: Ledger
    root: Path
    author: Author
    options: Options
    dry_run: bool = False

    def __post_init__(self) -> None:
        if not self.options.payer:
            # All the folders share the allowance of one run.
            self.options = replace(self.options, turn=f"brain-{secrets.token_hex(4)}")

    def of_all(self, under: str) -> dict[str, Any]:
        by_folder: dict[str, list[Trigger]] = {}
        for trigger in brain_folders.triggers(self.root, under):
            by_folder.setdefault(brain_folders.folder_named(trigger.subject), []).append(trigger)
        folders = [self.of_folder(folder, found) for folder, found in sorted(by_folder.items())]
        status = min((one["status"] for one in folders), key=_GRAVEST_FIRST.index, default="unchanged")
        return {"status": status, "folders": folders}

    def of_folder(self, folder: str, triggers: Sequence[Trigger]) -> dict[str, Any]:
        """The repeats and the regrouping are a change each, so that a model's fault holds up no repair."""
        told: dict[str, Any] = {
            "folder": brain_folders.name_of(folder),
            "triggers": [asdict(one) for one in triggers],
            "review": [
                f"{one.kind}: {one.detail}" for one in triggers if one.kind not in brain_folders.CURABLE
            ],
            **{name: [] for name in ("changes", "files", "done", "why", "notices")},
        }
        status = None
        if any(one.kind == "repeated" for one in triggers):
            self._change(
                told, "Removed repeats from", lambda draft: brain_folders.remove_repeats(draft, folder)
            )
            triggers = [
                one for one in brain_folders.triggers(self.root, folder) if one.subject == told["folder"]
            ]
        if too_large := [one.detail for one in triggers if one.kind == "oversized"]:
            try:
                edits, told["notices"] = self._asked(folder, too_large)
                self._change(told, "Regrouped", lambda draft: _regrouped(draft, folder, edits))
            except ConflictError as error:
                status, told["why"] = "rejected", str(error).split("\n")
            except HardwonError as error:
                status, told["why"] = "failed", [str(error)]
        done = "preview" if self.dry_run else "applied"
        return told | {"status": status or (done if told["files"] else "unchanged")}

    def _asked(self, folder: str, too_large: list[str]) -> tuple[list[Any], list[str]]:
        """The curator's edits and notices. It has leave to write Brain, and changes nothing itself."""
        # Imported here, so that removing repeats loads no model library.
        from hardwon.agent.assistant import Assistant
        from hardwon.curation.curator import NO_STEP, Curator, key_for

        key = key_for(TaskKey(str(self.options.payer), DEFAULT_GROUP, NO_STEP), "knowledgebase")
        assistant = Assistant(self.ledger, load(self.ledger.root).settings, self.options, key)
        places = replace(places_of(self.ledger.root), brain=self.root, writes_brain=True)
        curator = Curator(assistant, places, "knowledgebase", Stage())
        with task(f"Regrouping brain:{folder}"):
            curator.regroup(self.root, folder, too_large)
        return curator.stage.edits, curator.notices

    def _change(self, told: dict[str, Any], verb: str, work: Callable[[Draft], list[str]]) -> None:
        """Worked out under Brain's lock, on the notes as they are by then."""
        draft = Draft(self.root)
        if self.dry_run:
            done = work(draft)
        else:
            with shared.ledger_at(self.root).change(self.author, "") as change:
                done = work(draft)
                change.reason = "\n".join([f"{verb} {told['folder']} ({self.ledger.root.name})", "", *done])
                change.write_checked(draft.files)
            if change.id:
                told["changes"].append(change.id)
        told["done"] += done
        told["files"] += file_diffs({brain.PREFIX + path: sides for path, sides in draft.files.items()})


def _regrouped(draft: Draft, folder: str, stage: Sequence[Any]) -> list[str]:
    """Raises ConflictError unless every edit fits, stays in the folder, and loses nothing."""
    from hardwon.curation.loss import losses

    for edit in stage:
        if "brain" not in edit:
            raise ConflictError(f'It would edit the local note "{edit["topic"]}".')
        try:
            brain.apply(draft, edit, "the curator")
        except InputError as error:
            raise ConflictError(str(error)) from None
    changed = [path for path, (before, after) in draft.files.items() if before != after]
    for path in (path for path in changed if not brain.is_within(path, folder)):
        raise ConflictError(f"It would change {brain.reference(path)}, which is outside the folder.")
    whole = Draft(draft.root)
    for path in (path for path in brain.notes_in(draft.root, folder) if knowledge.readable(draft, path)):
        whole.write(path, draft.read(path))
    whole.files |= draft.files
    if changed and (lost := losses(whole, stage, allow_added=False)):
        raise ConflictError("\n".join(lost))
    done, moved = [], [(path, home) for path in changed for home in _homes(draft, path)]
    for path, home in moved:
        if not brain.is_within(home, posixpath.dirname(path)):
            raise ConflictError(f"It would move facts of {brain.reference(path)} out of that note's folder.")
        brain.continue_in(draft, path, home)
        done.append(f"{brain.reference(path)} is continued in {brain.reference(home)}.")
    return done


def _homes(draft: Draft, path: str) -> list[str]:
    """The notes that hold what has left this one. A reworded fact may be in any that has changed."""
    before, after = (knowledge.readable(side, path) for side in (Draft(draft.root), draft))
    others = dict.fromkeys([*draft.files, *brain.notes_in(draft.root, posixpath.dirname(path))])
    texts = {other: knowledge.readable(draft, other) for other in others if other != path}
    kept, homes = {fact.text for fact in brain.facts(after)}, list[str]()
    for fact in (fact.text for fact in brain.facts(before) if fact.text not in kept):
        if not entries.find(after, fact):
            home = next((other for other, text in texts.items() if entries.find(text, fact)), None)
            homes += [home] if home else [other for other in draft.files if other != path]
    return list(dict.fromkeys(homes))
