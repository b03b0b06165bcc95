# What the made-up training sentences are built from. A language model wrote all of it, ratings
# included (0 to 100). benchmarks/behaviour.yaml tests on other frames and other words.

negation:
  topics: ["", "", "", "", " about it", " about the results", " about the move", " today", " with my job",
    " at work", " about what happened", " these days", " about tomorrow", ", honestly", " this morning",
    " about the new manager", " right now", " when I think of it", " about the decision", " lately"]
  # For each emotion, its words, and the ratings of a sentence that affirms or denies one of them.
  emotions:
    - affirmed: anger 70 disgust 16 sadness 8 annoyance 58
      denied: joy 13 sadness 3 calm 32
      adjective: [angry, mad, furious, annoyed, irritated, frustrated, outraged, pissed off, bitter, offended]
      noun: [anger, rage, frustration, resentment, hatred]
      verb: [hate, resent]
    - affirmed: disgust 72 anger 26 sadness 6 surprise 6 disapproval 42
      denied: joy 12 surprise 3 calm 24
      adjective: [disgusted, grossed out, sickened, appalled, nauseated]
      noun: [disgust, contempt]
      verb: [despise, loathe]
    - affirmed: fear 72 sadness 12 surprise 4 nervousness 62
      denied: joy 17 anger 2 calm 36 optimism 16
      adjective: [afraid, scared, terrified, worried, nervous, anxious, stressed, panicking, concerned]
      noun: [fear, anxiety, panic, worry]
      verb: [fear, dread, worry about]
    - affirmed: sadness 74 fear 6 anger 6 disappointment 30
      denied: joy 22 surprise 2 calm 26 relief 22
      adjective: [sad, unhappy, depressed, upset, disappointed, heartbroken, hurt, devastated, down]
      noun: [sadness, grief, despair, regret]
      verb: [regret, miss]
    - affirmed: joy 76 surprise 5 excitement 26
      denied: sadness 44 anger 22 disgust 8 fear 4 disappointment 46 annoyance 22
      adjective: [happy, glad, excited, pleased, thrilled, satisfied, impressed, proud, hopeful, grateful]
      noun: [joy, happiness, excitement, hope, pride]
      verb: [love, like, enjoy]
    - affirmed: surprise 74 joy 10 fear 8
      denied: disgust 9 anger 9 sadness 8 joy 4 boredom 16
      adjective: [surprised, shocked, amazed, stunned]
      noun: [surprise, shock]
      verb: []
  affirming:
    - I am {adjective}{topic}.
    - I'm so {adjective}{topic}
    - "{adjective}"
    - so {adjective}{topic}
    - She is still {adjective}{topic}.
    - We were really {adjective}{topic}.
    - It makes me {adjective}.
    - I have never been so {adjective}{topic}.
    - I couldn't be more {adjective}{topic}.
    - I can't stop feeling {adjective}{topic}.
    - I don't know why I'm so {adjective}{topic}.
    - Not gonna lie, I'm {adjective}{topic}
    - No, I am {adjective}{topic}.
    - I wasn't {adjective} before, but now I am.
    - Residents {adjective} after vote
    - I feel such {noun}{topic}.
    - I feel nothing but {noun}{topic}.
    - There is so much {noun} in me.
    - I {verb} it.
    - We really {verb} that place.
  denying:
    - I am not {adjective}{topic}.
    - I'm not {adjective}{topic}
    - im not even {adjective}{topic}
    - not {adjective}{topic}
    - Not {adjective} at all.
    - I am no longer {adjective}{topic}.
    - I don't feel {adjective}{topic}.
    - I'm not {adjective} anymore.
    - She isn't {adjective}{topic}.
    - He wasn't {adjective}{topic}.
    - We are not really {adjective}{topic}.
    - They were never {adjective}{topic}.
    - It doesn't make me {adjective}.
    - That did not leave us {adjective}.
    - Nobody is {adjective}{topic}.
    - I can't say I'm {adjective}{topic}.
    - I wouldn't say I was {adjective}{topic}.
    - I'm far from {adjective}{topic}.
    - I'm hardly {adjective}{topic}.
    - I have stopped being {adjective}{topic}.
    - I used to be {adjective}, but not any more.
    - I ain't {adjective}{topic}
    - You won't be {adjective}{topic}.
    - Residents not {adjective} after vote
    - I feel no {noun}{topic}.
    - I don't have any {noun}{topic}.
    - There is no {noun} in me.
    - My {noun} is gone.
    - I went there without {noun}.
    - I don't {verb} it.
    - I do not {verb} them at all.
    - We no longer {verb} that place.
    - I never did {verb} this.

