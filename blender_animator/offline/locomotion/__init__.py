"""Analyses takes, and builds the pose database."""
