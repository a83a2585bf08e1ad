"""An answer as CSV. What could not be seen follows the results, in columns of its own."""

from collections.abc import Iterator

from roadmesh.domain.sheets import csv_lines
from roadmesh.query.exports.answer import CUT_SHORT, Answer, without_false_zeros
from roadmesh.query.exports.tables import Row, gap_row


def csv_parts(answer: Answer) -> Iterator[str]:
    def rows() -> Iterator[Row]:
        yield from map(without_false_zeros, answer.rows())
        coverage = answer.coverage
        if answer.more:
            yield {"gap": CUT_SHORT}
        if coverage.hidden_sources or coverage.gaps_left_out or not coverage.cameras:
            yield {"gap": coverage.summary}
        for gap in map(gap_row, coverage.gaps):
            yield {"gap": gap["reason"], **{f"gap_{name}": gap[name] for name in ("camera", "from", "to")}}

    return csv_lines(rows(), (*answer.columns, "gap", "gap_camera", "gap_from", "gap_to"))
