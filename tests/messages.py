"""Generated support messages, each with its right label."""

import random

TOPICS = {
    "login": (
        "I forgot|I need to reset|Help me change|I mistyped|Please unlock|Someone stole",
        "my password|the login code|my account PIN|the sign-in passphrase|my user name",
    ),
    "parcel": (
        "Where is|Please track|I am waiting for|The courier lost|When do you deliver|Who signed for",
        "my parcel|the package|my shipment|the delivery box|my postal order",
    ),
    "cancel": (
        "Please cancel|I want to end|Terminate|Kindly stop|I wish to cancel|Close down",
        "my subscription|the membership|my monthly plan|the contract|my renewal",
    ),
    "invoice": (
        "Send me|I need a copy of|Please correct|Explain|Add VAT to|Resend",
        "my invoice|the receipt|my last bill|the tax statement|my billing summary",
    ),
    "recipe": (
        "How long do I bake|What wine suits|How spicy is|Can I freeze|Which herbs go with|How do I boil",
        "lasagne|a lentil curry|sourdough bread|roast pumpkin|mushroom risotto",
    ),
}
USUAL = ("login", "parcel", "cancel", "invoice")
OPENINGS = [
    "",
    "Hello. ",
    "Hi there, ",
    "Good morning. ",
    "Dear team, ",
    "Quick one: ",
    "Sorry to bother you. ",
]
ENDINGS = ["", " today", " please", " right away", " this week", " if possible", " again", ", thanks"]


def messages(count, seed=0, topics=USUAL):
    """Distinct (text, label) pairs."""
    every = [
        (f"{opening}{verb} {thing}{ending}.", topic)
        for topic in topics
        for verb in TOPICS[topic][0].split("|")
        for thing in TOPICS[topic][1].split("|")
        for opening in OPENINGS
        for ending in ENDINGS
    ]
    return random.Random(seed).sample(every, count)
