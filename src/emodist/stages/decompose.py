"""Symmetric CP-ALS: the tensor to word factors and sentence embeddings."""

from tqdm import tqdm

from emodist.meta.cp import cp_als
from emodist.meta.tensor import Cooccurrences
from emodist.stages.artifacts import Artifacts
from emodist.stages.params import Params, run_stage


def main(params: Params, corpus: str) -> None:
    data, settings = Artifacts(corpus), params.decompose
    tensor = Cooccurrences(**data.load_arrays("tensor"))
    with tqdm(desc="CP-ALS", total=settings.max_sweeps, unit="sweep", delay=1) as bar:
        result = cp_als(tensor, **dict(settings), progress=bar.update)
    data.save_arrays("decomposition", **vars(result))
    state = "converged" if result.converged else "not converged"
    print(f"Fit {result.fits[-1]:.4f}, {state} after {len(result.fits) - 1} sweeps")


if __name__ == "__main__":
    run_stage(main)
