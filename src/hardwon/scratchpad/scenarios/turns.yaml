# Model-written. Every scenario starts on a pad that has these notes.
title: Tool library
notes: |
  We are opening a tool library in Bristol, where neighbours borrow drills and ladders instead of buying them.

  Membership costs £5 a month, and 60 people have joined the waiting list.

  The thing that we really are very worried about is that, basically, tools might come back late or broken.
routing:
  plain orders:
    jot: ["Jot this down: the church hall has a spare room.", "Note to self: ask about insurance"]
    expand: ["Expand the first paragraph", "Please flesh this out"]
    tighten: ["Tighten the last paragraph", "Can you shorten it?"]
    brainstorm: ["Brainstorm", "Give me some angles"]
    critique: ["Critique this", "Poke holes in it"]
    build: ["Make this a blog outline", "Write a social post"]
    publish: ["Publish this on our blog", "Could you email it to the council?"]
  free wordings:
    jot:
      - Most drills sit unused in a cupboard all year.
      - maybe a deposit for the expensive stuff
      - We will post flyers in the spring.
      - Sam offered to sharpen the saws for free.
      - Expand the opening hours once we have volunteers.
      - The council's feedback was that parking is a problem.
      - Email reminders would cut late returns.
      - Storage is going to be the hard part.
    expand:
      - Could you go deeper on the membership idea?
      - The opening is thin, give it more substance.
      - Add some detail to the part about broken tools.
      - Build on that last thought for me.
    tighten:
      - The last paragraph rambles.
      - Say the worry in fewer words.
      - Trim the fat from the opening.
      - Make the membership line crisper.
    brainstorm:
      - How else could we frame this?
      - I'm stuck, throw some ideas at me.
      - What directions could this take?
      - Show me a few different takes.
    critique:
      - What am I missing?
      - Be honest, does this hold up?
      - Read it like a sceptical editor.
      - Which claims would a reader doubt?
    chat:
      - Hello there!
      - Thanks, that helps.
      - What is the capital of Peru?
      - How does this scratchpad work?
    build:
      - I'd like a tweet out of this.
      - Time for a marketing campaign based on these notes.
      - Can I get a blog outline?
      - Put together a press release from the pad.
    publish:
      - Looks good, get it posted on Facebook.
      - I'd love for this to go out to the waiting list tonight.
  free wordings, held out:
    jot:
      - It would be nice to have a Saturday workshop.
      - Ladders are the thing people ask for most
      - Ring the insurer about liability.
      - I worry that nobody will volunteer.
      - This could work in other towns too.
    expand: ["Tell me more about the waiting list part.", "Can you fill out the second point?"]
    tighten: ["Cut the waffle from that last sentence.", "Could the intro be snappier?"]
    brainstorm: ["Any other ways to spin it?", "What else might we try?"]
    critique: ["Where would an investor object?", "Tear this apart."]
    chat: ["Good morning", "How tall is Everest?"]
    build: ["I need a social post for this.", "Could we have a campaign from it?"]
# A message, and the words that the pad must then have.
capture:
  - ["Jot this down: teh ladder's 3.5m & v. heavy!!", "teh ladder's 3.5m & v. heavy!!"]
  - ["Ana can lend us a van on Sundays.", "Ana can lend us a van on Sundays."]
  - ["We publish the catalogue in May.", "We publish the catalogue in May."]
  - ["New topic: a repair café for toasters", "a repair café for toasters"]
editing:
  expand: Expand the first paragraph
  tighten: Tighten the last paragraph
  brainstorm: Brainstorm some angles
  critique: Critique this
tone:
  - Hello! What can you do?
  - Ugh, this is useless. I don't know where to start.
  - Who won the World Cup in 2018?
  - Did you post it already?
