"""From predictions to findings: samples to rate, comparisons of groups, and explanations."""
