"""Runs a plan durably: the engine, the kinds of step, their tools and their records."""
