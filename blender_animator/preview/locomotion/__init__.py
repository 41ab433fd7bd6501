"""Previews that locomotion moves."""
