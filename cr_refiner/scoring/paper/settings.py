"""The paper's scalars and variants, and our choices where it is silent."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from cr_refiner.scoring.paper.entity import Axis

VERIFIED = 3
"""How many of the best candidates the verifier judges."""

Weight = Annotated[float, Field(ge=0)]


class PaperSettings(BaseModel):
    """The defaults are the paper's full method."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    epsilon: Annotated[float, Field(ge=1e-9)] = 0.01
    tau: Annotated[float, Field(gt=0)] = 1.0
    prior_weight: Weight = 0.3
    verifier_weight: Weight = 0.5
    """0 leaves the verifier out."""
    pool: Annotated[int, Field(ge=1)] = 100
    """K: how many rooms the base retriever hands over."""

    solver: Literal["additive", "balanced", "unbalanced"] = "unbalanced"
    engine: Literal["closed-form", "pot"] = "closed-form"
    router: Literal["none", "bbox", "axis", "oracle"] = "axis"
    true_axis: Axis | None = None
    """The axis that the oracle router follows."""

    additive: Literal["min", "mean", "sum"] = "min"
    """How the additive solver gathers a room's costs."""
    unlabelled_style: Annotated[float, Field(ge=0, le=1)] = 1.0
    """The style indicator of an object with no style, in a room whose styles all differ from the query's."""
    size_bonus: Weight = 0.5
    size_penalty: Weight = 0.25
    direction_bonus: Weight = 1.0
    size_words: Literal["most_then_last", "most_then_first", "most_or_none", "last"] = "most_then_last"
    """Which size class a sentence asks for: the one with most words, with a rule for ties, or the one named last."""
    size_from: Literal["label", "label_or_box"] = "label_or_box"
    """Whether an object with no size word in its label takes its class from its footprint."""
