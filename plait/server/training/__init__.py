"""Training as a service: corpora in, and a new model serving without a dropped call."""
