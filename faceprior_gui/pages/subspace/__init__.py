"""The subspace page: what each person's MRD found."""
