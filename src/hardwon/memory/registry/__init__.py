"""Decisions, patterns and pitfalls: three append-only Markdown files that workflows can share."""
