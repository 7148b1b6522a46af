"""Finding text by meaning."""
