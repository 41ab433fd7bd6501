"""The `batch` command."""
