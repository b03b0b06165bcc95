"""From texts to numbers: tokens, word vectors and sentence encoders."""
