"""Ordered, named steps from each stored format to the next."""
