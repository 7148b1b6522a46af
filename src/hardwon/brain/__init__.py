"""The owner's side of Brain: reading and writing it, importing notes, and curating its folders."""
