"""What the window and the command line both call: from a dataset to models and verdicts."""
