"""The steps from a file to a frame: its format, its layout, and then its cells."""
