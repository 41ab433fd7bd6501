"""From a Snapshot to a pose."""
