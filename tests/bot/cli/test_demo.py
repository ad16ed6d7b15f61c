import re

from click.testing import CliRunner

from bot.cli.main import main


def test_the_demo_reproduces_and_fixes_with_real_tensorflow(home):
    result = CliRunner().invoke(main, ["demo"], env={"COLUMNS": "400"})
    assert result.exit_code == 0, result.output
    padding, masking, threshold, request, sparse = re.split(
        r"(?m)^demo/tensorflow#", result.stdout
    )[1:]
    assert "reproduced on 2.15.1" in padding
    assert "tf.zeros(tf.stack(" in padding
    assert "without success: tf.config.run_functions_eagerly(True) (" in padding
    assert "not your code" in masking
    assert "tf.ones(" in masking
    assert "verified on the report" in threshold
    assert "No comment" in request
    assert "This workaround made it pass" in sparse
    assert "tf.sparse.concat(1, [clicks, views])" in sparse
    assert "_convert_to_sparse_tensors" in sparse
    assert not home.exists()
