"""Making and checking a workflow, before anything runs."""
