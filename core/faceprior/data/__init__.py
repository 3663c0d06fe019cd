"""Datasets, labels, pairs and feature files."""
