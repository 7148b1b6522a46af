"""What answers an item without the model, where the evidence shows that it does no harm."""
