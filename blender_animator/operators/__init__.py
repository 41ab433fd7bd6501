"""Operators gather settings, call one function and report. Their ids and options are public, their code is not."""
