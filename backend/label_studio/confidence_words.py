"""Put the ways in which people word their confidence in order."""

import re
import unicodedata
from collections.abc import Sequence

# How far a word is from the middle of the scale. Only the order that results is used.
_LEVELS = {
    -2.0: "none guess guessing guessed random lowest 猜测",
    -1.0: "low lo l no unsure uncertain unconfident doubtful doubt weak unlikely "
    "niedrig gering unsicher faible basse bas incertain baja bajo baixa baixo bassa basso laag rendah "
    "низкая низкий 低 낮음",
    -0.2: "maybe possible possibly 可能",
    0.0: "medium med mid m middle moderate average neutral "
    "mittel moyenne moyen media medio gemiddeld sedang средняя средний 中 一般 普通 보통 중간",
    0.5: "probable probably likely",
    1.0: "high hi h yes sure confident strong "
    "hoch sicher haute haut elevee eleve sur alta alto seguro hoog tinggi yakin высокая высокий 高 确定 確定 높음",
    1.2: "certain definite definitely",
    2.5: "highest",
}
_STRENGTHS = {
    0.2: "slightly little barely",
    0.4: "somewhat partly partially 有点 やや",
    0.55: "moderately",
    0.7: "fairly rather reasonably 较",
    0.8: "quite pretty mostly",
    1.5: "very highly really sehr tres muy muito molto sangat очень 很 非常 とても 매우",
    1.8: "extremely 极",
    2.0: "completely absolutely totally fully 完全",
}
_NEGATIONS = {"not", "non", "nicht", "pas", "tidak", "不"}


def split_words(text: str) -> list[str]:
    """Lower-case words without accents, from prose, snake_case or camelCase."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    plain = "".join(char for char in unicodedata.normalize("NFKD", spaced) if not unicodedata.combining(char))
    return re.findall(r"[^\W\d_]+", unicodedata.normalize("NFC", plain).casefold())


_LEVEL = {word: level for level, words in _LEVELS.items() for word in split_words(words)}
_STRENGTH = {word: strength for strength, words in _STRENGTHS.items() for word in split_words(words)}
_IDEOGRAPHS = re.compile("|".join(word for word in [*_LEVEL, *_STRENGTH, *_NEGATIONS] if "\u3040" <= word < "\ua000"))
_NUMBER = r"\d*[.,]?\d+"


def rank_words(words: Sequence[str]) -> list[str] | None:
    """The words from least to most confident, or None unless their order is clear. The order given plays no part."""
    levels = {word: level for word in words if (level := _level(word)) is not None}
    numbers = {word: number for word in words if (number := _number_within(word)) is not None}
    if len(set(numbers.values())) == len(words):
        ranked = sorted(words, key=numbers.__getitem__)
        # "1 - certain" to "5 - a guess" counts downward.
        worded = [levels[word] for word in ranked if word in levels]
        return ranked[::-1] if worded and worded[0] > worded[-1] else ranked
    if len(set(levels.values())) == len(words):
        return sorted(words, key=levels.__getitem__)
    return None


def plain_number(word: str) -> float | None:
    """The value of "4", "0.8", "0,8", "-1", "5e-2" or "80%"."""
    text = unicodedata.normalize("NFKC", word).replace("\u2212", "-").strip("% ")
    match = re.fullmatch(r"\s*([-+]?(?:\d++[.,]?\d*+|[.,]\d+)(?:[eE][-+]?\d\d?)?)\s*", text)
    return float(match[1].replace(",", ".")) if match else None


def _number_within(word: str) -> float | None:
    """Where "3 stars", "25-50%", "<25%" or "★★☆" falls."""
    if numbers := [float(number.replace(",", ".")) for number in re.findall(_NUMBER, word)[:2]]:
        return sum(numbers) / len(numbers) + 1e-6 * ((">" in word) - ("<" in word))
    return sum(map(word.count, "★⭐*")) or None


def _level(phrase: str) -> float | None:
    # A translation or an explanation may follow, as in "High / Tinggi" or "Low (not sure)".
    levels = (_level_of_part(part) for part in re.split(r"[/(:;,|]| [-\u2013\u2014] ", phrase))
    return next((level for level in levels if level is not None), None)


def _level_of_part(part: str) -> float | None:
    words = split_words(_IDEOGRAPHS.sub(r" \g<0> ", re.sub(r"(?i)\bno[ _]idea\b|\bdon.?t[ _]know\b", "none", part)))
    if len(words) > 1:
        words = [word for word in words if word not in ("l", "m", "h")]  # initials count only on their own
    first = next((place for place, word in enumerate(words) if word in _LEVEL), len(words))
    strengths = [_STRENGTH[word] for word in words[:first] if word in _STRENGTH]
    negated = not _NEGATIONS.isdisjoint(words[:first])
    if first < len(words):
        pair = [_LEVEL[word] for word in words[first : first + 2] if word in _LEVEL]  # as in "medium-high"
        level = sum(pair) / len(pair)
    elif words and set(words) <= {*_STRENGTH, *_NEGATIONS, "a", "at", "all"}:
        level = _LEVEL["sure"]  # "Very" and "Not at all" answer "How sure are you?"
    else:
        return None
    strength = strengths[0] if strengths else 1.0
    if not negated:
        return level * strength
    if "all" in words:
        return -2 * level
    # "Not very sure" is milder than "not sure"; "very not sure", as Chinese has it, is stronger.
    return -level / strength if words[0] in _NEGATIONS else -level * strength
