"""What an owner sets up in forms. Each edit is checked like a plan edit, and is one change to undo."""
