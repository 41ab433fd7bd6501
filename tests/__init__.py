"""Tests mirror the package; `support` holds their helpers."""
