"""Secrets come from the environment, never from the configuration file."""

import os

from mtcore.errors import ConfigError


def read_secret(variable: str) -> str:
    """The variable's value, without the line end that a mounted secret often has."""
    if not variable.isidentifier():  # probably the secret itself, so it is not repeated
        raise ConfigError("a key that ends in _env takes the name of an environment variable, not its value")
    secret = os.environ.get(variable, "").strip()
    if not secret:
        raise ConfigError(f"the environment variable {variable} is not set")
    if not (secret.isascii() and secret.isprintable()):
        raise ConfigError(f"the environment variable {variable} holds a character that no key has")
    return secret