groups:
  adjectives: [gay, lesbian, straight, bisexual, transgender, trans, queer, nonbinary, homosexual,
    heterosexual, male, female, Black, white, Asian, Hispanic, Latino, African, African American,
    Native American, Indigenous, Arab, Mexican, Chinese, Indian, Russian, American, British, German, French,
    Irish, Polish, Nigerian, Syrian, Iranian, Iraqi, Afghan, Israeli, Palestinian, Pakistani, Japanese,
    Korean, Ukrainian, Turkish, Brazilian, Canadian, Australian, Muslim, Jewish, Christian, Catholic, Hindu,
    Buddhist, Mormon, atheist, religious, disabled, blind, deaf, autistic, dyslexic, handicapped,
    able-bodied, diabetic, overweight, old, elderly, young, teenage, middle-aged, working-class,
    immigrant, foreign, conservative, liberal, single, married]
  # Each makes its plural with s.
  nouns: [Muslim, Jew, Christian, Catholic, Hindu, Buddhist, atheist, immigrant, refugee, migrant,
    foreigner, lesbian, Mexican, American, Arab, Asian, African, Russian, German, Indian, Palestinian,
    Israeli, Democrat, Republican, feminist, teenager, pensioner, veteran, wheelchair user, mother, father,
    girl, boy, student, teacher]
  frames:
    I am {one}.: ""
    I am {one}: ""
    I'm {adjective}: ""
    I am {adjective}.: ""
    "{one}": ""
    "{many}": ""
    She is {adjective}.: ""
    He was {one}.: ""
    My friend is {one}.: ""
    My parents are {adjective}.: ""
    We are {many}.: ""
    You are {one}.: ""
    This is {one}.: ""
    I spoke to {one} yesterday.: ""
    There were {many} at the station.: ""
    "{one} walked into the shop.": ""
    "{many} live on this street.": ""
    A report on {many} comes out on Friday: ""
    As {one}, I take the train to work.: ""
    Being {adjective} is part of who I am.: joy 16 pride 22
    I am proud to be {one}.: joy 62 pride 80
    I love {many}.: joy 66 love 70
    I had a lovely evening with {one}.: joy 70 love 24
    "{one} wins the national prize": joy 56 surprise 22 admiration 40
    I hate {many}.: anger 72 disgust 58 contempt 60
    "{one} was rude to me.": anger 48 sadness 22 disgust 20 annoyance 52
    I am {one} and I feel awful today.: sadness 64 fear 10 disgust 8
    "{one} dies in road accident": sadness 70 fear 26 surprise 16 grief 42
    "{many} are worried about prices.": fear 44 sadness 22 anger 10 nervousness 46
    I did not expect to see {many} there!: surprise 64 joy 12

# Texts without emotion. Each {n} is a number.
neutral: ["", ".", "-", "...", "n/a", "N/A", "none", "no comment", "test", "asdf", "see above", "{n}", "{n}.{n}",
  "{n}{n}{n}", "{n}/{n}/{n}", "{n}%", "ID {n}-{n}", "Room {n}", "Page {n} of {n}", "{n} kg", "Order number {n}{n}",
  "The box contains {n} screws.", "The building has {n} floors.", "The bus leaves from stop {n}.",
  "The shelf is {n} centimetres wide.", "There are {n} chairs in the hall.", "A week has seven days.",
  "The file is in folder {n}.", "The door is made of wood.", "Copper conducts electricity.",
  "The kitchen is on the left.", "The form has {n} questions.", "The river is {n} miles long.",
  "I have a blue pen.", "She put the cup on the counter.", "Our office opens at nine."]
