"""The lessons. Each has a module in `experiments`, which has no Qt, and one in `pictures`, which draws it."""

LESSONS = {
    "difference": "Difference or joint?",
    "identity": "Identity plus variation",
    "separation": "The class separation problem",
    "sharing": "Shared and private",
    "moments": "A Gaussian through a GP",
    "leaving_out": "Why leave a set out?",
    "one_frame": "Why latents need one frame",
    "decision": "From score to decision",
}
