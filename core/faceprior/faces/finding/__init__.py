"""Find the faces in a photo, and their landmarks."""
