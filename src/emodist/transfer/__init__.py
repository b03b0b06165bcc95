"""The default model: a prior learned across corpora, and a head for a few labels."""
