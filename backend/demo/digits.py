"""scikit-learn's digit images as tasks, and what each simulated annotator would answer."""

import base64
import io
from dataclasses import dataclass

import numpy as np
from PIL import Image
from sklearn.datasets import load_digits

from strategies.job import Floats, Ints

CLASSES = 10
CAREFUL = 5
STRONG_DIGITS = 4
RIGHT_ON_STRONG, RIGHT_ON_OTHERS = 0.97, 0.75

CONFIG = """<View>
  <Image name="item" value="$image" maxWidth="192px"/>
  <Header value="Which digit is this?"/>
  <Choices name="label" toName="item" showInline="true" required="true">{choices}</Choices>
  <Header value="How sure are you?"/>
  <Rating name="confidence" toName="item" maxRating="5"/>
</View>""".format(choices="".join(f'<Choice value="{digit}" hotkey="{digit}"/>' for digit in range(CLASSES)))


@dataclass(frozen=True)
class Digits:
    images: list[str]  # data URIs
    truth: Ints
    strengths: list[list[int]]  # each annotator's best digits; none for the careless one
    labels: Ints  # (digits, annotators)
    stars: Ints

    def fixed_overlap_accuracy(self, rows: Ints, overlap: int) -> float:
        """Of a majority of `overlap` random annotators, with ties broken by chance, over many draws."""
        rng, right = np.random.default_rng(0), []
        for _ in range(50):
            votes = rng.permuted(self.labels[rows], axis=1)[:, :overlap]
            tally = (votes[:, :, None] == np.arange(CLASSES)).sum(1) + rng.random((len(rows), CLASSES))
            right.append(tally.argmax(1) == self.truth[rows])
        return float(np.mean(right))


def make_digits(count: int, seed: int) -> Digits:
    rng, data = np.random.default_rng(seed), load_digits()
    chosen = rng.permutation(len(data.target))[:count]
    truth, order = data.target[chosen], rng.permutation(CLASSES)
    strengths = [sorted(np.roll(order, -2 * person)[:STRONG_DIGITS].tolist()) for person in range(CAREFUL)]
    chances = [np.where(np.isin(truth, strong), RIGHT_ON_STRONG, RIGHT_ON_OTHERS) for strong in strengths]
    chance = np.column_stack([*chances, np.full(count, 1 / CLASSES)])
    right = rng.random(chance.shape) < chance
    labels = np.where(right, truth[:, None], (truth[:, None] + rng.integers(1, CLASSES, chance.shape)) % CLASSES)
    # People feel surer on their own ground and when they are right, but only roughly.
    stars = np.rint(rng.normal(1.2 * right + 5 * chance - 1.5, 0.8)).clip(1, 5).astype(np.int64)
    stars[:, -1] = 5
    return Digits([_data_uri(image) for image in data.images[chosen]], truth, [*strengths, []], labels, stars)


def _data_uri(pixels: Floats) -> str:
    png = io.BytesIO()
    image = Image.fromarray((255 - pixels * 255 / 16).astype(np.uint8))
    image.resize((192, 192), Image.Resampling.NEAREST).save(png, "PNG")
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
