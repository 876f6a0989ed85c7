"""Texts as short dense vectors: TF-IDF, then a truncated SVD."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from strategies.job import Floats

_DIMENSIONS = 100
_MOST_FITTED = 20_000  # texts from which the vocabulary and the directions are learned
_MOST_TERMS = 30_000

# Thai, Lao, Myanmar, Khmer, kana, Chinese characters and Hangul: spaces do not mark the words, or not their stems.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
# \w leaves out the vowel marks of Hebrew, Arabic and the Indic scripts. Emoji, "!" and "?" are terms of their own.
_WORD = re.compile(
    "[\\w\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff]+|[!?\u2600-\u27bf\U0001f300-\U0001faff]"
)


def text_vectors(texts: Sequence[str]) -> Floats | None:
    """One row a text, of length 1, or 0 where it shares no term with the others. None if no two texts share a term."""
    fitted = np.random.default_rng(0).permutation(len(texts))[:_MOST_FITTED]
    vectorizer = TfidfVectorizer(
        analyzer=_terms, min_df=2, max_features=_MOST_TERMS, sublinear_tf=True, dtype=np.float32
    )
    try:
        weights = vectorizer.fit_transform([texts[row] for row in fitted.tolist()])
    except ValueError:  # its way of saying that the vocabulary is empty
        return None
    _, _, directions = randomized_svd(weights, min(_DIMENSIONS, *weights.shape), n_iter=4, random_state=0)
    vectors: Floats = normalize((vectorizer.transform(texts) @ directions.T).astype(np.float64))
    return vectors


def _terms(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text).casefold()
    if text.isascii():
        return _WORD.findall(text)
    terms = _WORD.findall(_UNSPACED_RUN.sub(" ", text))
    for run in _UNSPACED_RUN.findall(text):
        terms += [*run, *(run[start : start + 2] for start in range(len(run) - 1))]
    return terms
