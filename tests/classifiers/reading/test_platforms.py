import pytest

from classifiers.reading.platforms import read_platform
from tests.classifiers.reading.threads import thread


@pytest.mark.parametrize(
    ("answer", "cuda", "cudnn"),
    [
        ("Build cuda_11.7.r11.7/compiler.31442593_0", "11.7", None),
        ("cuda_9.2.r9.2", "9.2", None),
        ("Cuda compilation tools, release 10.1, V10.1.243", "10.1", None),
        ("cuda_11.7.r11.7 / 8.5", "11.7", "8.5"),
        ("9.0", "9.0", None),
        ("11.2 and 11.8", "11.2", None),
        ("11.2 / 8.1", "11.2", "8.1"),
        ("11.2, cudnn-11.2-linux-x64-v8.1.1.33.tgz", "11.2", "8.1"),
    ],
)
def test_cudas_number_is_never_taken_for_cudnns(answer, cuda, cudnn):
    platform = read_platform(thread(f"- CUDA/cuDNN version: {answer}"))
    assert (platform.cuda, platform.cudnn) == (cuda, cudnn)
