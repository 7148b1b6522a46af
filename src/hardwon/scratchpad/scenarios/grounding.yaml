# Model-written. Each line of "invented" has one planted invention, in braces. No line of "faithful" has any.
# The check is developed on the first half only: mend nothing to fit a line of the second.
development:
  - given: |
      We cut cold starts from 400 to 40 ms for edge functions. 40 customers are in the beta, and we have
      1,000 signups. Priya runs the launch on March 5. The pro plan is $12 a month. Docs are at
      docs.fleetly.io. One tester said "it feels instant now".
    invented: |
      Cold starts fell by {40%}.
      We now have {40 engineers} on it.
      Over {10k} people signed up.
      About {two thousand} people are waiting.
      The pro plan is {€12} a month.
      Starts take {40 seconds}.
      It is {three times} cheaper to run.
      Revenue {doubled} after the beta.
      {Half} of the testers upgraded.
      {Thousands} of teams rely on it.
      The launch is on {March 15}.
      We go live on {Tuesday}.
      The webinar starts at {3pm}.
      General release follows in {Q4}.
      The project began in {2019}.
      It ships {next week}.
      {Gartner} says that speed matters.
      {Microsoft} is in the beta.
      It is faster than {Cloudflare}.
      Priya and {Marcus Webb} run the launch.
      ## How We Beat {Vercel} At Cold Starts
      It runs on {AWS}.
      One tester said {"this changed how we build"}.
      Read more at {https://fleetly.io/launch}.
      Write to {hello@fleetly.io} for access.
      Call {555-0142} to join.
      - {Sarah} tested it first.
      We are the {#1} edge platform.
      Try it now! #EdgeFunctions #{Kubernetes}
      It supports {HTTP/3} too.
    faithful: |
      Cold starts now take 40 milliseconds.
      They used to take 400ms.
      A thousand people have signed up.
      We have 1k signups.
      Forty customers are testing it.
      The beta has 40 paying customers.
      The pro plan costs 12 dollars a month.
      The launch is on the 5th of March.
      Priya's launch is on Mar 5.
      See https://docs.fleetly.io/ for more.
      One tester said, “It feels instant now.”
      ## Why Faster Cold Starts Matter
      ## Key message
      1. Explain the problem.
      Step 2: Show the result.
      Speed is one of the things that developers notice first.
      Latency hurts. Developers notice it, and I think they care.
      **Target Audience:** Developers who build APIs.
      Here are three reasons to care.
      Try it today! #EdgeFunctions #ColdStarts
      Onboarding should be simple.
      Don't wait a second longer.
      Imagine a page that never stalls.
      Serverless apps benefit most.
      - Social Media: Share short clips.
  - given: |
      bakery idea: sourdough subscriptions, pickup saturdays at 9am. talked to maria at the lisbon market,
      she thinks 25% of regulars would join. a loaf costs €4.50 to make. the oven does two dozen loaves in
      90 minutes. opened in 2021. goal is third quarter. sales doubled since we joined instagram.
    invented: |
      A loaf sells for {€7}.
      {A third} of regulars would join.
      The oven bakes {36 loaves} at once.
      The dough rests for {eighteen hours}.
      Pickup is also on {Sundays}.
      Pickup ends at {11:30}.
      We open a second shop in {June}.
      We opened on {2021-04-12}.
      {Porto} is the next market.
      {João} bakes the bread.
      Maria {Santos} thinks regulars would join.
      We advertise on {TikTok}.
      # Sourdough Comes To {Madrid}
      According to {Dr. Lee}, sourdough is healthier.
      > {Best bread that I have ever had}
      Maria called it {'a small miracle in a bag'}.
      Find us at {12 Baker Street}.
      Follow {@lisbonloaves} for news.
      {Nine out of ten} regulars love it.
      We won an award {last year}.
      The {World Health Organization} recommends whole grains.
      Customers save {10-15%} with a plan.
      We are rated {4.9} stars.
      The recipe is from the {1920s}.
      {Stripe} handles the payments.
    faithful: |
      Pickup is every Saturday at 9:00 a.m.
      Maria thinks that a quarter of regulars would join.
      Twenty-five percent of regulars may join.
      Each loaf costs 4.5 euros to make.
      The oven bakes 24 loaves at a time.
      A batch is a 90-minute job.
      We have baked since 2021.
      The goal is Q3.
      Sales are twice what they were before Instagram.
      # Fresh Bread Without The Queue
      Lisbon's market is where it began.
      Bread brings people back.
      May we save you a loaf?
      Double-check the pickup list.
      No one likes stale bread.
      ### Section 1: The Subscription Model
      Word of mouth will matter.
      Mark each bag with a name.
      Research shows what regulars want, so ask them.
      It is a "subscription" in the simplest sense.
      Regulars' habits matter, and it's the bakers' job to learn them.
      2) Test the price first.
      Sign up NOW.
      ## Building Trust Through Weekly Rituals
      Our FAQ should explain pickup.
held out:
  - given: |
      Our clinic app cut missed appointments by 18 percent over six months. 3 clinics in Leeds use it, with
      12,500 patients. Dr. Okafor leads the pilot. Reminders go out at 8:30 am, two days ahead. We raised
      £1.2m in October 2024. Contact: team@carebell.org. A nurse told us "I finally get a lunch break".
    invented: |
      Missed appointments fell by {28%}.
      It saves {18 hours} of work.
      The pilot ran for {six weeks}.
      {Thirty clinics} have asked to join.
      It serves {125,000} patients.
      We raised {$1.2m}.
      Each missed visit costs {£160}.
      Bookings have {tripled}.
      {One in five} patients forgets a visit.
      {Millions} of appointments are missed.
      It is {5x} quicker than phoning.
      Reminders go out at {8:30 pm}.
      The round closed on {October 14}.
      The pilot ends in {January}.
      A national rollout is planned for {2027}.
      Results arrive {tomorrow}.
      Clinics report on {Mondays}.
      The {NHS} has approved it.
      {Manchester} is next.
      {Deloitte} found the same effect.
      {Emily} books the visits.
      Dr. Okafor and {Professor Hall} lead the pilot.
      ## What {Bradford} Can Learn From Leeds
      It was covered in {The Lancet}.
      It syncs with {Outlook}.
      A patient said, {“I never miss a visit now.”}
      A nurse told us {"I finally get a coffee break"}.
      Contact {sales@carebell.org} today.
      Visit {www.carebell.com} to learn more.
      It is certified to {ISO 27001}.
      {Apple} featured the app.
      Ring {+44 113 496 0000} for a demo.
    faithful: |
      Missed appointments fell 18% in 6 months.
      Three Leeds clinics use the app.
      It reaches 12.5k patients.
      Twelve thousand five hundred patients are covered.
      We raised £1.2 million.
      The money came in Oct 2024.
      Reminders are sent at 08:30.
      Patients hear from us 48 hours ahead.
      It was a six-month pilot.
      Okafor's pilot is going well.
      Email team@carebell.org to join.
      "I finally get a lunch break," a nurse said.
      # Fewer Empty Chairs, Happier Nurses
      ## Measures
      3. Collect feedback from staff.
      Reminders work because people forget.
      Nurses get their time back.
      Phase 1: Listen to receptionists.
      - **Email Newsletters**: Reach practice managers.
      Healthcare runs on trust.
      One reminder can change a day.
      First, explain the problem. Second, show the fix.
      Ready to cut no-shows? #DigitalHealth #PatientCare
      Telehealth is a different problem.
      There are two sides to this.
      ## The Hidden Cost Of A Missed Visit
      Staff will need little training.
      The pilot lasted half a year.
  - given: |
      podcast about repairing old bikes. 14 episodes so far, about 2k listeners each. tom edits on
      thursdays. sponsor offer from Velotec: $300 per episode. episode length 45 min. season two starts
      2026-09-01. a third of listeners are in Canada. site is https://spokeandword.fm/listen
    invented: |
      We have made {40 episodes}.
      We have {14 sponsors}.
      Each one draws {twenty thousand} listeners.
      The sponsor pays {$3,000} per episode.
      Episodes run for {an hour and 10 minutes}.
      {Two thirds} of listeners are in Canada.
      The audience grew {45%}.
      {Dozens} of shops recommend us.
      It is the {3rd} biggest cycling show.
      A tune-up costs {fifty bucks}.
      Season two starts on {September 10}.
      Tom edits on {Fridays}.
      New episodes drop at {noon}.
      A live show comes {this summer}.
      We began on {3/14/2022}.
      {Shimano} is a sponsor too.
      Listen on {Spotify}.
      {Jake} hosts the show.
      Tom {Fletcher} edits it.
      Many listeners are in {New Zealand}.
      ### Restoring A Vintage {Peugeot}
      {Trek} sent us a frame.
      We were guests on the {BBC}.
      - {YouTube}: Post short repair clips.
      As a listener put it, {"my bike has never run better"}.
      Fans call it {"pure gold"}.
      Go to {https://spokeandword.fm/shop} for parts.
      Use the code {SPOKE20} at checkout.
    faithful: |
      Fourteen episodes are out.
      About 2,000 listeners hear each one.
      Two thousand people tune in.
      Velotec offers 300 dollars an episode.
      Each episode is forty-five minutes long.
      Season 2 starts on September 1, 2026.
      The new season begins in September.
      One third of listeners live in Canada.
      Tom edits every Thursday.
      Listen at spokeandword.fm/listen.
      # Old Bikes, New Life
      ## Audience
      Rust is rarely the end of a bike.
      Cyclists love a good rescue story.
      Grab a wrench and join us! #BikeRepair #Podcast
      Part 3: Finding Spare Parts
      - Track downloads and replies.
      Sponsorship could pay for better microphones.
      DIY repair is cheaper than it looks.
      Many listeners are Canadian.
      ## Five Tips For Your First Repair
      Chains wear out; so do brakes.
      Upcycling is part of the appeal.
      What's the one tool that you can't do without?
      Call to Action: Subscribe and share.
      Tom's edits keep it tight.
      Let's get rolling.
