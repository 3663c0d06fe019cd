"""What did I load?"""
