"""Repoints what names a local note to its place in Brain, and proves that every step still gets it."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from hardwon.agent.delivery import MOST_IN_GUIDES, MOST_PER_GUIDE
from hardwon.errors import InputError
from hardwon.guard.paths import readable_path
from hardwon.layout import NOTES, NOTES_INDEX, PLAN, files_under
from hardwon.memory import brain, knowledge
from hardwon.memory.knowledge import Draft
from hardwon.plan.guides import guides_of
from hardwon.plan.steps import AgentStep, Step
from hardwon.plan.variables import expand
from hardwon.plan.workflow import Plan, Workflow, load
from hardwon.text.markdown import blocks, plain_title
from hardwon.text.reading import parse_json

_PROSE_IN_A_PLAN = re.compile(r'("(?:description|message)"\s*:\s*)("(?:[^"\\]++|\\.)*+")')
_WITH_A_VARIABLE = re.compile(rf"{NOTES}/((?:[\w./-]*\{{\{{[^}}]*\}}\}})+[\w./-]*?)\.md(?!\w)")
_LINK = re.compile(r"(?<=\]\()[^\s)#:]+\.md(?=[)#\s])")
_FOLDER = re.compile(rf"{NOTES}(?!/[\w .-]+\.(?:md|json))")
_SPELLINGS = {"/": r"[\\/]+", " ": r"(?:\\? |%20)", "_": r"\\?_"}


def repointed(workspace: Path, root: Path, targets: Mapping[str, str]) -> tuple[Draft, list[str]]:
    """The workspace without these notes, and notices. Raises InputError if a step would lose one."""
    before, draft = load(workspace), Draft(workspace)
    plans = _plans(before)
    forms = {**targets, **_templates(before, plans, targets)}
    names = [
        (_mention(path), brain.plain_reference(to) if path in targets else to) for path, to in forms.items()
    ]
    texts = {path: text for path, text in knowledge.authored(draft).items() if path != NOTES_INDEX}

    def renamed(text: str) -> str:
        if "knowledgebase" not in text:
            return text
        for mention, reference in names:
            # A backslash in a replacement would begin an escape.
            text = mention.sub(reference.replace("\\", "\\\\"), text)
        return text

    for path, text in texts.items():
        if path == PLAN:
            new = _with_prose_edited(text, renamed)
        elif path.endswith(".md") and path not in targets:
            new = _LINK.sub(partial(_relinked, path, targets), renamed(text))
        else:
            continue
        if new != text:
            knowledge.write(draft, path, new)
    for path in targets:
        draft.write(path, None)
    _name_what_folders_held(draft, plans, root, targets)
    faults = list(_losses(draft, plans, root, targets))
    notices = []
    for path, text in texts.items():
        text = text if path in targets else knowledge.readable(draft, path)
        if "knowledgebase" not in text and not path.startswith("code/"):
            continue
        is_code = path.startswith("code/") and not path.endswith(".md")
        for note in targets:
            if is_code and (Path(note).name in text or _FOLDER.search(text)):
                faults.append(f"{path} may read {note} from the disk.")
            elif _mention(note).search(text):
                notices.append(f"{path} still names {note}, and is not rewritten.")
    if faults:
        raise InputError("\n".join([*dict.fromkeys(faults), "Nothing was imported."]))
    return draft, notices


def _plans(workflow: Workflow) -> list[Plan]:
    """One for each group, enabled or not. An open variable stands for any name."""
    groups = [group.name for group in workflow.variables.groups] or workflow.groups([])
    return [workflow.plan(one, dict.fromkeys(workflow.open_variables(one), "*")) for one in groups]


def _drafted(draft: Draft, before: Workflow) -> Workflow:
    texts = {path: knowledge.readable(draft, path) for path in draft.files if path in before.snapshot}
    parsed = {path: parse_json(text, path) if path == PLAN else text for path, text in texts.items()}
    return load(before.root, before.snapshot | parsed)


def _mention(path: str) -> re.Pattern[str]:
    spelt = "".join(_SPELLINGS.get(character, re.escape(character)) for character in path)
    return re.compile(rf"(?<![A-Za-z0-9/.\\:])(?<![A-Za-z0-9][-_])(?:\.\.?/)*/?{spelt}(?![^\W_]|\.\w)")


def _with_prose_edited(plan: str, edit: Callable[[str], str]) -> str:
    """The plan's JSON with each description and message edited, and all else spelt as it was."""

    def edited(found: re.Match[str]) -> str:
        text = json.loads(found[2])
        new = edit(text)
        return found[0] if new == text else found[1] + json.dumps(new, ensure_ascii=False)

    return _PROSE_IN_A_PLAN.sub(edited, plan)


def _with_prose_replaced(plan: str, old: str, new: str) -> str:
    return _with_prose_edited(plan, lambda text: new if text == old else text)


def _relinked(source: str, targets: Mapping[str, str], link: re.Match[str]) -> str:
    path = posixpath.normpath(posixpath.join(posixpath.dirname(source), unquote(link[0])))
    return brain.plain_reference(targets[path]) if path in targets else link[0]


