"""All that waits for a person, and the alerts that tell of it."""
