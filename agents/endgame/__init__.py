"""The last two deals of two players, which are small enough to be solved exactly."""
