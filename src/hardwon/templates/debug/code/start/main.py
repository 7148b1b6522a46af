"""Takes the bug, and what the test command prints about it."""

import repository
import request
import step

repository.require()
passed, printed = repository.run_tests() if step.variable("TEST") else (True, "")
bug = step.required("BUG", "what goes wrong, or give a TEST that fails") if passed else step.variable("BUG")
request.begin(f"{bug}\n\n{printed}".strip())
