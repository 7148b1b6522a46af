"""A report as lines for a person to read."""

from collections.abc import Sequence

from hardwon.no_loss.check import NoLossReport


def described(
    report: NoLossReport, old: Sequence[str], new: Sequence[str], with_added: bool = True
) -> list[str]:
    """The findings as lines, given the names of the old and the new texts."""
    kinds = [("lost", report.lost, old), ("changed", report.changed, old)]
    if with_added:
        kinds.append(("added", report.added, new))
    lines = []
    for kind, findings, names in kinds:
        for one in findings:
            lines.append(f"{names[one.source]}:{one.line}: {kind}: {' '.join(one.text.split())}")
            if kind == "changed":
                sides = (one.removed_words, one.added_words)
                words = (
                    ": " + " -> ".join(" ".join(side) or "(nothing)" for side in sides) if any(sides) else ""
                )
                lines[-1] += f"\n    {one.why}{words} ({new[one.new_source or 0]}:{one.new_line})"
    return lines
