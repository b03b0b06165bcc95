"""How much of its full value a weight has, as training goes on."""

_WARMUP_STEPS = 20


def learning_rate_factor(step: int, steps: int) -> float:
    """A short linear warm-up, a plateau, and a linear decay to 0 over the second half."""
    return min((step + 1) / _WARMUP_STEPS, 1, 2 * (1 - step / steps))


def kl_annealing_factor(schedule: str, progress: float) -> float:
    """For a VAE's KL term, at a `progress` from 0 to 1. It rises over the first half of a cycle."""
    phase = {"constant": 1, "linear": progress, "cyclic": 4 * progress % 1}[schedule]
    return min(1, 2 * phase)
