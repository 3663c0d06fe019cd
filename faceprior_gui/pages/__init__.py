"""The pages of the rail. Each lives in the module of its name, which is imported when first shown."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    icon: str
    question: str


PAGES = {
    "data": Entry("users", "What did I load?"),
    "subspace": Entry("intersect", "What do this person's views share?"),
    "mixture": Entry("circles-three", "What does the prior believe?"),
    "training": Entry("chart-line-up", "Did it converge, or overfit?"),
    "compare": Entry("trophy", "Which method wins, and why?"),
    "verify": Entry("scales", "Is this one person?"),
    "learn": Entry("graduation-cap", "Why does this work?"),
}
