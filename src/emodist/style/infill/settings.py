"""The tuned constants of `StyleModel`. They were set on the style study's development rows.

A word's *effect* is how far it moves a sentence's style vector, in units of a typical sentence's
distance from the mean style.
"""

# The lexicon.
MIN_WORD_COUNT = 3  # in the corpus, for a word that common English lacks
LEXICON_PENALTY = 10  # of the ridge: after about so many uses, they outweigh the word read alone
TRUSTED_EFFECT = 0.6  # below this, the effect of a word that is neutral alone is shrunk

# The blanks.
EMOTIONAL_EFFECT = 0.18  # a word with an effect of this size is blanked out when it is in the way
MAX_BLANKS = 4  # words, before a blank is widened
MAX_CLAUSE_WORDS = 6  # training sometimes blanks out the whole of a clause this short

# The writer.
LORA_RANK = 16  # a saved model opens only under the rank that it was trained with
SAMPLING_TEMPERATURE = 0.75

# The rounds of the search: which of the writer's draws to try (0 is greedy), and how hard to push
# its words toward the target. Later rounds try harder, on the sentences that are left.
ROUNDS = (((0,), 1.5), ((0, 1), 2.5), ((2, 3, 4), 3.0))
ENOUGH_OVERLAP = 0.85  # a sentence is done when its best rewrite's mix overlaps the target so much
ENOUGH_COST = 0.8  # and that rewrite costs no more than this
PROOFREAD_PER_ROUND = 2  # candidates of a sentence, at most

# What a rewrite costs, against a reward of `strength * (log(overlap + 0.1) + overlap ** 3)`.
COST_PER_WORD = 0.03  # that goes or comes
COST_PER_NEUTRAL_WORD = 0.5  # more for such a word if it names a thing, and not a feeling
CLEAR_EFFECT = 0.5  # that extra cost falls to 0 as the word's effect grows to this
COST_PER_LOST_WORD = 0.15  # by which the rewrite has fewer content words
COST_OF_NEW_CLAUSE = 0.15  # at the end of the sentence
COST_PER_FILL_NAT = 0.05  # of the writer's negative log-likelihood for what it filled in
COST_PER_SENTENCE_NAT = 0.13  # of the proofreader's, beyond the source's
NATS_PER_TOKEN = 3  # of ordinary English; without this allowance, deleting would always pay
COST_PER_OPPOSING_EFFECT = 2  # of the words that still pull the other way: "rude and friendly"
WANTED_EFFECT = 0.6  # toward the target, of all the words together
COST_PER_MISSING_EFFECT = 0.5  # short of that
