"""Is this one person? And who, in the dataset, is it?"""
