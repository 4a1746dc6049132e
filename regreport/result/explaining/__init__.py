"""What a model says: how much each input matters, and by how much it moves the prediction."""
