"""A folder or a glob as a source: each document in it is an item."""
