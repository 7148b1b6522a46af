"""Turns the audit of modules into reviews."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from hardwon.importers.older_database.names import Names
from hardwon.importers.older_database.tables import AUDIT, REVIEWS, Row, Source
from hardwon.importers.older_database.values import lines, moment, parsed, plain, reviewer, word


@dataclass
class Reviews:
    rows: dict[str, dict[str, str | None]] = field(default_factory=dict)
    # Each source row with its review's id, and the ids that the compact table used.
    origins: list[tuple[Row, str]] = field(default_factory=list)
    renamed: dict[str, str] = field(default_factory=dict)
    retired: Counter[str] = field(default_factory=Counter)


def reviews_of(source: Source, names: Names) -> Reviews:
    found = Reviews()
    compact = defaultdict[tuple[str | None, ...], list[Row]](list)
    for row in source[REVIEWS]:
        content = (row["pulse_run_id"], reviewer(row["reviewer_type"]), row["status"], row["summary"])
        compact[content].append(row)

    def add(key: str, module: str, review: Row, *origins: Row) -> None:
        if not (kind := reviewer(module)):
            found.retired[word(module) or "unnamed"] += 1
            return
        name = names.give(key, review["id"] or f"REV-{key[:12].upper()}")
        found.renamed[review["id"]] = name
        found.origins += [(origin, name) for origin in origins]
        found.rows[name] = {
            **{column: review[column] for column in ("pulse_run_id", "status", "summary")},
            "reviewer_type": kind,
            "evidence": plain(parsed(review["evidence"])),
            "created_at": moment(review["created_at"]),
        }

    for row in source[AUDIT]:
        run, module = row["pulse_run_id"], row["module"]
        # The older program copied its audit into its compact table, so one review may be in both.
        copies = compact[run, reviewer(module), row["result"], row["reason"]]
        copy = copies.pop(0) if copies else defaultdict(str)
        review = {
            "id": copy["id"],
            "pulse_run_id": run,
            "status": row["result"],
            "summary": row["reason"],
            "evidence": lines(plain(parsed(row["evidence_json"])), plain(parsed(copy["evidence"]))),
            "created_at": row["recorded_at"] or copy["created_at"],
        }
        key = names.key(AUDIT, row["workspace_path"], module, run or row["recorded_at"])
        origins = [row, copy] if copy["reviewer_type"] else [row]
        add(key, module, defaultdict(str, review), *origins)
    for rows in compact.values():
        for row in rows:
            add(names.key(REVIEWS, row["id"]), row["reviewer_type"], row, row)
    found.renamed.pop("", None)
    return found
