"""Every number that a report shows, against stock statsmodels and brute-force refits."""

import re
from decimal import Decimal
from functools import cache, cached_property

import numpy as np
import pytest
import statsmodels.api as sm
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from pytest import approx
from scipy import stats
from statsmodels.stats import diagnostic, stattools
from statsmodels.stats.outliers_influence import variance_inflation_factor
from support import generated, rms, stock

import regreport as rr

BASELINE = "Guessing the average"
FORMULAS = {
    "Right": "y ~ a + b + kind",
    "Big": "y ~ a + b + kind + c",
    "Small": "y ~ a",
    "Origin": "y ~ 0 + a",
}
NUMBER = re.compile(r"(?<![\w.])(< )?(−?\d(?:,?\d)*(?:\.\d+)?(?:e−?\d+)?)")


def shows(text, *values):
    """The text holds these numbers and no others, each right to its last digit."""
    found = NUMBER.findall(text)
    assert len(found) == len(values), text
    for (below, digits), value in zip(found, values, strict=True):
        shown = Decimal(digits.replace(",", "").replace("−", "-"))
        if below:
            assert value < shown, text
        else:
            half = 0.5001 * 10.0 ** shown.as_tuple().exponent
            assert float(shown) == approx(value, abs=half), text


class Oracle:
    """One model's figures, from statsmodels alone."""

    def __init__(self, formula, data, weights=None, cov_type="nonrobust"):
        self.fit = fit = stock(formula, data, weights, cov_type=cov_type)
        self.w = data[weights].to_numpy() if weights else np.ones(len(data))
        self.y, self.x, self.n = fit.model.endog, fit.model.exog, len(data)
        self.whitened = sm.OLS(fit.model.wendog, fit.model.wexog).fit()
        self.total = self.w @ (self.y - np.average(self.y, weights=self.w)) ** 2
        self.r2 = 1 - fit.ssr / self.total
        self.adj_r2 = 1 - (1 - self.r2) * (self.n - 1) / fit.df_resid
        self.r2_uncentered = 1 - fit.ssr / (self.w @ self.y**2)
        self.p = int(fit.df_model)

    @cached_property
    def errors(self):
        rests = ~np.eye(self.n, dtype=bool)
        refits = [sm.WLS(self.y[rest], self.x[rest], self.w[rest]).fit().params for rest in rests]
        return self.y - (self.x * refits).sum(axis=1)

    @property
    def miss(self):
        return rms(self.errors, self.w)

    @property
    def quantiles(self):
        """What half of the misses, and nine in ten, stay within."""
        sizes = np.sort(np.abs(self.errors))
        return sizes[np.ceil(len(sizes) * np.array([0.5, 0.9])).astype(int) - 1]

    @property
    def cv_r2(self):
        return 1 - self.w @ self.errors**2 / self.total

    @property
    def error_bar(self):
        """One standard error of the mean squared miss either way, as a held-out error."""
        losses = self.w * self.errors**2 / self.w.mean()
        return np.sqrt(losses.mean() + stats.sem(losses) * np.array([-1, 1]))

    @property
    def scores(self):
        return self.miss, self.cv_r2, self.r2, self.adj_r2, self.p

    def interval(self, term):
        return self.fit.params[term], *self.fit.conf_int().loc[term]


class Shown:
    """A report as its reader sees it."""

    def __init__(self, cmp, form="html", **options):
        report = cmp.report(**options)
        make = {
            "html": report.to_html,
            "notebook": report._repr_html_,
            "markdown": lambda: MarkdownIt("gfm-like", {"linkify": False}).render(
                report.to_markdown()
            ),
            "text": lambda: f"<p>{report.to_text().replace('<', '&lt;')}</p>",
        }
        self.soup = BeautifulSoup(make[form](), "html.parser")

    def table(self, header):
        """The rows of the first table that has this header, each a dict by header."""
        table = next(t for t in self.soup("table") if header in map(words, t.thead("th")))
        headers = [words(cell) for cell in table.thead("th")]
        rows = ([words(cell) for cell in row(["th", "td"])] for row in table.tbody("tr"))
        return [dict(zip(headers, row, strict=True)) for row in rows]

    def passage(self, start, end=r"\.(?!\d)"):
        return re.search(f"{re.escape(start)}(.*?){end}", words(self.soup))[1]

    def item(self, phrase):
        return next(words(item) for item in self.soup("li") if phrase in words(item))


def words(element):
    return " ".join(element.get_text(" ").split())


def noisy(rows=40):
    """Few rows and much noise, so that in-sample and held-out figures differ plainly."""
    data = generated(rows, seed=2)
    return data.assign(y=data.y + np.random.default_rng(5).normal(0, 2, rows))


