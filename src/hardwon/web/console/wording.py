"""The console's names for a step's settings, which files and the command line call by their fields."""

import re

SETTINGS = {
    "db_access": "Tables",
    "knowledgebase_access": "Notes",
    "learnings_access": "Learnings",
    "registry_access": "Registry",
    "knowledgebase_contribution": "What it should contribute to the notes",
    "knowledgebase_write_method": "Written by",
    "learning_objective": "What a curator should learn from it",
    "use_knowledgebase": "This workflow uses notes",
}
MODES = {"none": "No access", "read": "Read", "write": "Write", "read-write": "Read and write"}
METHODS = {"agent": "A curator, after the step", "direct": "The step itself"}
_FIELD = re.compile(rf'(?:\b(?:an?|the|Its) )?"?\b({"|".join(SETTINGS)})\b"?((?:(?: or)? "[a-z-]+")*)')


def in_words(message: str) -> str:
    """A message that names settings, and their values, as the Steps page does."""

    def named(found: re.Match[str]) -> str:
        field, values = found.groups()
        name = f"access to {SETTINGS[field]}" if field.endswith("_access") else f'"{SETTINGS[field]}"'
        choices = re.sub(r"[a-z-]+(?=\")", lambda one: (MODES | METHODS).get(one[0], one[0]), values)
        return f"{name} set to{choices}" if choices else name

    message = re.sub(r"^write_back\[\d+\] could not", "The write-back could not", message)
    return _FIELD.sub(named, message)
