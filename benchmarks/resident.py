"""A workspace that works in the benchmark's own process, so that the embedded model is loaded once."""

from hardwon import Workspace


class Resident(Workspace):
    _works_in_process = True
