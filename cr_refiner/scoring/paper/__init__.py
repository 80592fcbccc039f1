"""The CR-Refiner paper's score: Eq. 1 to 3, for many candidates at once."""
