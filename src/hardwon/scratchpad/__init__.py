"""The Scratchpad: a grounded, versioned document to think in. It needs no workflow."""
