"""Writes out/specification.md, and gives its constraints and non-goals to the registry as decisions."""

import reports
import step

given, answer = step.output_of("read"), step.output_of("specify")
limits = {"Constraint": answer["constraints"], "Non-goal": answer["non_goals"]}
reports.write(
    "specification.md",
    answer["title"],
    given["request"],
    reports.section("Requirements", answer["requirements"]),
    *(
        reports.section(f"{kind}s", [f"{one['what'].rstrip('.')}. Why: {one['why']}" for one in found])
        for kind, found in limits.items()
    ),
    reports.section("Acceptance", answer["acceptance"]),
    reports.section("Open questions", answer["questions"]),
    reports.section("Files read", [f"`{file['path']}`" for file in given["files"]]),
    reports.left_out(given.get("left_out", {})),
)
step.give(
    decisions=[
        {
            "title": f"{kind}: {one['what']}",
            "context": one["why"],
            "decision": f'{kind} of "{answer["title"]}": {one["what"]}',
        }
        for kind, found in limits.items()
        for one in found
    ]
)