@pytest.fixture(scope="module", params=[{}, {"weights": "w", "cov_type": "HC3"}], ids=str)
def case(request):
    data = noisy(42)
    data.loc[[3, 8], "b"] = np.nan
    cmp = rr.compare(data, FORMULAS, **request.param)
    everyone = FORMULAS | {BASELINE: "y ~ 1"}
    assert cmp.best.name == "Right"
    return cmp, {name: Oracle(f, data.dropna(), **request.param) for name, f in everyone.items()}


@pytest.fixture(scope="module", params=["html", "markdown"])
def page(request, case):
    return Shown(case[0], request.param)


@pytest.fixture
def models(case):
    return case[1]


def model_of(row, models):
    return next(model for name, model in models.items() if row["Model"].startswith(name))


EVERY_FORM = pytest.mark.parametrize("form", ["html", "markdown", "notebook", "text"])
WORDS = {"sections": ["verdict", "leaderboard", "cautions"]}


@EVERY_FORM
def test_the_verdict_cautions_and_basis(case, models, form):
    shown, origin = Shown(case[0], form, **WORDS), models["Origin"]
    luck = case[0].expected_error / rms(models["Right"].errors)
    assert 1 <= luck < 1.1
    promised = luck * models["Right"].quantiles
    shows(shown.passage("misses y by"), *promised, *models[BASELINE].quantiles)
    shows(shown.passage("it is the simplest"), 4)
    shows(shown.passage("With no intercept"), origin.r2_uncentered)
    shows(shown.passage("Against guessing the average it is"), origin.r2)
    shows(shown.passage("leaves out the same"), 2, 42, 100 * 2 / 42, 2)
    shows(shown.passage("Fitted by least squares"), 40, 42)


def test_the_headline_figures(case, page, models):
    shows(page.passage("Which model best predicts y?", " rows"), 4, 40)
    ours, guessed = (rms(models[name].errors) for name in ("Right", BASELINE))
    half, most = models["Right"].quantiles * case[0].expected_error / ours
    shows(page.item("half of the misses"), half)
    shows(page.item("nine in ten are"), most)
    shows(page.item("less error than guessing"), 100 * (1 - case[0].expected_error / guessed))


@pytest.mark.parametrize("form", ["html", "markdown", "notebook"])
def test_the_leaderboard(case, models, form):
    rows = Shown(case[0], form, **WORDS).table("Standing")
    assert [model_of(row, models) for row in rows] == list(models.values())
    for row, model in zip(rows, models.values(), strict=True):
        columns = "Held-out error", "Held-out R²", "R²", "Adjusted R²", "Predictors"
        shows(" ".join(row[column] for column in columns), *model.scores)


def test_the_leaderboard_in_text(case, models):
    text = str(case[0])
    assert re.search("Standing +Held-out +Held-out +R² +Adjusted +Predictors", text)
    for name, model in models.items():
        shows(re.search(f"^{name}  .*", text, re.M)[0], *model.scores)


@pytest.mark.parametrize("criterion", ["aic", "bic"])
def test_the_leaderboard_shows_the_criterion_that_decides(criterion):
    (row, _) = Shown(rr.compare(noisy(), "y ~ a", select=criterion), **WORDS).table("Standing")
    shows(row[criterion.upper()], getattr(stock("y ~ a", noisy()), criterion))


def test_coefficients_and_their_intervals(page, models):
    rows = page.table("Term")
    assert {row["Term"] for row in rows} == set(models["Big"].fit.params.index)
    for row in rows:
        for name in FORMULAS:
            has_it = row["Term"] in models[name].fit.params
            shows(row[name], *models[name].interval(row["Term"]) if has_it else ())


def test_effects(page, models):
    estimate, low, high = 5 * np.array(models["Right"].interval("a"))
    shows(page.item("a: an increase"), 5, -estimate, 95, -high, -low)
    assert "lower y" in page.item("a: an increase")
    rows = noisy(42).drop([3, 8]).kind.value_counts()
    fir, oak = (models["Right"].interval(f"kind[T.{level}]") for level in ("fir", "oak"))
    figures = fir[0], rows.fir, 95, *fir[1:], rows.oak, oak[0], 95, *oak[1:]
    shows(page.item("kind: against elm"), rows.elm, *figures)


def test_nested_tests(page, models):
    rows = page.table("Larger model")
    assert len(rows) == 3
    for row in rows:
        larger, smaller = models[row.pop("Larger model")], models[row.pop("Smaller model")]
        added = ~larger.fit.params.index.isin(smaller.fit.params.index)
        test = larger.fit.f_test(np.eye(len(added))[added])
        gains = larger.r2 - smaller.r2, larger.adj_r2 - smaller.adj_r2
        assert list(row) == ["R² gain", "Adjusted gain", "df", "F", "p-value"]
        shows(" ".join(row.values()), *gains, added.sum(), test.fvalue, test.pvalue)


