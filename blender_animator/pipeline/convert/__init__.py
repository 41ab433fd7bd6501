"""Opens the files that can be exported."""
