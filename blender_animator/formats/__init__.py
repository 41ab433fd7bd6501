"""Engine files to the model and back."""
