"""The shared tuner."""
