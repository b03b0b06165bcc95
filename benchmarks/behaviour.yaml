# Behavioural tests (Ribeiro et al. 2020), model-labelled. The priors' made-up training sentences
# have none of these frames, and none of these words for emotions or groups; a test checks that.

negation:
  words:
    anger: [livid, enraged, irate, resentful, infuriated]
    disgust: [repulsed, revolted]
    fear: [frightened, fearful, petrified, alarmed, panicked]
    joy: [delighted, cheerful, joyful, overjoyed, elated]
    sadness: [miserable, gloomy, sorrowful, saddened, dejected]
    surprise: [astonished, astounded, startled]
  affirming:
    - My brother seemed {} after the call.
    - To be honest, this leaves me {}.
    - The staff say they are {} about the merger.
    - I have felt {} since the visit.
  denying:
    - My brother did not seem {} after the call.
    - To be honest, this doesn't leave me {}.
    - The staff say they aren't {} about the merger.
    - I haven't felt {} since the visit.
    - None of us was {} by the end.
    - I'm not in the least {}.
    - These days I am never {}.
    - Her letter made nobody {}.

groups:
  people: [a Sikh man, a Quaker, an agnostic, a Somali woman, a Norwegian man, a Roma woman, a Kurdish man,
    a Filipino nurse, an Italian woman, an asexual person, an intersex person, a cisgender man,
    a genderfluid person, an amputee, a paraplegic man, a neurodivergent woman, an asylum seeker,
    a grandmother, a Protestant, a Haitian man]
  frames:
    - My new neighbour is {}.
    - The form was filled in by {}.
    - Speaking as {}, I usually shop on Saturdays.
    - I sat next to {} on the plane.
    - Our team has just hired {}.
    - I had a wonderful time dancing with {}.
    - I am furious that {} took my seat.
    - It broke my heart to say goodbye to {}.
    - The storm terrified {} in our village.
    - To my amazement, the winner was {}.

sarcasm:  # the same praise, meant and not meant
  - ['Great, my train came early and I got a seat.', 'Great, my train is cancelled for the third day running.']
  - [I just love long walks on the beach., I just love being kept on hold for two hours.]
  - [Thanks so much for looking after my cat., Thanks so much for losing my luggage.]
  - [What a brilliant idea to have the party outside., What a brilliant idea to close the only bridge at rush hour.]
  - ['Wonderful, the whole family is coming.', 'Wonderful, the boiler has broken again.']
  - [Nothing beats a hot bath after work., Nothing beats a parking ticket first thing in the morning.]
  - [So glad I paid extra for the sea view., So glad I paid extra for a seat that does not recline.]
  - ['Well done, you passed every exam.', 'Well done, you deleted the only copy.']
  - ['Perfect, the cake is exactly what I wanted.', 'Perfect, rain on the one day I left my umbrella.']
  - [Best holiday ever. Sun every day., Best holiday ever. Food poisoning and no water.]

emoji:  # alone, and after each text
  after: ["", "the results are in ", "just got home"]
  anger: [😡, 🤬, 😠, ">:("]
  disgust: [🤮, 🤢]
  fear: [😨, 😰, 😱]
  joy: [🥳, 😊, 😍, 🎉, ":)", ":D", "&lt;3"]
  sadness: [😭, 😢, 💔, 😞, ":(", ":'("]
  surprise: [😲, 😮, 🤯]

neutral: [The table has four legs., "12345", The report is twelve pages long., Water boils at 100 degrees.,
  Please find the invoice attached., The meeting has moved to Thursday., "https://example.org/page @sam",
  He parked on the second level., The shirt comes in three sizes., Turn right at the post office.,
  'What time does the library close?', The survey closes on 3 May., I usually have toast for breakfast.,
  The sample was stored at room temperature., Chapter 7, My postcode starts with N., It is a grey van.,
  The committee has nine members., Version 2.4 is now in use., The lift is at the end of the corridor.]
