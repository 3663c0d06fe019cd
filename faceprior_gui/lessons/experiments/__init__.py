"""Each lesson's seeded data, and its calls to the models. Nothing here imports Qt."""
