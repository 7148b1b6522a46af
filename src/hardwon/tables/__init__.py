"""Rows: their declarations, pins, filters, files and readable copies."""
