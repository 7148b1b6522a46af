"""The live report: widgets over the stores as they are now."""
