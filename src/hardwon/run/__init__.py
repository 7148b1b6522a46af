"""A run, from its start to its commits.

Read it in this order: start.py, engine.py, for_each.py, agent_step.py, commit.py.
"""
