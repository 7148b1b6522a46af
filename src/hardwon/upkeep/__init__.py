"""Keeping instructions lean: measuring them, and working out how to move their text."""
