"""The learned face prior, as published and in its tied form."""