def _templates(workflow: Workflow, plans: list[Plan], targets: Mapping[str, str]) -> dict[str, str]:
    """A path with a variable can go to Brain only with every note that it stands for."""
    notes, found = knowledge.paths(Draft(workflow.root), "notes"), {}
    for step, raw in workflow.raw_steps.items():
        for named in _WITH_A_VARIABLE.finditer(str(raw.get("description", ""))):
            patterns = [expand(named[0], plan.values) for plan in plans]
            meant = [note for note in notes if any(fnmatchcase(note, pattern) for pattern in patterns)]
            if not any(note in targets for note in meant):
                continue
            if left := [note for note in meant if note not in targets]:
                raise InputError(
                    f'Step "{step}" names {named[0]}, whose variable can also choose'
                    f" {left[0]}. Import those notes together. Nothing was imported."
                )
            fixed = named[1].partition("{{")[0].count("/")
            rest = named[1].split("/")[fixed:]
            folder = "/".join(targets[meant[0]].split("/")[: -len(rest)])
            found[named[0]] = "/".join([brain.plain_reference(folder), *rest])
    return found


def _handed(plan: Plan, step: Step) -> list[Path]:
    """The files that a step's guides stand for, in the order of delivery."""
    found = []
    for guide in (guide for guide in guides_of(plan, step) if not guide.refusal):
        below = sorted(files_under(guide.file, "."))
        found += [guide.file / name for name in below if not name.endswith("/_index.json")] or [guide.file]
    return list(dict.fromkeys(found))


def _name_what_folders_held(draft: Draft, plans: list[Plan], root: Path, targets: Mapping[str, str]) -> None:
    """A step that got a note by naming its folder is given the reference as a guide of its own."""
    workflow = _drafted(draft, plans[0].workflow)
    after = _plans(workflow)
    for step, raw in workflow.raw_steps.items():
        handed = [_handed(plan, plan.steps[step]) for plan in after]
        # One that only some groups get cannot be named for all.
        wanted = [
            brain.plain_reference(target)
            for path, target in targets.items()
            if all(draft.root / path in files and root / target not in files for files in handed)
        ]
        if wanted and (text := str(raw["description"])):
            new = _with_guides(text, wanted)
            if (path := f"planning/steps/{step}.md") in workflow.snapshot and workflow.snapshot[path] == text:
                knowledge.write(draft, path, new)
            else:
                knowledge.write(draft, PLAN, _with_prose_replaced(knowledge.readable(draft, PLAN), text, new))


def _with_guides(description: str, references: list[str]) -> str:
    text, items = description.replace("\r\n", "\n"), [f"- {reference}" for reference in references]
    under = [one for one in blocks(text) if one.headings and plain_title(one.headings[-1]) == "guides"]
    if not under:
        return "\n".join([text.rstrip("\n"), "", "## Guides", *items, ""])
    lines = text.split("\n")
    return "\n".join([*lines[: under[-1].end], *items, *lines[under[-1].end :]])


def _losses(draft: Draft, plans: list[Plan], root: Path, targets: Mapping[str, str]) -> Iterator[str]:
    moved = {draft.root / path: root / target for path, target in targets.items()}
    sources = {target: path for path, target in moved.items()}

    def attached(files: list[Path]) -> set[Path]:
        room, found = MOST_IN_GUIDES, set[Path]()
        for file in files:
            source = sources.get(file, file)
            size = len(knowledge.readable(Draft(source.parent), source.name))
            if size <= min(room, MOST_PER_GUIDE):
                room, found = room - size, found | {file}
        return found

    for old, new in zip(plans, _plans(_drafted(draft, plans[0].workflow)), strict=True):
        if old.places.brain != root:
            yield f'The group "{old.group}" has another Brain, and would lose the notes.'
            continue
        for name, step in old.steps.items():
            named = _handed(old, step)
            was = [moved.get(file, file) for file in named]
            now = [file for file in _handed(new, new.steps[name]) if file not in moved]
            paths = [readable_path(old, text) for text in old.configs[name].read_paths]
            if isinstance(step, AgentStep) and step.for_each:
                paths.append(draft.root / step.for_each.source)
            where = f'Step "{name}" of the group "{old.group}"' if len(plans) > 1 else f'Step "{name}"'
            for note, target in moved.items():
                shown = note.relative_to(draft.root)
                if any(note.is_relative_to(path) and draft.root in path.parents for path in paths):
                    yield f"{where} reads {shown} through read_paths or for_each, which cannot name Brain."
                elif note in named and not isinstance(step, AgentStep):
                    yield f"{where} is no agent step, and reads {shown} from the disk."
                elif note in named and target not in now:
                    yield f"{where} names {shown} in a way that cannot be rewritten. Name it by its own path."
            if any(file in moved for file in named):
                for file in sorted(attached(was) & {*now} - attached(now)):
                    yield f'{file.name} would not be attached to step "{name}". Name its guides singly.'
