"""A council's folder, and the brief, table and page that are built in it."""
