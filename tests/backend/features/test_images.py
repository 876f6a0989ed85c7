import io

import numpy as np
import pytest
from PIL import ExifTags, Image
from sklearn.datasets import load_digits, load_sample_image
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from backend.errors import SurelabelError
from backend.features.images import describe_image, read_image


def saved(image, kind="PNG", **options):
    stream = io.BytesIO()
    image.save(stream, kind, **options)
    return stream.getvalue()


def distance(first, second):
    return np.linalg.norm(describe_image(first) - describe_image(second))


@pytest.fixture(scope="module")
def photo():
    return Image.fromarray(load_sample_image("china.jpg"))


def test_digits_can_be_told_apart():
    digits = load_digits()
    images = (
        Image.fromarray((255 - 15 * pixels).astype(np.uint8)).resize((96, 96), 0) for pixels in digits.images[:600]
    )
    vectors = [describe_image(saved(image)) for image in images]
    assert cross_val_score(KNeighborsClassifier(3), vectors, digits.target[:600]).mean() > 0.92


def test_a_photo_is_closer_to_its_own_crop_than_to_another_photo(photo):
    crop = saved(photo.crop((30, 20, 610, 410)).resize((200, 150)), "JPEG", quality=40)
    assert (
        distance(saved(photo), crop)
        < distance(saved(photo), saved(Image.fromarray(load_sample_image("flower.jpg")))) / 2
    )


def test_a_photo_is_read_upright(photo):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    assert distance(saved(photo), saved(photo.rotate(90, expand=True), "JPEG", exif=exif)) < 0.15


def test_sixteen_bit_scans_are_not_clipped(photo):
    grey = photo.convert("L")
    assert distance(saved(grey), saved(Image.fromarray(np.asarray(grey).astype(np.uint16) * 257))) < 0.05


def test_transparency_is_white():
    assert distance(saved(Image.new("RGBA", (9, 9))), saved(Image.new("RGB", (9, 9), "white"))) == 0


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "CMYK", "F"])
def test_every_mode_gives_the_same_length(mode):
    vector = describe_image(saved(Image.new(mode, (1, 300)), "TIFF"))
    assert (vector.shape, vector.dtype, np.isfinite(vector).all()) == ((231,), np.float32, True)


def test_unreadable_content_is_an_error(photo):
    for content in (b"", b"<html>Sign in</html>", saved(photo)[:2000]):
        with pytest.raises(SurelabelError, match="not an image"):
            describe_image(content)


def test_an_image_that_would_fill_the_memory_is_refused():
    with pytest.raises(SurelabelError, match="too many pixels"):
        describe_image(saved(Image.new("1", (8000, 8000))))


@pytest.mark.parametrize(("size", "expected"), [((300, 150), (40, 20)), ((1, 300), (1, 40))])
def test_a_thumbnail_can_keep_its_shape(size, expected):
    assert read_image(saved(Image.new("RGB", size)), 40, keep_shape=True).size == expected
