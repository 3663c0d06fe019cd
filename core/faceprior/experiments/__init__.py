"""The experiments of the face prior paper's section 5, on any dataset."""

EXPERIMENTS = {
    "method-1": "Choose L, with the views given by a condition (section 5.2)",
    "method-2": "Choose L and then c, with views found by appearance (section 5.2)",
    "subspaces": "PCA, LDA, PPCA and PLDA in place of MRD (figure 2a)",
    "mixtures": "A plain GMM, a GMM with a GP-LVM, and MIXPLDA in place of the GP mixture (figure 2b)",
    "size": "Error against people, and against images a person (figures 2c and 2d)",
    "lso": "Leave-set-out against the plain likelihood (equations 11 and 10)",
    "conditions": "Error by pair of conditions, such as poses or occlusions (tables 1 and 2)",
}
