"""The web table plays the export that the export's own tests use."""

from javascript.fixtures import exported, needs_chromium, needs_node, table_url  # noqa: F401
