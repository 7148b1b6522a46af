"""Finding text by its words and its meaning."""
