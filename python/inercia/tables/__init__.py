"""Reading, checking and labelling what users bring."""
