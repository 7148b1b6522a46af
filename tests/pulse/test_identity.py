"""Accounts of faults in one step, written and labelled by a model, to set the threshold by."""

from hardwon.pulse.identity import _ALIKE
from hardwon.search.embedder import compute

SAME = [
    (
        "The step saves prices in cents, but the table expects euros.",
        "Amounts are written as cents where euro prices are expected.",
    ),
    (
        "It writes labels in capitals, which the schema refuses.",
        "The label comes back in upper case and fails validation.",
    ),
    (
        "It reads only the first page of the export.",
        "Pagination is ignored, so rows after page one are missing.",
    ),
    ("Dates are given as day/month/year, not ISO 8601.", "The date field is not in ISO format."),
    (
        "It reads the field total, which the previous step no longer gives.",
        "The upstream step dropped total from its output, and this step still depends on it.",
    ),
    (
        "Refund requests are sent to the sales queue.",
        "Messages that ask for a refund get routed to sales, not billing.",
    ),
    ("The API call times out on large accounts.", "Requests for big accounts exceed the timeout."),
    (
        "It emails customers without approval, which the soul forbids.",
        "Mail goes to customers with no sign-off, against the soul's constraint.",
    ),
    ("The summary is longer than the 200 word limit.", "Summaries run over the maximum length."),
    ("It never opens its pricing guide.", "The guide on pricing is named but not read."),
    ("Duplicate invoices are saved twice.", "The same invoice ends up in the table more than once."),
    (
        "It invents order numbers when the message has none.",
        "A missing order id is filled in with a made-up value.",
    ),
    (
        "The whole thread is pasted into every prompt, which doubles the cost.",
        "Token use is high because each call includes the full thread history.",
    ),
    (
        "Replies to German customers are written in English.",
        "It answers in English whatever language the customer wrote in.",
    ),
    (
        "The script crashes on an empty CSV file.",
        "An input file with no rows raises an exception in the script.",
    ),
    (
        "Timestamps are in local time, and the report assumes UTC.",
        "The time zone of saved times does not match the UTC that the report expects.",
    ),
    (
        "The billing and payments labels overlap.",
        "There is no clear line between the categories payments and billing.",
    ),
    (
        "It does too much and should be split into fetching and scoring.",
        "Fetching and scoring belong in two separate steps.",
    ),
    (
        "A model is used for plain arithmetic that a script could do.",
        "The sums are deterministic, so a script should replace the model.",
    ),
    ("Nobody ever reads the weekly digest.", "The digest that is sent each week goes unread."),
]
DIFFERENT = [
    (
        "The step saves prices in cents, but the table expects euros.",
        "The step saves prices without tax, but the table expects gross prices.",
    ),
    (
        "It writes labels in capitals, which the schema refuses.",
        "It gives two labels where the schema allows one.",
    ),
    ("It reads only the first page of the export.", "The export is requested for the wrong month."),
    ("Dates are given as day/month/year, not ISO 8601.", "The due date is taken from the invoice date."),
    (
        "It reads the field total, which the previous step no longer gives.",
        "It writes the field notes, which the table does not have.",
    ),
    ("Refund requests are sent to the sales queue.", "Password resets are sent to the billing queue."),
    ("The API call times out on large accounts.", "The API call uses an expired token."),
    (
        "It emails customers without approval, which the soul forbids.",
        "It offers customers discounts, which the soul forbids.",
    ),
    ("The summary is longer than the 200 word limit.", "The summary leaves out the customer's name."),
    ("It never opens its pricing guide.", "Its pricing guide lists last year's prices."),
    ("Duplicate invoices are saved twice.", "Credit notes are saved as invoices."),
    ("It invents order numbers when the message has none.", "It strips leading zeros from order numbers."),
    (
        "The whole thread is pasted into every prompt, which doubles the cost.",
        "It uses the most expensive model for a simple choice.",
    ),
    ("Replies to German customers are written in English.", "Replies to customers are too informal."),
    ("The script crashes on an empty CSV file.", "The script splits CSV fields at commas inside quotes."),
    (
        "Timestamps are in local time, and the report assumes UTC.",
        "The report charts a column that the step never fills.",
    ),
    ("The billing and payments labels overlap.", "There is no label for spam."),
    (
        "It does too much and should be split into fetching and scoring.",
        "Its scoring scale is not defined anywhere.",
    ),
    (
        "A model is used for plain arithmetic that a script could do.",
        "It has shell access that it never uses.",
    ),
    ("Nobody ever reads the weekly digest.", "The weekly digest counts closed tickets twice."),
]


def test_different_faults_in_one_step_are_never_taken_for_one():
    def merged(pairs):
        return sum(first @ second >= _ALIKE for first, second in map(compute, pairs))

    assert merged(DIFFERENT) == 0 and merged(SAME) >= 2
