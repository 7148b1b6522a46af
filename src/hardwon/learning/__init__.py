"""Turns corrections and their reasons into rules: in code where code can state them, else in words."""
