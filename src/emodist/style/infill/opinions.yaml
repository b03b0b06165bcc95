# The opinion words: all that a rewrite may take out or put in. The list is model-labelled.
#
# A word belongs here if two witnesses who agree on what happened could still disagree about it.
# So "sad" and "rude" are here, and "dead", "safe" and "late" are not.
#
# A word is replaced by one of its own kind. Those under `out` are only ever taken out: they are
# coarse, rare or ambiguous. No swear word or slur may stand under `in`.

kinds:
  feeling:  # I am ...
    in: >-
      afraid, amazed, angry, annoyed, anxious, appalled, ashamed, astonished, bored, calm,
      cheerful, confused, curious, delighted, depressed, devastated, disappointed, disgusted,
      dissatisfied, embarrassed, envious, excited, frightened, frustrated, furious, glad, gloomy,
      grateful, happy, heartbroken, hopeful, horrified, impressed, indignant, irritated, jealous,
      lonely, mad, miserable, nervous, optimistic, outraged, overjoyed, pleased, proud, relieved,
      sad, satisfied, scared, shocked, sorry, stunned, surprised, terrified, thankful, thrilled,
      unhappy, unimpressed, upset, worried
    out: >-
      aggravated, alarmed, blessed, bummed, bummed out, contented, dejected, despondent,
      disheartened, dismayed, displeased, distraught, distressed, ecstatic, elated, enraged,
      exasperated, fearful, fed up, gutted, humiliated, infuriated, joyful, joyous, livid, merry,
      offended, pissed, pissed off, psyched, revolted, saddened, sickened, sorrowful, stoked,
      stressed, underwhelmed, vexed
  quality:  # a ... day
    in: >-
      alarming, amazing, annoying, appalling, astonishing, awesome, awful, bad, beautiful, bland,
      boring, brilliant, charming, creepy, delicious, delightful, depressing, disappointing,
      disgusting, dreadful, embarrassing, excellent, exciting, fabulous, fantastic, friendly,
      frightening, frustrating, fun, good, great, gross, heartbreaking, helpful, hopeless,
      horrible, impressive, infuriating, inspiring, lousy, lovely, mediocre, miserable, nasty,
      nice, outrageous, outstanding, overpriced, pathetic, perfect, pleasant, poor, promising,
      revolting, ridiculous, rude, sad, scary, shameful, shocking, strange, stupid, superb,
      surprising, tasteless, tasty, terrible, terrific, terrifying, tragic, unfair, unfriendly,
      unhelpful, unpleasant, unprofessional, useless, weird, wonderful, worrying
    out: >-
      abysmal, accommodating, adorable, arrogant, atrocious, attentive, classy, clueless, comfy,
      comfortable, condescending, cool, courteous, cozy, crap, crappy, cute, decent,
      delish, disgraceful, dismal, disrespectful, divine, dull, dumb, enjoyable, exceptional,
      exquisite, first rate, flavorful, flavorless, flawless,
      funny, glorious, gorgeous, gracious, hateful, heavenly, hideous, hilarious, horrendous,
      horrid, idiotic, impeccable, impolite, inattentive, incompetent, incredible, inedible,
      inviting, irritating, knowledgeable, knowledgable, lame, magnificent, marvellous, marvelous,
      meh, obnoxious, overrated, personable, phenomenal, polite, professional,
      relaxing, satisfying, scrumptious, shitty, spectacular, splendid, spot on, stellar,
      stunning, sub par, sub-par, subpar, sucky, top notch, top-notch, ugly, unacceptable,
      uncomfortable, underwhelming, unfortunate, unimpressive, upsetting, vile, welcoming,
      worthless, wretched, yummy, ok, okay, well worth it, worth it, awsome, happy, nothing special, so-so,
      unremarkable, caring, talented, efficient, hospitable, dreary, tacky, snobby, snotty,
      unappetizing, appetizing, mouthwatering, remarkable, sensational, refreshing, lackluster,
      greedy, selfish, cruel, naughty, wicked, unjust, disagreeable, neat, fab, rubbish, great fun
  speed:  # this and the next four are a reviewer's verdicts
    in: fast, quick, slow
    out: prompt, speedy
  cleanliness:
    in: clean, dirty, filthy, spotless
  freshness:
    in: fresh, stale
  price:
    in: affordable, expensive, overpriced, reasonable
    out: inexpensive, pricey, pricy
  texture:
    in: dry, greasy, juicy, soggy, tender
    out: crispy, moist, mushy, rubbery, watery
  superlative:  # the ... day
    in: >-
      best, happiest, most annoying, most disgusting, most surprising, saddest, scariest, worst
    out: coolest, cutest, friendliest, greatest, nicest, rudest, sweetest
  favourite:  # my ...
    in: favorite, least favorite
  favourites:
    in: favorites, least favorites
  verb:  # I ... it
    in: admire, adore, despise, dislike, dread, enjoy, hate, love, miss, regret, resent
    out: appreciate, detest, like, loathe, luv, can't stand, ca n't stand
  remark:  # ..., and I ... it
    in: dread, hate, love, regret
  past_verb:
    in: admired, adored, despised, disliked, dreaded, enjoyed, hated, loved, regretted, resented
    out: appreciated, detested, liked, loathed
  ongoing_verb:
    in: dreading, enjoying, hating, loving, regretting, resenting
    out: lovin, looking forward to
  verdict:  # this place ...
    in: >-
      is annoying, is awful, is disgusting, is great, is sad, is scary, is surprising, is wonderful
    out: sucks, sux
  past_verdict:
    in: >-
      was annoying, was awful, was disgusting, was great, was sad, was scary, was surprising,
      was wonderful
    out: sucked
  advice:  # I ... it
    in: would highly recommend, would never recommend
    out: >-
      definitely recommend, do recommend, highly recommend, recommend, would recommend,
      would definitely recommend, strongly recommend
  manner:  # she spoke ...
    in: >-
      angrily, anxiously, beautifully, cheerfully, happily, horribly, perfectly, politely, poorly,
      proudly, rudely, sorrowfully, wonderfully
    out: bitterly, furiously, gladly, joyfully, merrily, nicely, mournfully
  emotion:  # full of ...
    in: anger, delight, despair, disgust, happiness, joy, rage, sadness, sorrow, terror
    out: annoyance, frustration, fury, grief, misery, unhappiness
  thing:  # what a ...
    in: delight, disappointment, disgrace, gem, pity, pleasure, relief, shame
    out: >-
      blessing, bummer, disaster, hidden gem, joke, joy, letdown, mess, nightmare, rip off, rip-off,
      ripoff, treat, waste of money, waste of time
  stance:  # ..., the train is at six
    in: >-
      annoyingly, frighteningly, infuriatingly, luckily, sadly, shockingly, surprisingly,
      thankfully, unfortunately, worryingly
    out: fortunately, regrettably, alas
  exclamation:
    in: ugh, wow, yay, yuck, oh no
    out: >-
      argh, dammit, damn it, eww, grr, grrr, ha ha, haha, hahaha, hehe, hooray,
      hurrah, lmao, lol, woohoo, woot, wtf, yikes, yum
  face:
    in: "😊, 😢, 😠, 😨, 😮, 🤢"
    out: ":), :-), :(, :-(, :d, ;), =), =(, 😀, 😁, 😂, 😃, 😄, 😍, 🙂, 🥳, 😞, 😭, 🙁, 😡, 😱"

