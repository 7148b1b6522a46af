"""Hardwon runs recurring agent workflows that keep what they learn."""
