"""The database. Its schema and queries are written once, for SQLite and for PostgreSQL."""
