"""Results as people read them: summaries, tables, plots and the HTML page."""
