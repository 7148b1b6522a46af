"""Text as people save it: decoding, JSON, schemas, Markdown and templates."""
