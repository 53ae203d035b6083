"""The rules for free text; docs/free-text.md explains them."""

from __future__ import annotations

import re
from typing import Annotated, Literal, NamedTuple, TypeAlias

from msgspec import Meta

from wrapind.rules.base import Part

Probability: TypeAlias = Annotated[float, Meta(ge=0, le=1)]
Weight: TypeAlias = Annotated[float, Meta(ge=-1000, le=1000)]
ModelMethod: TypeAlias = Literal["crf", "semi-crf", "hmm", "boundary", "bilstm-crf", "transformer-crf"]
EntityType: TypeAlias = Literal["person", "organisation", "place", "date", "time", "money"]
ConstraintRule: TypeAlias = Literal[
    "once", "consistent", "requires", "excludes", "before", "decides", "links"
]
Knowledge: TypeAlias = Literal["roles", "wordnet", "link-grammar"]
Coreference: TypeAlias = Literal["plain", "neural"]
Role: TypeAlias = Literal["verb", "arg0", "arg1", "arg2", "time", "place"]
ARGUMENTS = ("arg0", "arg1", "arg2", "time", "place")
NEURAL_METHODS: tuple[ModelMethod, ...] = ("bilstm-crf", "transformer-crf")
ENTITY_CLASSES = {"date": "Date", "time": "Time", "money": "Money"}
"""The entity types that patterns find, with their classes. The others need a pretrained tagger."""
RECORD = "_record"
"""The name of the link from the anchor of a record to each of its other values."""
LIST_NAME = re.compile(r"[A-Z][A-Za-z0-9_]*")


class TextPattern(Part, frozen=True):
    """A pattern, and the field of each class that it takes, in order."""

    pattern: str
    fields: tuple[str, ...]
    confidence: Probability = 1.0
    """Where values overlap, the more confident one is kept."""


class Model(Part, frozen=True):
    """A trained tagger, and the file that holds it."""

    method: ModelMethod
    weights: str
    say: Weight = 1.0
    """How much its opinion of a value counts in the vote."""
    features: int = 1
    """The version of the feature set that it was trained on."""
    encoder: str | None = None
    """The Hugging Face model, by name or folder, whose vectors a network reads."""


class RelationPattern(Part, frozen=True):
    """A relation holds between a value of the field `head` and one of `tail` where all that is given fits."""

    relation: str
    head: str
    tail: str
    pattern: str
    """`{Head}` at one end, `{Tail}` at the other, and what lies between."""
    path: str | None = None
    """The dependency path from the earlier value to the later one."""


class PairModel(Part, frozen=True):
    """The classifier that links two values: in a relation, or in one record."""

    weights: str
    threshold: Probability = 0.5
    say: Annotated[float, Meta(ge=0, le=1000)] = 0.0
    """How much a relation's log-odds count towards the values at its ends."""


class Constraint(Part, frozen=True):
    """A rule across a text's values: of two `fields`, the first `requires` the second, and so on."""

    rule: ConstraintRule
    fields: Annotated[tuple[str, ...], Meta(min_length=1)]
    weight: Annotated[float, Meta(ge=0, le=1000)] | None = None
    """The log-odds that breaking it costs. Without one it is never broken."""
    table: dict[str, tuple[str, ...]] = {}
    """With `decides`: for values of the first field, those that the second may have."""
    relation: str | None = None
    """With `links`: the relation whose head and tail have the two fields."""


class Vote(Part, frozen=True):
    """What adds to a value's log-odds besides the models' opinions of it."""

    bias: Weight = 0.0
    echo: Weight = 0.0
    """The same words are this field elsewhere in the text."""
    partial_echo: Weight = 0.0
    """Its last word is in another value of this field."""
    rival: Weight = 0.0
    """Its last word is in a value of another field elsewhere."""
    crowding: Weight = 0.0
    """Other words are a likelier value of this field."""
    overlap: Weight = 0.0
    """Another likely value overlaps it."""


class Language(NamedTuple):
    """What the learners draw on besides the words themselves."""

    spacy: str | None = None
    knowledge: tuple[Knowledge, ...] = ()


class TextRules(Part, frozen=True):
    """How fields are found in a text that has no template. Patterns and models may be mixed."""

    patterns: tuple[TextPattern, ...] = ()
    models: tuple[Model, ...] = ()
    vote: Vote = Vote()
    threshold: Probability = 0.5
    """The confidence that a model's value must reach."""
    at_most_one: tuple[str, ...] = ()
    exactly_one: tuple[str, ...] = ()
    constraints: tuple[Constraint, ...] = ()
    rows: Literal["one", "many"] = "one"
    """With `many`, a text holds several records: a new row starts where a field comes again."""
    distinct: tuple[str, ...] = ()
    """Lists that hold a value once, however often and in whatever letter case it is mentioned."""
    word_lists: dict[str, tuple[str, ...]] = {}
    """Classes for patterns and features for models. Names start with a capital."""
    entities: dict[str, EntityType] = {}
    """The fields that take every entity of a type, with no training."""
    entity_model: str = "dslim/bert-base-NER"
    spacy: str | None = None
    """The spaCy pipeline, by name or folder, that the models and patterns draw on."""
    knowledge: tuple[Knowledge, ...] = ()
    """Further sources of features that the models were trained with."""
    coreference: Coreference | None = None
    """Pronouns and short names give the fullest name that they stand for."""
    roles: dict[str, Role] = {}
    """A row for each verb, with no training: the fields, and the semantic role that each takes."""
    verbs: tuple[str, ...] = ()
    """With `roles`: only these lemmas and frames, such as `buy` and `frame:getting`."""
    relations: tuple[RelationPattern, ...] = ()
    pairs: PairModel | None = None
    anchor: str | None = None
    """With `pairs`: each value of this field is a record, and the classifier picks its other values."""
    dropped: tuple[str, ...] = ()
    """Fields that the rules still tell apart from the others, but that are no columns."""

    @property
    def language(self) -> Language:
        return Language(self.spacy, self.knowledge)

    @property
    def is_slow(self) -> bool:
        """It runs a transformer, which takes seconds for what the other rules do in a millisecond."""
        pretrained = any(kind not in ENTITY_CLASSES for kind in self.entities.values())
        return (
            pretrained
            or self.coreference == "neural"
            or any(model.method == "transformer-crf" for model in self.models)
        )