@pytest.mark.parametrize("form", ["html", "markdown"])
def test_diagnostics(form):
    data = noisy().assign(c=lambda d: d.c + d.a)
    formulas = {"One": "y ~ a", "Three": "y ~ a + b + c"}
    rows = Shown(rr.compare(data, formulas), form, sections=["details"]).table("RESET")
    assert len(rows) == 2
    for row in rows:
        fit = stock(formulas[row["Model"]], data)
        x, watson = fit.model.exog, stattools.durbin_watson(fit.resid)
        reset = diagnostic.linear_reset(sm.OLS(fit.model.endog, x).fit(), 3, use_f=True)
        shows(row["Breusch-Pagan"], *diagnostic.het_breuschpagan(fit.resid, x)[:2])
        shows(row["RESET"], reset.fvalue, reset.pvalue)
        shows(row["Durbin-Watson"], watson, 2 * stats.norm.sf(abs(1 - watson / 2) * 40**0.5))
        shows(row["Jarque-Bera"], *stattools.jarque_bera(fit.resid)[:2])
        shows(row["Top Cook's distance"], fit.get_influence().cooks_distance[0].max())
        shows(row["Top VIF"], max(variance_inflation_factor(x, at) for at in range(1, len(x.T))))


def test_the_cross_check_and_the_other_figures(page, models):
    for checked, more in zip(page.table("Agrees"), page.table("AICc"), strict=True):
        model = model_of(checked, models)
        fit, size = model.fit, len(model.fit.params) + 1
        for whose in "Our", "statsmodels'":
            shows(checked[f"{whose} R²"], fit.rsquared)
            shows(checked[f"{whose} adjusted"], fit.rsquared_adj)
        expected = {
            "Residual df": fit.df_resid,
            "RMSE": rms(fit.resid, model.w),
            "Uncentered R²": model.r2_uncentered,
            "AIC": fit.aic,
            "AICc": fit.aic + 2 * size * (size + 1) / (40 - size - 1),
            "BIC": fit.bic,
        }
        shows(" ".join(more[column] for column in expected), *expected.values())
    shows(" ".join(row["Count"] for row in page.table("Count")), 42, 2, 40)


def test_a_log_model_is_told_in_percentages():
    data = noisy()
    cmp, model = rr.compare(data, "np.log(y) ~ a"), Oracle("np.log(y) ~ a", data)
    shown, miss = Shown(cmp), 100 * np.expm1(model.miss)
    shows(shown.item("half of the misses"), 100 * np.expm1(model.quantiles[0]))
    shows(shown.table("Standing")[0]["Held-out error"], miss)
    change, low, high = 100 * np.expm1(5 * np.array(model.interval("a")))
    shows(shown.item("a: an increase"), 5, -change, 95, -high, -low)
    low, high = 100 * np.expm1(model.error_bar)
    assert bars(cmp.plot("error"))[0] == approx([low, miss, high])


@EVERY_FORM
def test_the_numbers_of_a_cliff_and_of_useless_terms(form):
    data = rr.load_sample("overfit")
    formulas = ["y ~ x1 + x2", "y ~ " + " + ".join(data.columns.drop("y")), "y ~ x1 + x2 + x3"]
    small, huge, useless = (Oracle(formula, data) for formula in formulas)
    shown = Shown(rr.compare(data, formulas), form, sections=["cautions", "details"])
    shows(shown.passage("It scores an R² of"), huge.r2, huge.cv_r2, huge.miss / small.miss)
    shows(shown.passage("lowered adjusted R²"), small.adj_r2, useless.adj_r2)


def test_the_adjusted_r2_that_dissents():
    data = generated(90).drop(3)
    shown = Shown(rr.compare(data, FORMULAS), **WORDS)
    shows(shown.passage("alone would pick"), stock(FORMULAS["Big"], data).rsquared_adj)


def test_the_numbers_in_cautions_about_residuals():
    rng, data = np.random.default_rng(0), generated(300).sort_values("a", ignore_index=True)

    def cautions(formula="y ~ a", **columns):
        changed = data.assign(**columns)
        return Shown(rr.compare(changed, formula), **WORDS), stock(formula, changed)

    shown, fit = cautions(y=data.a**2 + rng.normal(size=300))
    curved = sm.OLS(fit.model.endog, np.vander(fit.fittedvalues, 4)).fit()
    shows(shown.passage("A curve would explain"), 100 * (1 - curved.ssr / fit.ssr), 0)
    watson = stattools.durbin_watson(fit.resid)
    shows(shown.passage("has a correlation of"), 1 - watson / 2, watson)

    shown, fit = cautions(y=data.a * (5 + rng.normal(size=300)))
    variance = sm.OLS(fit.resid**2, fit.model.exog).fit().fittedvalues
    shows(shown.passage("errors moves by"), 100 * variance.std(ddof=0) / variance.mean(), 0)

    shown, fit = cautions("y ~ a + c", c=data.a + data.c / 2)
    shows(shown.passage("inflation up to"), variance_inflation_factor(fit.model.exog, 1))

    shown, fit = cautions(a=data.a.mask(data.index == 7, 25))
    shows(shown.passage("leans heavily on"), 7, 0, fit.get_influence().cooks_distance[0].max())


