"""Learning from corrections while serving."""
