"""Reads a spreadsheet's cells as its owner sees them. Each format has a module that gives `Sheet`s."""
