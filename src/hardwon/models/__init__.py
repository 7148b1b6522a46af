"""Models: their names, one way to call them, and what a call costs."""
