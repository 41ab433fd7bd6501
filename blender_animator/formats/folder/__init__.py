"""Where a model's files are, which of them are ours, and replacing them safely."""
