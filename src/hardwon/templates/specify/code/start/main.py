"""Takes the feature to specify."""

import repository
import request
import step

repository.require()
request.begin(step.required("TASK", "what to specify"))
