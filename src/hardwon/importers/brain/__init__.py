"""Moves a workflow's own notes to Brain."""
