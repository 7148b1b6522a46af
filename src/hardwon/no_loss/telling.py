"""A report as lines for a person to read."""

from collections.abc import Sequence

from hardwon.no_loss.findings import NoLossReport


def described(
    report: NoLossReport,
    old: Sequence[str],
    new: Sequence[str],
    with_added: bool = True,
    *,
    with_ids: bool = False,
) -> list[str]:
    """The findings as lines, worst first, given the names of the old and the new texts."""
    lines = []
    for mark, kind, one in report.findings:
        if kind == "added" and not with_added:
            continue
        names = new if kind == "added" else old
        told = f"{names[one.source]}:{one.line}: {kind}: {' '.join(one.text.split())}"
        if with_ids:
            told += f" [{mark}]"
        if kind == "changed":
            sides = (one.removed_words, one.added_words)
            words = ": " + " -> ".join(" ".join(side) or "(nothing)" for side in sides) if any(sides) else ""
            told += f"\n    {one.why}{words} ({new[one.new_source or 0]}:{one.new_line})"
        lines.append(told)
    return lines
