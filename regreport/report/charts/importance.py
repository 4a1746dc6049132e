"""Each input's share of R²."""

from regreport.report.charts.bars import MOST_LINES, Line, around, bars, summary
from regreport.report.document import Chart
from regreport.report.subject import Subject
from regreport.wording import percent


def importance_charts(subject: Subject, most: int = MOST_LINES) -> list[Chart]:
    if not (subject.described and (shares := subject.explanation.importance)):
        return []
    lines = [_line(subject.names.of_share(name), shares[name]) for name in list(shares)[:most]]
    caption = (
        f"The model explains {percent(sum(shares.values()))} of the variation, shared out here. "
        "Inputs that move together split what they explain."
    )
    if len(shares) > len(lines):
        caption += f" Shown: the largest {len(lines)} of {len(shares):,}."
    response = subject.labels.in_words(subject.explanation.predictor.transform.response)
    drawing = bars(lines, (), around(lines, 0), f"% of the variation in {response}")
    return [Chart("importance", "What matters most?", caption, summary(lines), drawing)]


def _line(name: str, share: float) -> Line:
    text = "< 0.1%" if -1e-9 < share < 0.001 else percent(share)
    length = 100 * share
    return Line(name, text, min(length, 0), length, max(length, 0), True)
