import pytest

from classifiers.reading.findings import Platform
from classifiers.reading.report import Report
from classifiers.signatures.cuda import cuda_mismatch


def mismatch(tensorflow, cuda, cudnn):
    platform = Platform(cuda=cuda, cudnn=cudnn)
    return cuda_mismatch(Report(versions={"tensorflow": tensorflow}, platform=platform))


def test_the_sentence_names_only_what_differs():
    assert mismatch("2.10.1", "12.1", "8.9") == (
        "TensorFlow 2.10 is tested with CUDA 11.2 and cuDNN 8.1; your report shows CUDA 12.1."
    )
    assert mismatch("2.3", "10.2", "8").endswith("your report shows CUDA 10.2 and cuDNN 8.")


@pytest.mark.parametrize(
    "given",
    [
        ("2.10.1", "11.2", "8.1"),
        ("2.10.1", "11.8", "8.9"),  # newer minor versions serve
        ("2.3.0", "10", "7"),
        ("2.10.1", None, None),
        ("2.4.0-dev20200901", "10.1", "7.6"),
        ("9.0.0", "10.1", "7.6"),
    ],
)
def test_it_is_silent_when_they_fit_or_it_cannot_tell(given):
    assert mismatch(*given) is None
