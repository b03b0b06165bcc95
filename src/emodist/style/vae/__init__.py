"""The GRU autoencoder of John et al. (2019), which Czyzycki (2022) tried on emotions."""
