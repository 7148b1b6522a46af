"""What a workflow keeps between runs."""
