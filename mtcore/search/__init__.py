"""The shared decoder."""
