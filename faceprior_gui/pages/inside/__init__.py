"""What the four pages that look inside models have in common."""
