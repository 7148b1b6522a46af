"""Takes an older program's Pulse records into the three tables. Start reading at `migration.py`."""
