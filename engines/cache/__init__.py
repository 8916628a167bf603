"""Remembering what engines answered."""
