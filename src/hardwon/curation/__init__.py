"""After a step passes, curators turn what it found into notes and lessons."""
