"""The one reader of sections, blocks and front matter."""
