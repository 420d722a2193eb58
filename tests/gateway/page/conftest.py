import pytest


@pytest.fixture
def meet(install, live_server, visit):
    """Install an NPC of these intents, and open its page."""

    def start(*intents, plugins=(), browsing=None, **config):
        install("bot", *intents, **config)
        return visit(f"{live_server(plugins)}/bot/chat/", **(browsing or {}))

    return start
