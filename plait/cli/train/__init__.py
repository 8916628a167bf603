"""`plait train`: one file a kind."""
