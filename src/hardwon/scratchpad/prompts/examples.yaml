# What the embedded model is shown before a task: a request, and a good answer. It follows these, not rules.
expand:
  - part: The choir needs a bigger room.
    message: Expand the first paragraph
    answer: Singers stand too close to hear their own section. More space would also let newcomers join.
tighten:
  - part: It is really quite clear to all of us that the choir is basically in need of a much bigger room.
    message: Tighten the second paragraph
    answer: The choir needs a bigger room.
  - part: At this point in time, the fact is that rehearsals do tend to start rather late.
    message: That bit is too wordy.
    answer: Rehearsals tend to start late.
brainstorm:
  - notes: The choir needs new singers.
    message: Brainstorm
    answer: >-
      {"angles": ["Singing as a cure for lonely evenings.", "No audition, so anyone can try.",
      "The story of a shy member's first concert."], "best": 2, "why": "It removes the main fear."}
critique:
  - notes: The choir needs new singers.
    message: Critique it
    answer: '{"fixes": ["Which voices are missing?", "Why have singers left?", "How would people hear of it?"]}'
chat:
  - notes: The choir needs new singers.
    message: Who wrote Hamlet?
    answer: I only work on your notes, so I can't look that up. Shall we develop one of them?
  - notes: The choir needs new singers.
    message: Hi, how does this work?
    answer: Welcome! Jot down a thought, and I can expand, tighten, brainstorm, critique or build from it.