def bars(figure):
    """Each line of an interval chart: where its bar starts, its dot lies and its bar ends."""
    axes = figure.axes[0]
    dots = [line.get_xdata()[0] for line in axes.lines if line.get_marker() in ("o", ">")]
    ends = axes.collections[-1].get_segments()
    return [[low, dot, high] for ((low, _), (high, _)), dot in zip(ends, dots, strict=True)]


def labels_of(figure):
    """Each line's name, and the number beside it."""
    texts = [text.get_text() for text in figure.axes[0].texts][1:]
    return dict(zip(texts[::2], texts[1::2], strict=True))


@cache
def chart_pages(cmp):
    return [Shown(cmp, form, sections=["charts"]).soup for form in ("html", "markdown")]


def summary(cmp, title):
    """What stands in for a chart, which the page and Markdown must agree on."""
    html, markdown = chart_pages(cmp)
    told = words(markdown.find("h3", string=title).find_next("p"))
    assert html.find("svg", {"aria-label": f"{title}. {told}"})
    return told


def test_the_cliff_chart(case, models):
    axes = case[0].plot("cliff").axes[0]
    drawn = {line.get_label(): list(line.get_ydata()) for line in axes.lines}
    by_size = [models[name] for name in ("Origin", "Small", "Right", "Big")]
    for label, figure in ("R²", "r2"), ("Adjusted R²", "adj_r2"), ("Held-out R²", "cv_r2"):
        assert drawn[label] == approx([max(getattr(m, figure), -0.25) for m in by_size])
    shows(" ".join(tick.get_text() for tick in axes.get_xticklabels()), 1, 1, 4, 5)
    shows(axes.texts[-1].get_text(), min(by_size[0].scores[1:4]))
    top = max(by_size, key=lambda model: model.cv_r2)
    shows(summary(case[0], "Does a bigger model help?"), top.cv_r2, top.p)


def test_the_error_chart(case, models):
    figure = case[0].plot("error")
    edge, labels = figure.axes[0].get_xlim()[1], labels_of(figure)
    assert list(labels) == list(models)
    for bar, (name, model) in zip(bars(figure), models.items(), strict=True):
        low, high = model.error_bar
        assert bar == approx(np.minimum([low, model.miss, high], edge))
        shows(labels[name], model.miss)
    assert figure.axes[0].lines[0].get_xdata()[0] == approx(models[BASELINE].miss)
    shows(summary(case[0], "How far off is each model?"), *(m.miss for m in models.values()))


def test_the_coefficient_chart(case, models):
    model, figure = models["Right"], case[0].plot("coefficients")
    spreads = np.sqrt(np.cov(np.c_[model.x, model.y].T, aweights=model.w).diagonal())
    expected = {
        term.replace("[T.", ": ").rstrip("]"): np.array(model.interval(term)) * spread / spreads[-1]
        for term, spread in zip(model.fit.params.index[1:], spreads[1:-1], strict=True)
    }
    labels = labels_of(figure)
    assert list(labels) == sorted(expected, key=lambda name: -abs(expected[name][0]))
    for bar, name in zip(bars(figure), labels, strict=True):
        assert bar == approx(expected[name][[1, 0, 2]])
        shows(labels[name], expected[name][0])


def test_the_charts_of_rows(case, models):
    cmp, model = case[0], models["Right"]
    fitted, misses = model.fit.fittedvalues, model.fit.resid
    scaled = np.sort(model.whitened.resid_pearson)
    normal = stats.norm.ppf((np.arange(40) + 0.5) / 40)
    for kind, x, y, slope in (
        ("predicted", fitted, model.y, 1),
        ("residuals", fitted, misses * np.sqrt(model.w / model.w.mean()), 0),
        ("qq", normal, scaled, 1),
    ):
        dots, guide = cmp.plot(kind).axes[0].lines
        assert dots.get_xydata() == approx(np.c_[x, y])
        assert guide.get_ydata() == approx(slope * guide.get_xdata())
    shows(summary(cmp, "Actual against predicted"), model.r2)
    shows(summary(cmp, "Is there a pattern in the misses?"), *np.quantile(misses, [0.05, 0.95]))
    shows(summary(cmp, "Are the misses bell-shaped?"), scaled[0], scaled[-1], normal[-1])
