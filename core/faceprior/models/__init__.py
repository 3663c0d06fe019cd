"""Verification models. Arrays in, scores out: no files and no images."""
