"""Having a model put an authored line in its own words. It is told nothing that the player may not know."""

import logging
from collections.abc import Callable
from functools import partial

from npcforge_core import Environment, PluginError, Reply, Setup, Tool, ToolContext, Voicing
from npcforge_quest._checks import CHECKS, Line
from npcforge_quest._story import Story
from npcforge_quest._words import mentions

_TRIES = 2
_TASK = """\
{persona}
All that you know of the story: {facts}

A player has spoken to you. Answer with this line in your own words, at about its length:
{authored}

{goal} Keep its names and numbers. Add no names, numbers or events. Give only the words that you speak."""
_GOALS = {False: "Keep its meaning.", True: "Do not follow the player's subject. End by leading them back, as it does."}
_SAYS_TOO_MUCH = "It says something that is not in the line."


class Actor:
    def __init__(self, story: Story, setup: Setup) -> None:
        self._story = story
        self._persona = story["persona"] or f"You are {setup.config.name}, a character in a story."
        self._name = setup.config.name
        self._checks: dict[str, Callable[[Line], str]] = dict(CHECKS)
        context = ToolContext(setup.config, Environment(), setup.folders)
        for check, name in story["checks"].items():
            try:
                self._checks[check] = partial(_ask_tool, setup.tool(name), context)
            except PluginError as error:
                raise setup.error(["quest", "checks", check], "This check cannot be made.", str(error)) from error

    def voice(self, voicing: Voicing) -> Reply:
        reply, news = voicing.reply, voicing.reply.extras["quest"]
        # Numbered choices have to stay as they are, and an attempt to break the game is not worth showing a model.
        if not reply.response or reply.related or news["kind"] == "break":
            return reply
        facts = " ".join(news["facts"].values()) or "nothing yet."
        goal = _GOALS[bool(news["hint"])]
        task = _TASK.format(persona=self._persona, facts=facts, authored=reply.response, goal=goal)
        for _ in range(_TRIES):
            if (written := voicing.ask(task)) is None:
                break
            line = written.strip().removeprefix(f"{self._name}:").strip().strip('"“”')
            if not (problem := self._problem(self._line(line, reply))):
                return reply._replace(response=line)
            task += f"\n\nYour last try was turned down. {problem} Keep closer to the line."
        return reply

    def _line(self, text: str, reply: Reply) -> Line:
        news, facts = reply.extras["quest"], self._story["facts"]
        locked = [fact for name, fact in facts.items() if name not in news["facts"]]
        notable = [*reply.slots.values(), *(word for name in news["facts"] for word in facts[name]["telltales"])]
        return Line(
            line=text,
            authored=reply.response,
            hint=news["hint"],
            known=[self._persona, self._name, *news["facts"].values()],
            locked=[fact["text"] for fact in locked],
            telltales=[word for fact in locked for word in fact["telltales"]],
            essentials=[phrase for phrase in notable if mentions(reply.response, [phrase])],
        )

    def _problem(self, line: Line) -> str:
        """What goes back to the model. A plugin's check may quote a secret, so such a reason is not passed on."""
        for name, check in self._checks.items() if line.line else ():
            if problem := check(line):
                logging.getLogger("npcforge").info('A line of %s failed the check "%s".', self._name, name)
                is_telling = name == "reveals" or mentions(problem, [*line.telltales, *line.locked])
                return _SAYS_TOO_MUCH if is_telling else problem
        return "" if line.line else "It is empty."


def _ask_tool(tool: Tool, context: ToolContext, line: Line) -> str:
    """A check that cannot be made has not been passed."""
    result = tool.run(line._asdict(), context)
    return "It could not be checked." if result.exit_code else result.output.strip()