# Where a word of these kinds must stand: a regular expression, with `@@` in the word's place.
contexts:
  verb: &subject >-  # "I love it", but not "in love", nor "they love it"
    (^|[.!?,]\s|\b(i|we|you|u|and|but)('d)?\s)
    ((\w+ly|(do|did|would)(\s?n'?t)?|not|never|just|also|so|still|always|all|both|even)\s)*@@
  remark: \band\si\s@@\sit\b
  past_verb: *subject
  advice: *subject
  thing: (\bis|\bwas|'s|\bwhat|\bsuch|^)\s?an?\s((real|total|complete|big)\s)?@@
  speed: >-  # "the service was slow", but not "growth was slow"
    \b(service|staff|waiter|waitress|server)\s(\w+\s|,\s){0,5}@@|@@\s(\w+\s|,\s){0,2}service
  cleanliness: ^(?=.*\b(place|restaurant|rooms?|store|shop|hotel|salon)\b).*@@(?!\s(the|up|out|my))
  freshness: &food >-
    ^(?=.*\b(food|meals?|dish(es)?|pizza|sushi|bread|salads?|fries|burgers?|steak|chicken|meat|
    sandwich(es)?|ingredients|tasted?|delicious|tasty)\b)
  texture: *food
  price: ^(?=.*\b(food|menu|place|restaurant|store|shop|hotel|drinks|service)\b)|\bprices\s(are|were)

# Where those words state a fact, or are part of a set phrase. Each is a regular expression.
literal:
  - (best|favou?rite) (friends?|man|sellers?|wishes|regards|of luck|before|picture|act(or|ress))
  - (at|my|your|his|her|our|their) (best|worst)(?! ?\w)|at (best|worst)|all the best|worst.case
  - (try|tried|trying|do|did|does|doing|done) (my|your|his|her|our|their) best
  - happy (birthday|b-?day|new year|anniversary|hour|(\S+ ){0,3}day)
  - (?<!was )(?<!were )(?<!is )(?<!just )(?<!only )ok(ay)?|there \w+ nothing special
  - (bad|terrible|horrible|awful|nasty|dreadful|worst|great) (\w+ )?(accident|crash|fall|storm)s?
  - (bad|terrible|horrible|awful|nasty|dreadful|worst|great) (injur\w+|illness|\w*aches?|pain|burns?)
  - (sucks|sux|sucked) (?!(and|but|because|when|that|so|though|today|now)\b)\w+
  - (good|great) (deal of|many|few|while|amount|number|distance|big|bye|night|luck|friday|grief)
  - great.(grand\w*|aunt|uncle|white|depression|wall|lakes|britain|war)
  - (for|no|any|own|do|does|did|as) good(?! \w)|as good as|good (\d+|_num_|two|three|half|hour)
  - (a|an) (\w+ )?(mad|good|bad|awful) (lot|cow|back|knee|leg|cold|cough|case|headache)
  - (go|goes|went|gone|going|driv\w+|drove) (bad|mad)|too bad|like mad|mad (about|dog|cows?)
  - the poor(?! \w)|(is|are|was|were|am|so|very|too|been) poor(?! \w*(service|quality))
  - poor (people|famil\w+|countr\w+|areas?|man|men|woman|women|children|health|sight)|rich and poor
  - gross (domestic|national|income|profit|pay|weight|margin|sales|revenue|negligence)
  - (a|an) professional|professional (\w+ers?|\w+ists?|help|athletes?|football|sports?)
  - (to|let|keep|stay) (it )?(cool|calm)|(cool|calm) (down|off|water|air|weather|breeze|place)
  - (make|makes|made|making) fun|(have|has|had|having|of|for) (\w+ )?fun(?! \w)|friendly fire
  - (would|'d|’d) (\w+ )?like|like (i|you|we|he|she|they|a|an|\d+)|(and|but|just|so|also|not) like
  - (?<!\w )like|(and|but) (\w+ly) like
  - loved ones?|(terror|rage) (attacks?|groups?|plots?|suspects?)|(on|of|road) (terror|rage)
  - (?<!m )(?<!so )(?<!very )(?<!really )(?<!was )(?<!are )sorry(?! to)
  - (said|say|says|saying) (\w+ )?(sorry|ok|okay)|(felt|feel|feels|feeling) sorry for
  - (is|are|was|were|am|'m|’m|'re|be|he's|she's) (ok|okay)(?= now| after)|strange (man|men|woman)
  - (been|was|is|were|are|feel\w*|felt) poorly(?! \w)|perfectly \w+|deaf and dumb
  - miss (the|my|a|our|your) (bus|train|flight|deadline|call|class|meeting)|miss out
  - (hate|love) (crimes?|speech|mail|affair|letters?|songs?|story)
  - (tax|debt|pain|disaster|flood|famine) relief|relief (workers?|efforts?|fund)|disaster \w+
