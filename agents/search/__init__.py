"""Looking ahead: sampling the hidden cards, solving the last deal, rollouts and tree search."""
