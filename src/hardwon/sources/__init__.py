"""Where the items of a for_each come from.

A kind of source is a function that gives a `RowStream`: rows with their places, and notices. `items.keyed`
makes items of any such stream, and `run/reading.py` picks the kind that a step names.
"""
