"""Takes the task, a specification, or both."""

import repository
import request
import step

repository.require()
step.number("ATTEMPTS")
specification = request.document("SPEC", "specification.md")
task = step.variable("TASK") if specification else step.required("TASK", "what to build, or give SPEC")
request.begin("\n\n".join(filter(None, [task, specification])))
