"""The actions among which a small model chooses. Each is one call of a tool, taught by examples."""

from dataclasses import dataclass, field
from typing import Any

from hardwon.agent.tools.toolbox import definition
from hardwon.authoring.looking import Score, ShowRun
from hardwon.builder.tools import additions, knowledge, plan, reading, settings, upkeep
from hardwon.builder.tools.calls import AnyTool
from hardwon.text.json_schema import form_of

# The workflow that the examples are about.
SAMPLE = {"steps": ["fetch", "draft"], "tables": ["orders"], "variables": ["REGION"]}


@dataclass(frozen=True)
class Action:
    """`examples` are requests with their arguments, which the model fills in. It is not asked the `fixed`."""

    tool: AnyTool
    does: str
    examples: dict[str, dict[str, Any]] = field(default_factory=dict)
    fixed: dict[str, Any] = field(default_factory=dict)

    @property
    def form(self) -> dict[str, Any]:
        fields = definition(self.tool)["parameters_json_schema"]["properties"]
        return form_of(**{name: fields[name] for name in next(iter(self.examples.values()), ())})


MENU = {
    "remember_fact": Action(
        knowledge.NoteAdd,
        "remember a fact about the world",
        {"By the way, Port Elva has 3 ferries.": {"topic": "Port Elva", "text": "Port Elva has 3 ferries."}},
    ),
    "remember_tip": Action(
        knowledge.LearningAdd,
        "remember a tip on how to do something",
        {
            "A tip: wait 2 seconds between pages.": {
                "subject": "pages",
                "text": "Wait 2 seconds between pages.",
            }
        },
    ),
    "add_rule": Action(
        additions.AddRule,
        "tell a step what it should always or never do",
        {"draft must not use slang.": {"step": "draft", "rule": "Do not use slang."}},
    ),
    "set_access": Action(
        additions.SetAccess,
        "set a step's access to the notes, learnings, tables or network",
        {"Let draft write to the learnings.": {"step": "draft", "to": "learnings", "access": "write"}},
    ),
    "set_retries": Action(
        additions.SetRetries,
        "set how often a step tries again",
        {"fetch gets 2 retries.": {"step": "fetch", "retries": 2}},
    ),
    "add_step": Action(
        additions.AddTextStep,
        "add a step that writes one text",
        {
            "After fetch, add a step gist that sums up the news in 5 lines.": {
                "id": "gist",
                "goal": "Sum up the news in 5 lines.",
                "after": "fetch",
            },
            "I need a step to draw up an agenda.": {
                "id": "agenda",
                "goal": "Draw up an agenda.",
                "after": None,
            },
        },
    ),
    "add_step_for_each_row": Action(
        additions.AddItemStep,
        "add a step that answers for each row of a file",
        {
            "For every review in shop.xlsx, say if it is happy or cross.": {
                "id": "moods",
                "source": "shop.xlsx",
                "goal": "Say if the review is happy or cross.",
                "answer_field": "mood",
                "choices": ["happy", "cross"],
            },
            "Add a step titles that gives each post of blog.jsonl a headline.": {
                "id": "titles",
                "source": "blog.jsonl",
                "goal": "Give the post a headline.",
                "answer_field": "headline",
                "choices": [],
            },
        },
    ),
    "remove_step": Action(plan.RemoveStep, "remove a step", {"Drop draft.": {"step": "draft"}}),
    "move_step": Action(
        plan.MoveStep,
        "change the order of the steps",
        {
            "Put fetch after draft.": {"step": "fetch", "after": "draft"},
            "draft should come first.": {"step": "draft", "after": None},
        },
    ),
    "set_variable": Action(
        additions.ChangeVariable,
        "give one of the variables a value",
        {"REGION is now north.": {"variable": "REGION", "value": "north"}},
    ),
    "set_source": Action(
        plan.SetSource,
        "have a step take its items from another file",
        {"fetch should work through may.xlsx.": {"step": "fetch", "source": "may.xlsx"}},
    ),
    "add_table": Action(
        plan.SetDbSchema,
        "declare a new table",
        {
            "Make a table of books, keyed by isbn.": {
                "table": "books",
                "key": ["isbn"],
                "per_group": False,
                "merge": "upsert",
            }
        },
    ),
    "add_to_report": Action(
        additions.AddToReport,
        "show a table or a chart in the report",
        {
            "Graph the orders for each town.": {"from_table": "orders", "count_by": "town"},
            "List the orders in the report.": {"from_table": "orders", "count_by": None},
        },
    ),
    "add_success_criterion": Action(
        additions.AddToSoul,
        "add a success criterion",
        {"Count it a success if 9 in 10 drafts are sent.": {"text": "9 in 10 drafts are sent."}},
        {"section": "success_criteria"},
    ),
    "add_constraint": Action(
        additions.AddToSoul,
        'add what the owner calls a "constraint"',
        {"A constraint: no data leaves the firm.": {"text": "No data leaves the firm."}},
        {"section": "constraints"},
    ),
    "set_objective": Action(
        additions.AddToSoul,
        'set what the owner calls the "objective"',
        {"The objective is to answer every order.": {"text": "Answer every order."}},
        {"section": "objective"},
    ),
    "add_schedule": Action(
        settings.SetSchedule,
        "run the workflow at set times",
        {
            "Run it on Sundays at 6:15 pm.": {"cron": "15 18 * * 0"},
            "Start it daily at nine.": {"cron": "0 9 * * *"},
        },
    ),
    "watch_files": Action(settings.SetSchedule, "run it whenever its files change", fixed={"watch": True}),
    "look_at_file": Action(
        reading.SampleSource, "show what a file holds", {"Show me may.xlsx.": {"source": "may.xlsx"}}
    ),
    "test": Action(
        upkeep.TestRun,
        "test a step or the workflow",
        {"Try out draft.": {"step": "draft"}, "Try the whole thing.": {"step": None}},
    ),
    "score": Action(Score, "tell how often a step is right", {"How good is draft?": {"step": "draft"}}),
    "show_last_run": Action(ShowRun, "tell how the last run went"),
    "check_health": Action(upkeep.Health, "check the workflow for faults"),
    "consolidate": Action(
        upkeep.Consolidate, "shorten a step's description", {"Trim draft's text.": {"step": "draft"}}
    ),
    "reorganize_notes": Action(
        knowledge.ReorganizeKnowledgebase,
        "regroup the notes",
        {"Please group the notes by town.": {"instruction": "Group the notes by town."}},
    ),
}
