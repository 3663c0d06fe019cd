"""The FacePrior window."""
