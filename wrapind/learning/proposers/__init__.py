"""Each family of rules proposes its ways to reach a labelled value or record."""
