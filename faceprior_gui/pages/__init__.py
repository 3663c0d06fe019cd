"""The pages of the rail. Each is imported when first shown."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PageSpec:
    home: str  # its module in this package, and its class
    icon: str
    question: str


PAGES = {
    "data": PageSpec("data.page:DataPage", "users", "What did I load?"),
    "subspace": PageSpec("subspace.page:SubspacePage", "intersect", "What do this person's views share?"),
    "mixture": PageSpec("mixture.page:MixturePage", "circles-three", "What does the prior believe?"),
    "training": PageSpec("training.page:TrainingPage", "chart-line-up", "Did it converge, or overfit?"),
    "compare": PageSpec("compare.page:ComparePage", "trophy", "Which method wins, and why?"),
    "verify": PageSpec("verify.page:VerifyPage", "scales", "Is this one person?"),
    "learn": PageSpec("learn:LearnPage", "graduation-cap", "Why does this work?"),
    "people": PageSpec("people.page:PeoplePage", "identification-badge", "Who is who?"),
}
