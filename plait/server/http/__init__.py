"""The HTTP front: an API that LibreTranslate's clients can use, and a page."""
