"""Pulse: the review loop that finds what is wrong, repairs what it safely can, and asks about the rest."""
