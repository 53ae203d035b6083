"""Why a wrapper reads what it does on a page. The real matcher is run on ever longer parts of each rule."""
