"""The methods that the two papers compare themselves with. Each supplies only its fit."""
