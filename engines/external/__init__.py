"""Translation services that are reached over HTTP."""
