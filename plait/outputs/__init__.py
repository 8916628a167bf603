"""Engines' stored outputs: finding, combining and recording them."""
