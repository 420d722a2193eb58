"""NDF, the dataset format: from files to typed intents, with everything that is wrong in them."""
