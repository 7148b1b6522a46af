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
  more free wordings:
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
  loose wordings:
    jot:
      - Send the draft out for review
      - Schedule a call with the designer
      - Remember we need a demo video
      - "Open day plan\nbunting, cake, a raffle\nEmail the council about the hall"
      - ask dave for ideas on shelving
      - Should we charge more for power tools?
      - Write a blog post about the launch next week
      - Brainstorm names with Priya on Thursday
      - the hard part is getting people to come back
      - Get feedback from the first ten members
      - Cut the price for students
      - My sister told me her library lends sewing machines.
      - Share the rota with volunteers
      - why do people stop borrowing after a month
      - Tighten the screws on the donated ladder
      - Check the details of the lease
    expand:
      - there's not much on membership, can you write a bit more
      - Spell out the second point for me
      - I want more detail on the late returns
      - take the first note and run with it
    tighten:
      - that last sentence is a mouthful
      - Make it punchier
      - pls cut the filler from the third paragraph
      - Can the opening be said more simply?
      - Too long. Halve it.
    brainstorm:
      - got any other ideas?
      - I need some fresh angles on this
      - what are some alternatives
      - Come up with a few ways to pitch it
    critique:
      - What do you think?
      - Where are the gaps?
      - play devil's advocate
      - Is any of this unconvincing?
      - Tell me what's wrong with it
    chat:
      - thanks so much!
      - What are you for?
      - can you see my other threads?
    build:
      - ok now a linkedin post please
      - I could use an outline for the blog
    publish:
      - can you send this to my mailing list
  # First run once the cues and the prompt were settled. Mend nothing to fit one of these.
  loose wordings, held out:
    jot:
      - Post the rota on the noticeboard
      - Remember to thank the hardware shop
      - "things to buy: padlocks, labels, a first aid kit"
      - Could we partner with the allotment society?
      - Expand to a second site if the first year goes well
      - The waiting list is mostly renters, which surprised me.
      - Email Joan back about the spare key
      - need a way to track who has what
      - Shorten the loan period for chainsaws
      - Draft a safety leaflet before we open
      - what happens if someone gets hurt
      - Make a list of the donated tools
      - "Met the librarian today. She liked it.\nFollow up in a fortnight"
      - people kept asking can you deliver
      - Build a shed for the big stuff
    expand:
      - Can you say more about the waiting list?
      - the bit on membership needs fleshing out
      - go into more depth on the first paragraph
      - Develop the late returns point a little
    tighten:
      - The third paragraph is way too long
      - could you make the first sentence read better
      - Cut this down to the essentials
      - less wordy please
      - Simplify the last note
    brainstorm:
      - What other angles are there?
      - give me five ways to sell this to neighbours
      - I'm out of ideas, help me out
      - Suggest some alternative approaches
    critique:
      - What's the weakest part of this?
      - Would a funder find this convincing?
      - Pick it apart for me
      - anything I've overlooked?
      - be brutal, what doesn't work here
    chat:
      - Hey, good evening
      - Do you remember what I told you yesterday?
      - cheers, that's really useful
    build:
      - I want a marketing campaign for this
      - Could you do me a blog post from these notes?
      - Let's have a tweet
    publish:
      - Perfect, please post this on our Facebook page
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
