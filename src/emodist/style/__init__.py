"""Separate emotion from content, and rewrite a sentence in another emotion."""
