"""Runs TEST on the edited repository, and says whether the model gets another attempt."""

import repository
import step

applied, earlier = step.output_of("apply"), step.output_of("test")
attempt = earlier["attempt"] + 1 if earlier else 1
failure, tests = None, "No test command was run."
if applied["faults"]:
    failure = "The edits were refused, and none of them was made. " + " ".join(applied["faults"])
elif not applied["changed"]:
    failure = f"The answer changes no file. It says: {applied['summary']}"
elif step.variable("TEST") and not step.is_test():
    passed, tests = repository.run_tests()
    failure = None if passed else f"The edits were made, and the tests fail. {tests}"

if not failure:
    next_step = "record"
elif attempt < step.number("ATTEMPTS"):
    next_step = "read"
else:
    next_step = "report"
step.give(
    next=next_step,
    attempt=attempt,
    failure=failure,
    tests=tests,
    changed=applied["changed"],
)
