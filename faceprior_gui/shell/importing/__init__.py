"""The dialog that shows what was understood of a dataset, before it replaces the study."""
