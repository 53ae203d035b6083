"""What the spans and relations of a labelled text must satisfy."""

from __future__ import annotations

from itertools import pairwise

from wrapind.errors import WrapindError
from wrapind.labels.model import LabelledPage, Span


def check_spans(labelled: LabelledPage) -> None:
    if not labelled.page.is_text:
        if labelled.spans or labelled.relations:
            raise WrapindError("`spans` are for plain text; label an HTML page with `records`")
        return
    text = labelled.page.source()
    if not text.strip():
        raise WrapindError("the text is empty; remove it from the labels")
    spans = labelled.spans or []
    for span in spans:
        if not 0 <= span.start < span.end <= len(text):
            raise WrapindError(
                f"the span {_shown(span)} does not fit a text of {len(text)} characters; "
                "give [start, end, field], counting characters from 0, with the end after the last one"
            )
        if text[span.start : span.end].isspace():
            raise WrapindError(f"the span {_shown(span)} holds only white space; check its offsets")
    for first, second in pairwise(sorted(spans)):
        if second.start < first.end:
            raise WrapindError(
                f"the spans {_shown(first)} and {_shown(second)} overlap on "
                f"{text[second.start : min(first.end, second.end)][:40]!r}; shorten or remove one"
            )
    for head, tail, name in labelled.relations:
        if head == tail or not (0 <= head < len(spans) and 0 <= tail < len(spans)):
            raise WrapindError(
                f"the relation [{head}, {tail}, {name!r}] does not join two of this text's {len(spans)} "
                "spans; give [head, tail, name], counting spans from 0"
            )


def _shown(span: Span) -> str:
    return f"[{span.start}, {span.end}, {span.field!r}]"
