"""An invented tracker, whose labels follow from its words."""

import random
from datetime import UTC, datetime, timedelta

from classifiers.thread import Thread

REPO = "acme/kiln"
PARTS = {
    "comp:glaze": "glaze pigment gloss dipping brush enamel",
    "comp:wheel": "wheel pedal spindle torque bearing centring",
    "comp:oven": "oven thermostat burner cone chimney cooling",
}
KINDS = {
    "type:bug": ("{} crashes with {}", "It fails with a wrong result when the {} meets the {}."),
    "type:feature": ("Add an option for {} and {}", "It would be nice to choose the {} per {}."),
}
FORM = "Thank you for taking the time to tell the kiln team about this matter in such detail.\n"


def date(days):
    return (datetime(2021, 1, 1, tzinfo=UTC) + timedelta(days)).strftime("%Y-%m-%dT%H:%M:%SZ")


def invented(count, first=1):
    threads = []
    for number in range(first, first + count):
        pick = random.Random(number)
        part, kind = pick.choice(list(PARTS)), pick.choice(list(KINDS))
        title, body = (text.format(*pick.sample(PARTS[part].split(), 2)) for text in KINDS[kind])
        own = " ".join(f"item{pick.randrange(4000)}" for _ in range(12))
        labels = (kind, part, *(["stale"] if number % 3 == 0 else []))
        threads.append(
            Thread(
                REPO, number, title, f"{FORM}{body} {own}", labels=labels, created_at=date(number)
            )
        )
    return threads


def failing(number, message="cone must be between 1 and 10", call="fire", **fields):
    body = f"""{fields.pop("says", "This stops my script.")}

```
Traceback (most recent call last):
  File "job{number}.py", line {number}, in <module>
    kiln.{call}(batch)
  File "/env/lib/python3.11/site-packages/kiln/oven.py", line 40, in {call}
    raise ValueError(message)
ValueError: {message}
```"""
    fields = {"repo": REPO, "title": f"Report {number}", "author": f"user{number}", **fields}
    return Thread(number=number, body=body, **fields)
