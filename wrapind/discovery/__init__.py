"""Finding the data in pages that nobody labelled: their records, their columns and names for those."""
