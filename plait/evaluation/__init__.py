"""Scoring engines and strategies against references."""
