"""Moves animation from one skeleton to another."""
