"""From a photo to a feature vector: decode, detect, align, describe."""
