"""Helpers for tests, a module for each topic."""
