"""The fixed agents that strength is measured against. They never change."""
