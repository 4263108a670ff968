"""From a job to a plan, and from a plan to posed geometry."""
