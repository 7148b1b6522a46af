"""Sends each change of a row to the services that `write_back` names.

History already has every change, so a commit does no more than before. `collecting` copies changes from there
into the outbox, `sending` empties that, and a `Courier` does both whenever there is reason to.
"""
