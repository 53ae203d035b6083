"""The taggers that run on PyTorch. Nothing imports this package until a wrapper or a method needs it."""

from wrapind.text.extras import require

require("neural")
