"""Reads other projects' logs of decisions, patterns and pitfalls into a registry."""
