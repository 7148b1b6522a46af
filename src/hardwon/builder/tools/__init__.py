"""What the builder can do. No tool approves a proposal."""
