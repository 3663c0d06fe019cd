"""What there is to see inside trained models, as plain arrays."""
