"""The web front end: the HTTP API and the console, behind one guard."""
