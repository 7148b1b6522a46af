"""The chat that creates and changes a workflow, through typed tools only."""
