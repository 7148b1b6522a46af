"""Words that signal a negation, an exception and the like. They are searched for in a rule's key.

No difference passes because a word is missing from these lists: they add checks and name findings.
"""

import re


def _any(spaced: str, unspaced: str = "", *, opening: bool = False) -> re.Pattern[str]:
    """`unspaced` is for scripts in which a cue may be part of a word. Keys space out Han and kana."""
    parts = [rf"(?<!\S)(?:{spaced.replace(' ', '|').replace('_', ' ')})(?!\S)"]
    parts += [" ?".join(cue) for cue in unspaced.split()]
    return re.compile(("^" if opening else "") + f"(?:{'|'.join(parts)})", re.IGNORECASE)


NEGATION = _any(
    "not no never none nothing nobody neither nor without avoid forbidden prohibited nicht nie niemals "
    r"kein\w* ne pas jamais nunca não non не нет никогда",
    "않 없 금지 마세요 마십시오 말것 不 禁止 勿 没 ない ません",
)
FORCE = _any(
    "must may shall should can could might always only required optional optionally recommended prefer "
    "sometimes usually muss müssen darf dürfen kann soll nur immer doit peut toujours debe puede siempre",
    "반드시 항상 필수 권장 必须 必須 可以 应该 只 仅 必ず",
)
EXCEPTION = _any(
    r"except exceptions? unless however but otherwise instead exempt\w* ignore disregard overrides? "
    r"supersedes? waived? skip\w* bypass\w* optional no_longer not_apply not_required not_need need_not "
    "no_need feel_free fine okay ok acceptable allowed permitted may can regardless obsolete "
    r"außer ausnahme\w* ausgenommen jedoch sauf cependant excepto salvo exceto tranne кроме",
    "예외 제외 다만 하지만 除非 除了 例外 但 ただし 除く",
)
# With one of these, an exception needs no word in common with the rule that it bends.
BACK_REFERENCE = _any(
    r"^except\w* ^unless ^however ^but ^otherwise exceptions? above previous preceding earlier rules? "
    r"instructions? requirements? ^this ^that ^these ^it this$ ^außer ^ausnahme\w* regel\w* ^sauf ^excepto "
    "^salvo ^단",
    "예외 다만 규칙 除非 例外 但是 规则 ただし",
)
CONDITION = _any(
    "if when(?!_to) whenever unless only except never not before after until while during without deprecated "
    "obsolete optional forbidden avoid wenn falls nur nie nicht si seulement jamais solo cuando nunca если",
    "경우 금지 如果 仅 禁止 場合",
)
# A sentence that opens with one of these means nothing without the one before, wherever it stands.
SEQUEL = _any(
    "otherwise then else instead afterwards? after_that after_this if_so if_not in_that_case in_this_case "
    "however but except next_, finally sonst andernfalls ansonsten dann danach sinon ensuite puis luego "
    "después entonces иначе затем",
    "그렇지 그런 그러면 그다음 否则 然后 それから さもないと",
    opening=True,
)
PRONOUN = _any(
    "this that these those it they such also and or so therefore dies diese das es cela esto это",
    "이는 이것 这 これ",
    opening=True,
)
FORWARD_REFERENCE = _any("following follows below these folgende[ns]? suivante?s? siguientes?", "다음 以下")
SEQUENCE = _any(
    "in_order$ this_order following_order order_of in_sequence steps procedure reihenfolge", "순서 顺序"
)
STOP_WORDS = _any(
    "a an the to of in on at for with by from as is are be it this that and or do does you your we use "
    "when if all any each every der die das und le la les de el"
)
# The first that fits the differing words names a change.
CHANGES = {
    "commented or struck out": _any("<!-- --> ~~ </?(?:del|s|strike)>"),
    "a negation changed": NEGATION,
    "the force changed": FORCE,
    "the number changed": _any(r"[\d.,:]*\d"),
    "a comparison changed": _any("[<>≥≤≠=] more less fewer over under above below min max minimum maximum"),
    "an order word changed": _any("before after first last then until"),
    '"and" or "or" changed': _any("and or"),
}

_LAYOUT = _any(
    "rules? guides? notes? instructions? general overview guidelines? guidance introduction summary "
    "details misc miscellaneous other more additional background context references? about see also and"
)
_ROLES = {
    "goal": _any("goals? purpose objectives?"),
    "input": _any("inputs?"),
    "output": _any("outputs?"),
    "done": _any("done_when success_criteria definition_of_done"),
}


def role(title: str) -> str | None:
    """The part of a step's layout that a title names: "" for no part in particular, None for a scope."""
    if all(_LAYOUT.fullmatch(word) for word in title.split()):
        return ""
    return next((name for name, titles in _ROLES.items() if titles.fullmatch(title)), None)
