"""What every layer uses: errors, steps, workers and safe files."""
