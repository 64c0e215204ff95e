"""The statistics of duplicate shuffles: intervals, ratings and the sequential test."""
