import pytest


@pytest.fixture
def desk(install):
    """A coordinator with two installed members. Its config and Bo's take more settings."""

    def cancel(what):
        slots = {"n": {"type": "integer", "ask": f"Which {what}?"}}
        patterns = ["cancel {n}", f"cancel [the|my] {what} [{{n}}]"]
        return {"patterns": patterns, "slots": slots, "output": f"No more {what} <||n||>."}

    def count(word):
        return {"input": [f"count {word}"], "set": {"n": {"add": 1}}, "output": f"<||n||> {word}"}

    def build(*bos_intents, bo=None, **config):
        install(
            "billing",
            {"input": ["hello"], "output": "Hello from billing."},
            {"input": ["can I get a refund"], "output": "Yes.", "context": [{"input": ["when"], "output": "Friday."}]},
            {"input": ["billing address"], "output": "1 Mill Lane."},
            {
                "patterns": ["leave a note [saying {text}]"],
                "slots": {"text": {"type": "text", "ask": "Saying what?"}},
                "output": "Noted: <||text||>",
            },
            cancel("invoice"),
            count("coins"),
            name="Ada",
        )
        install(
            "shipping",
            {"input": ["hello"], "output": "Hello from shipping."},
            {"input": ["do you deliver abroad"], "output": "Soon.", "context": [{"input": ["when"], "output": "May."}]},
            cancel("parcel"),
            count("boxes"),
            *bos_intents,
            name="Bo",
            **(bo or {}),
        )
        own = {"input": ["who works here"], "output": "Ada and Bo."}
        return install("desk", own, name="Desk", routers=["team"], team={"members": ["billing", "shipping"]}, **config)

    return build
