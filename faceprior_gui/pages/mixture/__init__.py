"""The mixture page: what the prior believes about matched and mismatched pairs."""
