"""Protocols, metrics, calibration and reports."""
