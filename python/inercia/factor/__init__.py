"""Factor methods: each prepares a weighted table, and one core decomposes it."""
