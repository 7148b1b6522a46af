"""A workflow as its files describe it: settings, steps, variables and groups."""
