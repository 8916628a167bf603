"""Plait asks several translation engines at once and returns one better translation."""
