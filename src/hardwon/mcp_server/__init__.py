"""The MCP front end, for coding assistants."""
