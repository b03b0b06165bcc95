"""The tuned constants of `EmotionModel`'s head.

They were chosen on the BBC's Facebook posts, and the development files of SemEval-2018 and English
BRIGHTER. They act in `fit`, `suggest` and `pretrained`, so a change leaves a saved model alone.
"""

# The features are standardised so that each of their two blocks has a fixed total spread.
EMBEDDING_SPREAD = 0.7
PRIOR_OUTPUT_SPREAD = 0.3

# The softmax regression has a Gaussian prior on its weights. One is fitted for each of these
# standard deviations, and they are averaged. With 0 it predicts the mean of the labelled rows.
PRIOR_SCALES = (0, 0.5, 1, 2, 4)
PRIOR_SCALE_ODDS = (0.25, 1, 4, 4, 0.5)  # each one's weight in that average, before any row is seen
MIN_BLEND_WEIGHT = 1e-3  # a regression with less is not worth refitting on all the rows
INTERCEPT_SCALE = 0.8  # the standard deviation of the Gaussian prior on each label's intercept

# The Gaussian prior on how far to trust the pretrained logits for a label: those of its family
# among the six emotions, and those of that very emotion.
TRUST_MEANS = (0.45, 0.25)
TRUST_SCALE = 0.3

# Dispersion is the mean KL divergence between a row's mix and the mean mix: near 0 for mild ratings
# on a Likert scale, and above 1 for single labels. The priors above are for this much of it.
REFERENCE_DISPERSION = 0.7
MAX_RELATIVE_DISPERSION = 1.5  # past this, the pretrained logits are sharpened no further

# Intensity is a ridge regression on each row's total score.
FULL_INTENSITY_QUANTILE = 0.95  # this total counts as 1; not the highest, as counts have long tails
MIN_RANGE_OF_TOTALS = 0.05  # of the highest; percentages and single labels all have one total
INTENSITY_PENALTIES = (0.1, 0.3, 1, 3, 10, 100)  # one is picked by leave-one-out
MIN_NEUTRAL_BELOW = 0.1  # if any row is all zero, a text with less intensity has no emotion

# Of the Bayesian linear model behind uncertainty and `suggest`: its weights' prior variance over
# the noise's.
SIGNAL_TO_NOISE = 3.0

# Without labels.
ZERO_SHOT_SHARPNESS = (0.9, 0.6)  # inverse temperatures: for the six emotions, and for any others
ZERO_SHOT_NEUTRAL_BELOW = 0.2  # a text with less intensity has no emotion
ZERO_SHOT_INTENSITY_CAP = 2.0  # for chosen labels, intensity is at most this times the top rating
ZERO_SHOT_ERROR_SCALE = 0.4  # uncertainty is this times the mix's entropy
