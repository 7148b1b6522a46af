"""How right a step is on the owner's confirmed rows, and the gate that holds every change to that."""
