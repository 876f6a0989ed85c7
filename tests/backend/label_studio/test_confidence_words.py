import itertools

import pytest

from backend.label_studio.confidence_words import rank_words


@pytest.mark.parametrize(
    "rising",
    [
        "low|medium|high",
        "Low|High",
        "Very Low|LOW|Moderate|High|VeryHigh",
        "low|medium-low|medium|medium-high|high",
        "not_confident|somewhat_confident|very_confident",
        "Not at all confident|Slightly confident|Moderately confident|Very confident|Extremely confident",
        "Not at all sure|Not sure|Not very sure|Fairly sure|Sure",
        "Not at all|Somewhat|Very",
        "uncertain|probable|certain",
        "Just guessing|I'm unsure|I'm sure|Absolutely certain",
        "No idea|Maybe|Definitely",
        "no|yes",
        "L|M|H",
        "low_refer_to_derm|medium|high",
        "Low (not sure)|Medium (fairly sure)|High (no doubt)",
        "Not confident / Tidak yakin|Confident / Yakin",
        "很低|低|中|高|非常高",
        "非常不确定|不确定|确定",
        "Faible|Moyenne|Élevée|Très élevée",
        "Низкая|Средняя|Высокая",
        "1|2|10",
        "50%|75%|100%",
        "<50%|50-80%|>80%",
        "★☆☆|★★☆|★★★",
        "1 - Not sure|2|3|4|5 - Very sure",
        "3 - a guess|2|1 - certain",
    ],
)
def test_words_are_ranked_whatever_order_they_come_in(rising):
    words = rising.split("|")
    for shuffled in itertools.permutations(words):
        assert rank_words(shuffled) == words


@pytest.mark.parametrize("words", ["red|amber|green", "low|high|other", "high|sure", "low|Low|high", "1|1.0"])
def test_no_order_is_guessed(words):
    assert rank_words(words.split("|")) is None
