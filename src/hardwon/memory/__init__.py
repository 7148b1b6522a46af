"""What a workflow knows in words: notes, learnings, the soul, the registry and Brain."""
