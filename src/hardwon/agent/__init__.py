"""One session with a model: its briefing, turns, tools, budget and effects."""
