"""Free text: one tokenizer, feature set and lattice, the taggers and patterns on them, and their learners."""
