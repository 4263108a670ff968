"""The parametric body model, its skeleton and its priors."""
