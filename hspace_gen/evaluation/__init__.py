"""Scores predictions against a dataset."""
