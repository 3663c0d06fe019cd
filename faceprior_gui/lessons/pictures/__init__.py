"""Each lesson's text, controls and drawing. A module exports its lesson as `Picture`."""
