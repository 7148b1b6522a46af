"""The tools that a model may call, each held to the step's grant."""
