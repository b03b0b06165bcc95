"""The commands' options. Nothing heavy is imported here, so that help is instant."""
