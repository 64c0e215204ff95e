"""Version 0 of the features. Released weights depend on every number here, so none may change."""
