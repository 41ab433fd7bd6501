"""From input to a Snapshot."""
