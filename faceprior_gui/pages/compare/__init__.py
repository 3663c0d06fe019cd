"""The compare page: which method wins, and on which pairs the others fail."""
