import pytest

from hardwon.memory.learnings import load_skill

SKILL = "learnings/_global/SKILL.md"
CLEAN = "---\nname: triage\ndescription: 'Triage. Use when: new issue'\n---\n\nRead the title first.\n"


def test_one_lesson_saved_many_times_is_one_entry_and_two_caps_are_two(project):
    learnings = project.workspace.learnings
    for number in range(200):
        learnings.add(f"subject {number}", "Wait for the spinner.")
    learnings.add("caps", "The cap is 50.")
    learnings.add("caps", "The cap is 500.")
    assert [one["text"] for one in learnings.list()] == [
        "The cap is 50.",
        "The cap is 500.",
        "Wait for the spinner.",
    ]
    skill = load_skill(project.root, SKILL)
    assert (
        skill.description
        and skill.body == "- [subject-0](references/subject-0.md)\n- [caps](references/caps.md)"
    )


@pytest.mark.parametrize(
    "saved", ["\ufeff" + CLEAN, CLEAN.replace("\n", "\r\n"), CLEAN.replace("'", ""), "\n" + CLEAN]
)
def test_skill_as_people_save_it_loads_like_a_clean_one(project, saved):
    project.write(SKILL, saved)
    skill = load_skill(project.root, SKILL)
    assert (skill.name, skill.description, skill.body) == (
        "triage",
        "Triage. Use when: new issue",
        "Read the title first.",
    )


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("---\nname: a\ndescription: 'open\n---\n", 3),
        ("---\nname: a\n\nBody", 1),
        ("---\nname: a\n\tx: [\n---\n", 3),
        ("---\nname:a\n---\n", 2),
    ],
)
def test_broken_header_is_reported_with_its_file_and_line(project, text, line):
    project.write(SKILL, text)
    assert project.workspace.check()["errors"][0].startswith(f"{SKILL}, line {line}:")


def test_lesson_written_by_hand_is_confirmed_as_of_then_and_can_be_removed(project):
    project.write(SKILL, CLEAN)
    (lesson,) = project.cli("learning", "list", "--json").json
    assert (lesson["confirmed"], lesson["stale"]) == (project.workspace.log()[0]["time"], False)
    project.cli("learning", "remove", "SKILL", "Read the title first")
    assert project.workspace.learnings.list() == []
