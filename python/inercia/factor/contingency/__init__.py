"""Two-way tables: correspondence analysis, its relatives, and tests of independence."""
