"""The one way to write: atomic changes to files and rows, with their history and undo."""
