"""Muon (Jordan et al. 2024): momentum, with each matrix's update orthogonalised.

torch's own works in bfloat16, which takes 0.5 s a matrix on a CPU that lacks it.
"""

from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.9
_NEWTON_SCHULZ, _ITERATIONS = (3.4445, -4.775, 2.0315), 4


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: list[Tensor], learning_rate: float) -> None:
        super().__init__([{"params": matrices}], {"lr": learning_rate})

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            update = matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM)
            # Of the size of Adam's update, so that one learning rate suits both.
            matrix.sub_(orthogonalise(update), alpha=group["lr"] * 0.2 * max(matrix.shape) ** 0.5)


def orthogonalise(matrix: Tensor) -> Tensor:
    """It keeps the singular vectors, and brings the singular values near 1."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalise(matrix.T).T
    matrix, (a, b, c) = matrix / (matrix.norm() + 1e-9), _NEWTON_SCHULZ
    for _ in range(_ITERATIONS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix
