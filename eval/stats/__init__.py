"""The statistics of duplicate deals: intervals, ratings and the sequential test."""
