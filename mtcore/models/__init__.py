"""Language, alignment and translation models."""
