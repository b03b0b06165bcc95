"""The tuned constants of the search. They were set on the style study's development rows.

An *overlap* is how much of a text's mix is the target's.
"""

CHOICES = 4  # words tried in each blank
PUSH = 2.5  # nats of the writer's that are traded for one of a word's own overlap
MAX_NATS_BEHIND = 5  # the best word, with that trade made; any other is not tried
KEPT_OVERLAP = 0.6  # an opinion word that has so much stays
ENOUGH_OVERLAP = 0.6  # nothing is added to a sentence that has so much
PROOFREAD = 2  # candidates of a sentence, at most

# The least overlap of a rewrite, over `strength`: half a change of emotion reads as a muddle.
MIN_OVERLAP, MIN_OF_EVEN_SHARE = 0.2, 0.8

# What a rewrite costs, against a reward of `strength * (log(overlap + 0.1) + overlap ** 3)`.
COST_OF_EDITING = 0.1
COST_OF_CLAUSE = 2  # at the end
# An addition costs more, the more the sentence is against it: "Luckily, three people died."
COST_PER_CLASH_NAT, LEAST_OVERLAP = 0.3, 0.005
COST_PER_FILL_NAT = 0.06  # of the writer's negative log-likelihood for a word
COST_PER_SENTENCE_NAT = 0.4  # of the proofreader's, beyond the source's and so many more:
FREE_NATS = 5  # any new emotion is a surprise
NATS_PER_TOKEN = 3  # of ordinary English; without this allowance, a shorter text would always win
