"""What a report says of one model: its effects in words and charts, and the page around them."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from pytest import approx
from support import Page, firms, generated, series, stock

import regreport as rr
from regreport.report.charts.lettering import shortened


def said(cmp, *sections, **options):
    html = cmp.to_html(sections=sections or ["effects"], **options).partition("<body>")[2]
    return " ".join(Page(html.replace("<br>", " ")).text.split())


@pytest.mark.parametrize("right", ["a + kind", "0 + kind + center(a)", "a + C(kind, Sum)"])
def test_numbers_and_levels_in_the_readers_words(data, right):
    fit, rows = stock("y ~ a + kind", data), data.kind.value_counts()
    words = {"labels": {"y": "height", "a": "age", "elm": "Elm"}, "units": {"y": "cm", "a": "yr"}}
    text = said(rr.compare(data, f"y ~ {right}"), **words)
    low, high = fit.conf_int().loc["kind[T.fir]"]
    assert f"age: 5 yr more goes with {-5 * fit.params.a:.1f} cm lower height" in text
    assert (
        f"kind: against Elm ({rows.elm} rows), fir goes with {fit.params.iloc[1]:.2f} cm higher "
        f"height ({rows.fir} rows; 95% interval {low:.2f} to {high:.2f} cm) and oak with no "
        "clear difference"
    ) in text


def test_logs_are_percentages(data):
    slope = stock("np.log(y) ~ np.log(a)", data).params.iloc[1]
    text = said(rr.compare(data, "np.log10(y) ~ np.log2(a)"))
    low, high = map(float, re.search(r"from (\d+) to (\d+)", text).groups())
    assert f"goes with {100 * (1 - (high / low) ** slope):.0f}% lower y" in text
    assert f"10% more goes with {100 * (1 - 1.1**slope):.1f}% lower" in text


def test_a_root_is_told_in_the_outcomes_units(data):
    cmp = rr.compare(data, "np.sqrt(y) ~ a")
    _, low, high, *_ = cmp.best.effects.iloc[0]
    before, after = cmp.best.predict(pd.DataFrame({"a": [low, high]}))
    assert f"goes with {before - after:.1f} lower y" in said(cmp)


def test_a_difference_of_percentages_is_in_points(data):
    text = said(rr.compare(data, "y ~ b + a"), "verdict", "effects", units={"b": "%", "y": "%"})
    assert re.search(r"b: 1 percentage point more goes with [\d.]+ points higher", text)
    assert re.search(r"misses y by up to [\d.]+ percentage points", text)


@pytest.mark.parametrize("focus", [None, "b"])
def test_no_sentence_spells_out_percentage_points_twice(data, focus):
    cmp = rr.compare(data, ["y ~ b + a * kind", "y ~ b + a"], focus=focus)
    text = cmp.to_markdown(units={"y": "%", "b": "%"}, model="M1", test=generated(60, seed=2))
    prose = [line for line in text.splitlines() if not line.startswith("|")]
    sentences = [sentence for line in prose for sentence in line.split(". ")]
    assert max(sentence.count("percentage point") for sentence in sentences) == 1


def test_money_has_its_cents_or_none(data):
    slope, cmp = stock("y ~ a + kind", data).params.a, rr.compare(data, "y ~ a + kind")
    options = {"units": {"y": "$", "a": "€"}, "examples": data[:2].round(1), "test": data[:40]}
    text = cmp.to_markdown(**options).replace("\\", "")
    assert f"€5 more goes with ${-5 * slope:.2f} lower y" in text
    assert f"a: €{data.a[0]:.1f}0;" in text
    assert not re.search(r"[$€][\d,]+\.\d\b", text)


@pytest.mark.parametrize(
    ("unit", "one"),
    [
        ("years", "1 year"),
        ("inches", "1 inch"),
        ("deliveries", "1 delivery"),
        ("square feet", "1 square foot"),
        ("miles per hour", "1 mile per hour"),
        ("per 1000 births", "1 per 1000 births"),
        *((unit, f"1 {unit}") for unit in ("ms", "kbps", "gauss", "Celsius", "species")),
    ],
)
def test_one_of_a_unit_is_singular(data, unit, one):
    assert f"b: {one} more goes" in said(rr.compare(data, "y ~ a + b"), units={"b": unit})
    focused = rr.compare(data, "y ~ a + b", focus="b")
    assert f"an increase of {one} in b" in said(focused, "verdict", units={"b": unit})


@pytest.mark.parametrize(
    ("response", "name"),
    [
        ("I(y / w)", "pay per w"),
        ("np.log(y / `unit price`)", "log pay per unit price"),
        ("np.sqrt(Q('unit price') / R.name)", "square root of unit price per R.name"),
        ("y.diff()", "change in pay"),
        ("I(y ** 2)", "pay²"),
        ("I(y - 2 * w)", "(pay - 2 * w)"),
        ("np.maximum(y, 60)", "np.maximum(pay, 60)"),
    ],
)
def test_an_outcome_is_named_in_words(data, response, name):
    data = data.assign(**{"unit price": data.w, "R.name": data.a})
    cmp = rr.compare(data, f"{response} ~ a + b")
    for labels, own in ({"y": "pay"}, name), ({}, name.replace("pay", "y")):
        page = Page(cmp.to_html(model="M1", labels=labels)).text
        for phrase in f"best predicts {own}?", f"What drives {own}?", f"Predicted {own} by":
            assert phrase in page


def test_a_missing_interval_comes_with_its_reason(data):
    data.loc[0, "kind"] = "ash"
    lone = rr.compare(data, "y ~ a + kind", cov_type="HC3")
    for section in "effects", "coefficients":
        assert "no interval: it rests on a single row" in said(lone, section, model="M1")
    assert "no standard error: it rests on a single row" in lone.regression_table().to_markdown()
    saturated = rr.compare(data[:3], ["y ~ a + b", "y ~ a"])
    assert "(no interval: there are too few rows or clusters)" in said(saturated, model="M1")
    shops = generated(1500).assign(shop=lambda d: d.index % 210)
    two_way = rr.compare(shops, "y ~ a + C(shop)", cluster=["site", "size"])
    assert "these standard errors do not cover so many levels" in said(two_way, "coefficients")


def test_an_interaction_is_told_for_each_level(data):
    data = data.assign(y=data.y + 2 * data.a * (data.kind == "oak"))
    slopes = 5 * stock("y ~ 0 + kind + kind:a", data).params.iloc[3:]
    found = re.search(
        r"That is (\S+) where kind is elm, (\S+) where it is fir and (\S+) where it is oak\.",
        said(rr.compare(data, "y ~ a * kind")).replace("−", "-"),
    )
    assert list(map(float, found.groups())) == approx(list(slopes), rel=5e-3)


def test_a_curve_that_turns_says_where(data):
    cmp = rr.compare(data.assign(y=data.b - (data.a - 6) ** 2), "y ~ a + I(a ** 2)")
    assert re.search(r"curved, with the highest y at about (5\.9|6|6\.1)\.", said(cmp))
    assert "not a straight line" in said(rr.compare(data, "y ~ bs(a, df=4)"))


def test_a_straight_line_is_not_called_curved_and_an_opaque_term_gets_no_step(data):
    text = said(rr.compare(data, "y ~ standardize(a) * standardize(b) + bs(c.rank(), df=3)"))
    assert not re.search("straight line|df=3.: an increase", text)


def test_a_lag_is_told_now_and_in_total():
    data = series(120)
    data["y"] += 3 * data.b + 2 * data.b.shift()
    cmp = rr.compare(data, "y ~ a + b + lag(b)")
    effects = cmp.best.effects.set_index("input").estimate
    now, total = (f"{effects[name]:.2f} higher y" for name in ("b (now)", "b"))
    assert re.search(f"{now} now .* If it lasts, it goes with {total} in total", said(cmp))
    text = said(rr.compare(data, "y ~ diff(a) + b + lag(b) + lag(y)"), model="M1")
    for phrase in "earlier y: an increase", "change in a: an increase", "none counts what carries":
        assert phrase in text
    assert "If it lasts" not in text


def test_dates_durations_and_years_are_told_as_such():
    data, rng = generated(400), np.random.default_rng(2)
    days, hours = rng.integers(0, 800, 400), rng.integers(0, 48, 400)
    data["sold"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")
    data["wait"], data["built"] = pd.to_timedelta(hours, "h"), rng.integers(1950, 2000, 400)
    data["y"] += days / 50 + hours / 4
    fit = stock(
        "y ~ a + days + hours + built + C(sold.dt.day_of_week)", data.assign(days=days, hours=hours)
    )
    cmp = rr.compare(data, "y ~ a + sold + wait + built + C(sold.dt.day_of_week)", time=False)
    text = said(cmp, labels={"sold": "sale"})
    assert f"sale: 1 year later goes with {365 * fit.params.days:.2f} higher y" in text
    assert re.search(r"wait: (1 day|20 hours) longer goes with", text)
    assert "day of the week of sale: against Monday" in text
    assert re.search(r"sale [A-Z][a-z]{2} 2020 to [A-Z][a-z]{2} 2021", text)
    assert re.search(r"built 19\d\d to 19\d\d", text)


def test_of_many_levels_the_highest_and_the_lowest_are_told():
    data = generated(600).assign(y=lambda d: d.y + 10 * d.site)
    text = said(rr.compare(data, "y ~ a + C(site) | kind", entity=False))
    assert re.search(r"site: against 0 \(\d+ rows\), 11 goes with .*? and 1 with ", text)
    assert "9 others lie between those two." in text
    assert "Each kind has a level of its own." in text


def test_two_yes_or_no_inputs_are_told_together(data):
    data = data.assign(post=1 * (data.b > 0)).assign(y=lambda d: d.y + 6 * d.flag * d.post)
    extra = stock("y ~ flag * post + a", data).params["flag[T.True]:post"]
    text = said(rr.compare(data, "y ~ flag * post + a"), levels={"post": {0: "early", 1: "late"}})
    assert re.search(r"late \(\d+ rows\) rather than early \(\d+ rows\) goes with", text)
    gap = (
        rf"together: the gap in y by \w+ \(.*?\) is {extra:.2f} higher where \w+ is (late|yes) than"
    )
    assert re.search(gap, text)


def test_no_rare_level_leads_or_is_the_one_to_compare_with():
    data = generated(600)
    data.loc[:1, ["kind", "y"]], data.loc[2:3, ["kind", "y"]] = ("ash", 0), ("yew", 200)
    text = said(rr.compare(data, "y ~ a + kind"), model="M1").partition("Every effect")[0]
    assert f"against {data.kind.mode()[0]}" in text
    assert "2 rare levels are left out" in text
    assert not re.search("ash|yew", text)


def test_inputs_that_say_nothing_are_told_so(data):
    text = said(rr.compare(data.assign(twice=2 * data.a, same=1), "y ~ a + twice + same + b"))
    assert text.count("cannot be told apart from the other inputs") == 2
    assert "same: it has one value on every row" in text


def test_the_effects_chart_draws_stock_predictions_with_their_band(data):
    formula = "np.log(y) ~ bs(a, df=4) * flag + b"
    fit, axes = stock(formula, data), rr.compare(data, formula).plot("effects").axes[0]
    assert [text.get_text() for text in axes.get_legend().texts] == ["no", "yes"]
    for flag, line, band in zip((False, True), axes.lines, axes.collections, strict=True):
        grid = pd.DataFrame({"a": line.get_xdata(), "flag": flag, "b": data.b.mean()})
        expected = np.exp(fit.get_prediction(grid).summary_frame()) * np.exp(fit.resid).mean()
        assert line.get_ydata() == approx(expected["mean"].to_numpy())
        heights = band.get_paths()[0].vertices[:, 1]
        ends = expected.mean_ci_lower.min(), expected.mean_ci_upper.max()
        assert (heights.min(), heights.max()) == approx(ends)


def test_the_importance_chart_shows_the_shares(data):
    cmp = rr.compare(data, "y ~ b + kind + a")
    axes, shares = cmp.plot("importance").axes[0], cmp.best.importance
    assert [line.get_xdata()[0] for line in axes.lines] == approx(list(100 * shares.r2))
    assert [text.get_text() for text in axes.texts[1::2]] == list(shares.input)


def test_the_time_chart_shows_actual_fitted_and_forward_values():
    data = series()
    axes = rr.compare(data, "y ~ a", time="month", horizon=5).plot("time").axes[0]
    actual, fitted, held_out = (line.get_ydata() for line in axes.lines)
    ahead = [stock("y ~ a", data[:at]).predict(data[at : at + 5]) for at in range(40, 80, 5)]
    assert list(axes.lines[0].get_xdata()) == list((data.month - pd.Timestamp(0)).dt.days)
    assert list(actual) == approx(list(data.y))
    assert list(fitted) == approx(list(stock("y ~ a", data).fittedvalues))
    assert list(held_out) == approx([np.nan] * 40 + list(pd.concat(ahead)), nan_ok=True)


def test_the_time_chart_of_a_panel_shows_each_periods_mean():
    data = firms()
    cmp = rr.compare(data, "y ~ a | firm", weights="w", time="month")
    actual, fitted, _ = (line.get_ydata() for line in cmp.plot("time").axes[0].lines)
    means = data.assign(fit=stock("y ~ a + firm", data, "w").fittedvalues).groupby("month")
    assert np.c_[actual, fitted] == approx(means[["y", "fit"]].mean().to_numpy())
    with pytest.raises(rr.RegreportError, match="rows that follow time"):
        rr.compare(generated(50), "y ~ a").plot("time")


def test_a_log_models_charts_are_in_real_units():
    data = generated(2000)
    cmp, words = rr.compare(data, "np.log(y) ~ a"), {"labels": {"y": "pay"}, "units": {"y": "$"}}
    dots = cmp.plot("predicted").axes[0].lines[0].get_ydata()
    assert np.isin(dots.round(8), data.y.round(8)).all()
    assert "Predicted pay ($)" in cmp.to_html(**words)
    told = "In a random sample of 600 of the 2,000 rows, nine misses in ten lie between −\\S+% and"
    assert re.search(told, cmp.to_markdown(**words))


def test_a_wide_logged_outcome_gets_log_axes_and_a_roots_misses_stay_on_its_scale(data):
    wide = rr.compare(data.assign(y=np.exp(data.y / 5)), "np.log(y) ~ a")
    scales = [(each.get_xscale(), each.get_yscale()) for each in wide.plot("predicted").axes]
    assert scales == [("log", "log")]
    misses = rr.compare(data, "np.sqrt(y) ~ a").plot("residuals").axes[0].lines[0].get_ydata()
    assert misses == approx(stock("np.sqrt(y) ~ a", data).resid.to_numpy())


def test_a_log_models_bias_on_new_rows_is_a_percentage(data):
    new = generated(200, seed=2).assign(y=lambda d: 0.8 * d.y)
    bias = (stock("np.log(y) ~ a", data).predict(new) - np.log(new.y)).mean()
    text = said(rr.compare(data, "np.log(y) ~ a"), "test", test=new)
    assert f"Its predictions run {np.expm1(bias):.0%} too high." in text


def test_a_figure_has_a_title_and_says_what_it_leaves_out(data):
    cmp = rr.compare(data, rr.subsets("y", ["a", "b", "c", "w"]))
    title, caption = (text.get_text() for text in cmp.plot("error").texts)
    assert title == "How far off is each model?"
    assert "the leading 7 of 15 models" in caption.replace("\n", " ")
    assert cmp.plot("error", title="Mine").texts[0].get_text() == "Mine"


def test_a_chart_with_nothing_to_show_is_dropped(data):
    html = rr.compare(data, "y ~ a").to_html()
    assert "Predicted y by a" in html
    assert not re.search("What matters most|Does a bigger model|through time", html)


def test_another_model_is_described_as_not_recommended(data):
    cmp = rr.compare(data, {"Small": "y ~ b", "Large": "y ~ a + b + kind"})
    text = said(cmp, model="Small")
    assert 'According to "Small", which is not recommended (behind)' in text
    assert "a: an increase" not in text
    assert "b: an increase" in str(cmp.report(model="Small"))
    assert json.loads(cmp.to_json(model="Small"))["importance"][0]["input"] == "b"


def test_examples_have_stock_predictions_and_are_marked_outside_the_data(data):
    cases = pd.DataFrame({"a": [5, 99, np.nan], "kind": "fir"}, index=["Usual", "Huge", "Unsure"])
    cmp = rr.compare(data, "y ~ a + kind")
    expected = stock("y ~ a + kind", data).get_prediction(cases[:1]).summary_frame().iloc[0]
    figures = "{mean:.1f} cm {obs_ci_lower:.1f} to {obs_ci_upper:.1f} cm".format(**expected)
    text = said(cmp, "examples", examples=cases, units={"y": "cm"}, labels={"a": "age"})
    assert f"Usual age: 5; kind: fir {figures} Huge" in text
    assert text.count("cm outside the data") == 1
    assert "age: missing; kind: fir – an input is missing" in text
    assert "Huge" in str(cmp.report(examples=cases))
    worked = json.loads(cmp.to_json(examples=cases))["examples"]
    assert (worked[0]["predicted"], worked[1]["outside"]) == (approx(expected["mean"]), True)


def test_examples_need_no_weight_and_may_have_a_new_level(data):
    cmp = rr.compare(data, "y ~ a + kind", weights="w")
    (case,) = json.loads(cmp.to_json(examples={"a": 5, "kind": "yew"}))["examples"]
    new = {"a": 5, "kind": "yew", "w": data.w.mean()}
    assert case["upper"] == approx(cmp.best.predict(new, "prediction", unseen="average").upper[0])
    assert case["outside"]


def test_examples_of_a_model_with_lags_are_a_path_or_alternatives():
    data = series(84)
    cmp, later = rr.compare(data[:80], "y ~ a + lag(y)"), data[80:].drop(columns="y")

    def worked(cases):
        found = json.loads(cmp.to_json(model="M1", examples=cases))["examples"]
        return [case["predicted"] for case in found]

    assert worked(later) == approx(list(cmp["M1"].predict(later)))
    alternatives = later.assign(month=later.month.iloc[0])
    assert worked(alternatives) == approx([worked(alternatives[at : at + 1])[0] for at in range(4)])
    with pytest.raises(rr.RegreportError, match=r"has lags, .* Give `month`"):
        worked(later[["a"]])


def test_examples_withhold_an_identifiers_levels():
    data = generated(120).assign(who=lambda d: "Person " + (d.index // 4).astype(str))
    cmp = rr.compare(data, "y ~ a | who", entity=False)
    assert "who: [withheld]" in said(cmp, "examples", examples=data[:1])
    assert "who: Person 0" in said(cmp, "examples", examples=data[:1], name_rows=True)


def test_examples_that_cannot_be_worked_out(data):
    with pytest.raises(rr.RegreportError, match="from 1 to 50"):
        rr.compare(data, "y ~ a").to_markdown(examples=data)
    assert "no case is worked out" in said(rr.compare(data, "y ~ c"), "examples", examples=data[:2])


def test_the_page_is_in_its_readers_order(penguins):
    headings = re.findall("^## (.*)", penguins.to_markdown(), re.M)
    starts = ["Use", "What drives", "How the candidates", "What to beware", "The evidence"]
    assert all(map(str.startswith, headings, starts))


def test_cautions_for_the_analyst_are_apart_but_cliffs_stay_in_sight():
    data = generated(400).assign(y=lambda d: d.y + d.a**2 * (1 + d.c / 4), twice=lambda d: 2 * d.b)
    formulas = {"Good": "y ~ a", "Origin": "y ~ 0 + b", "Repeats": "y ~ b + twice"}
    cmp = rr.compare(data, formulas, cov_type="nonrobust")
    reader, analyst = said(cmp, "cautions"), said(cmp, "details")
    assert "Worse than guessing the average" in reader
    assert "A curve is being missed" in reader
    assert "Errors are larger for some rows" in reader
    for phrase in 'cov_type="HC3"', "Terms that repeat others":
        assert phrase not in reader
        assert phrase in analyst
        assert phrase in str(cmp)


@pytest.mark.parametrize("options", [{}, {"sections": ["verdict"]}, {"brief": True}])
def test_every_model_that_is_named_is_defined(options):
    data = rr.load_sample("overfit")
    cmp = rr.compare(data, rr.subsets("y", [f"x{at}" for at in range(1, 9)]))
    for text in cmp.to_markdown(**options).replace("\\", ""), cmp.report(**options)._repr_html_():
        names = set(re.findall(r"\bM\d+\b", re.sub("(?s)<svg.*?</svg>", "", text)))
        assert names
        assert all(cmp.table.formula[name] in text for name in names)


class TestLabels:
    @pytest.fixture
    def cmp(self, data):
        data = data.assign(am=1 * data.flag, vs=1 * (data.c > 0), x1=data.b, x2=data.c)
        return rr.compare(data, "np.log(y) ~ C(am) + C(vs) + kind + bs(a, df=4) + np.log(w) + x1")

    def test_levels_are_labelled_column_by_column(self, cmp):
        levels = {"am": {0: "automatic", True: "manual"}}
        text = said(cmp, "coefficients", levels=levels)
        assert (text.count("manual"), text.count("vs: 1"), text.count("df=4)[1]")) == (1, 1, 1)
        assert "am: manual" in cmp.regression_table(levels=levels).to_markdown()

    def test_a_code_that_several_columns_have_is_refused_with_advice_that_works(self, cmp):
        with pytest.raises(rr.RegreportError, match="`am` and `vs`") as refusal:
            cmp.report(labels={"1": "manual"})
        assert 'levels={"am": {1: "manual"}}' in str(refusal.value)

    @pytest.mark.parametrize(
        ("options", "near"),
        [
            ({"labels": {"knid": "Kind"}}, "kind"),
            ({"labels": {"Oak": "Oak tree"}}, "oak"),
            ({"units": {"Y": "cm"}}, "y"),
            ({"levels": {"kinds": {}}}, "kind"),
            ({"levels": {"kind": {"firr": "Fir"}}}, "fir"),
        ],
    )
    def test_a_near_miss_is_refused_with_the_near_name(self, cmp, options, near):
        with pytest.raises(rr.RegreportError, match=f"Did you mean `{near}`"):
            cmp.report(**options)

    def test_keys_for_other_reports_are_let_be(self, cmp):
        words = {"labels": {"x2": "Unused", "x3": "Absent", "turnover": "Far"}}
        assert said(cmp, **words, levels={"am": {2: "other"}}) == said(cmp)

    def test_they_reach_inside_expressions(self, cmp):
        words = {"labels": {"y": "pay", "w": "size", "a": "age"}, "units": {"y": "$", "w": "m"}}
        text = said(cmp, "coefficients", **words)
        for name in "log size (m)", "bs(age, df=4)[0]", "Outcome: log pay ($)":
            assert name in text


def test_long_names_stay_apart_and_a_long_unit_leaves_them_room(data):
    names = [
        f"Sales by region with {word} interactions and all the seasonal terms"
        for word in ("no", "two", "its")
    ]
    assert len({*shortened(names, 30)}) == 3
    assert len({*shortened(["a" * 99, "a" * 100, "a" * 101], 12)}) == 3
    cmp = rr.compare(data, {"Simple model": "y ~ a"})
    texts = (
        cmp.plot("error", units={"y": "thousand tonnes of carbon dioxide equivalent"}).axes[0].texts
    )
    assert "Simple model" in [text.get_text() for text in texts]


def test_right_to_left_names_keep_their_order(data):
    cmp = rr.compare(data.rename(columns={"a": "גיל", "y": "שכר"}), {"מודל 1": "שכר ~ גיל + b"})
    html = cmp.to_html(notes="שלום עולם!")
    assert "<bdi>שכר</bdi> ~ <bdi>גיל</bdi> + b" in html
    assert "Use &quot;<bdi>מודל 1</bdi>&quot;" in html
    assert '<p dir="rtl">' in html
    assert "\u2068מודל 1\u2069" in cmp.to_markdown()  # noqa: RUF001


def test_notes_keep_their_line_breaks(data):
    report = rr.compare(data, "y ~ a").report(notes="One\r\n- two\n\nThree", sections=[])
    for html in report.to_html(), MarkdownIt().render(report.to_markdown()):
        assert re.search(r"<p>One<br ?/?>\n- two</p>\s*<p>Three</p>", html)


@pytest.mark.parametrize(
    "text", ["@name", "#12", "a.b@example.org", "https://example.org/x", "GH-3"]
)
def test_what_github_would_link_is_code(data, text):
    markdown = rr.compare(data, "y ~ a").to_markdown(notes=f"Ask {text}.", sections=[])
    assert f"<p>Ask <code>{text}</code>.</p>" in MarkdownIt().render(markdown)


def test_a_focus_clusters_when_any_models_errors_call_for_it():
    data, formulas = firms(memory=0), ["y ~ b", "y ~ b + a | firm"]
    data = data.assign(a=np.random.default_rng(0).normal(size=len(data)))
    data["y"] = (
        data.firm.str[1].astype(int) + data.b + np.random.default_rng(1).normal(size=len(data))
    )
    assert rr.compare(data, formulas).method.cov_type == "nonrobust"
    assert rr.compare(data, formulas, focus="b").method.cov_type == "cluster"


def test_a_level_of_typical_size_is_never_rare():
    table = generated(1400).assign(shop=[f"shop {at % 70}" for at in range(1400)])
    assert "rare level" not in rr.compare(table, "y ~ a + shop").to_markdown(model="M1")


def test_a_curve_that_always_rises_has_no_turn(data):
    table = data.assign(k=(100 * data.a).round(), y=data.a + data.c / 10)
    assert "The link is not a straight line" in said(rr.compare(table, "y ~ np.sqrt(k)"))


def test_a_fraction_reads_as_the_same_percentage_would(data):
    cmp, scaled = (
        rr.compare(table, "y ~ a") for table in (data, data.eval("a = a / 100\ny = y / 100"))
    )
    for part in "verdict", "effects":
        shown = said(scaled, part, units=dict.fromkeys("ay", "fraction"))
        assert shown == said(cmp, part, units=dict.fromkeys("ay", "%"))
    assert "a (fraction)" in said(scaled, "coefficients", units={"a": "fraction"})


@pytest.mark.parametrize(
    ("outcome", "told"),
    [
        ("a + c", "The range should hold 19 such cases in 20."),
        ("a + a * a * c", "overall is too wide for some and too narrow for others."),
        ("(a + 3 * c > 7) * 1", "read a prediction as a chance, and ignore its range."),
    ],
)
def test_an_example_promises_only_what_its_range_can_keep(outcome, told):
    table = generated(400).eval(f"y = {outcome}")
    cmp = rr.compare(table, "y ~ a")
    assert told in said(cmp, "examples", examples=table.head(2), model="M1")
    assert ("a prediction is a chance" in cmp.verdict) == ("chance" in told)


def test_tied_models_are_introduced_in_words_that_tell_them_apart(data):
    table = data.assign(k=data.flag * 1, y=data.y + 5 * data.flag)
    text = said(rr.compare(table, ["y ~ np.log(a) + k", "y ~ np.log(a) + C(k)"]), "verdict")
    assert '"M1" uses log a and k. "M2" uses log a and C(k).' in text
