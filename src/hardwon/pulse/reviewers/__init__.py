"""The four reviewers. Each says when it is `due`, with no model, and gives a `review`."""
