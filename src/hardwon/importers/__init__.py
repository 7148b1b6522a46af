"""Takes in what other programs, or other places, have stored."""
