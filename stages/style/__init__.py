"""The style study: separate emotion from content, and rewrite in another emotion."""
