"""Emulates the classic engine."""
