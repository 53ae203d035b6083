"""`expand`: the rest of the set that some seeds belong to."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from wrapind.discovery.expansion.collection import Collection
from wrapind.discovery.expansion.mentions import LONGEST_MENTION, key_of
from wrapind.discovery.expansion.ranking import likeness, mutual_information, walk, wrappers_of
from wrapind.errors import WrapindError
from wrapind.learning.given import named_pages
from wrapind.pages.page import PageLike

RANKINGS = ("walk", "pmi")


class Member(Struct):
    text: str
    """Its commonest spelling."""
    score: float
    """From 1 for the likeliest down towards 0."""
    pages: list[str]
    """The pages that list it as they list the seeds."""


class Expansion(Struct):
    members: list[Member]
    """Likeliest first, without the seeds."""
    problems: list[str]


def expand(pages: Iterable[PageLike], seeds: Iterable[str], *, ranking: str = "walk") -> Expansion:
    """Find what the pages list in the same way as the seeds. Two or three seeds are enough."""
    given = [seeds] if isinstance(seeds, str) else [" ".join(seed.split()) for seed in seeds]
    if ranking not in RANKINGS:
        raise WrapindError(f"there is no ranking {ranking!r}; choose from {', '.join(RANKINGS)}")
    if not all(key_of(seed) and len(seed) <= LONGEST_MENTION for seed in given):
        raise WrapindError(f"a seed is a name of 1 to {LONGEST_MENTION} characters")
    if len(set(map(key_of, given))) < 2:
        raise WrapindError(
            "one seed belongs to many sets; give two or three different ones, each after --seed"
        )
    problems: list[str] = []
    collection = Collection(given, problems)
    collection.read(named_pages(pages, problems))
    lost = [seed for seed in given if key_of(seed) not in collection.spellings]
    problems += [f"no page lists {seed!r} as an item of its own; spell it as the pages do" for seed in lost]
    wrappers = wrappers_of(collection)
    if not wrappers:
        raise WrapindError("\n".join(["the pages list nothing else with these seeds", *problems]))
    if not lost and not any(sum(seed in each for seed in collection.seeds) > 1 for each, _ in wrappers):
        problems.append("no list holds two of the seeds, so these are only the neighbours of single seeds")
    scores = (
        walk(collection.seeds, wrappers) if ranking == "walk" else mutual_information(collection, wrappers)
    )
    support: dict[str, set[int]] = defaultdict(set)
    for bracketed, _ in wrappers:
        for key, numbers in bracketed.items():
            support[key].update(numbers)
    texts = {key: collection.spellings[key].most_common(1)[0][0] for key in scores}
    spelled = [texts[key] for key in collection.seeds if key in texts]
    scores = {key: score * likeness(texts[key], spelled) for key, score in scores.items()}
    keys = [key for key in scores if key not in collection.seeds]
    keys.sort(key=lambda key: (-round(scores[key], 12), key))
    members = [
        Member(
            texts[key],
            round(scores[key] / scores[keys[0]], 4),
            [collection.names[number] for number in sorted(support[key])],
        )
        for key in keys
    ]
    return Expansion(members, problems)
