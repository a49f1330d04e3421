"""Running a policy: one of our training, an imported one, or a class of your own."""
