"""Turn an aligned crop into a vector."""
