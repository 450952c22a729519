import random
from fractions import Fraction

import pytest

from think_different.harness.answers import final_result
from think_different.harness.values import is_exact, is_same
from think_different.harness.votes import merge_groups, tally
from think_different.harness.write_ups import agrees_with, leads_with


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("so 3 x 4 = 12\nResult: $1,200.00", "$1,200.00"),
        ("**Result:** １２００ apples", "1200 apples"),
        ("**Result: 12**", "12"),
        ("Work.\r\nResult: `12.0`\r\n", "12.0"),
        ("答案：42。", "42"),
        ("Let's see.\nSo the final answer is 12.", "12"),
        ("The answer is 12. Hope that helps!", "12"),
        ("The answer is 12, because 6 * 2 = 12.", "12"),
        ("### Final answer\n\n12\n\nHope that helps.", "12"),
        ("Result:\n$$\n42\n$$", "42"),
        ("Result:\n```text\n42\n```", "42"),
        ("Result:\n\\[\n\\boxed{\\frac{1}{2}}\n\\]", "1/2"),
        ("We get $\\boxed{-3.5}$.", "-3.5"),
        (r"Result: $\boxed{5} \text{ km}$", "5 km"),
        ('{"reasoning":"6*7","result": 42, "confidence": 0.9}', "42"),
        ("Result: 42 (where x = 6)", "42"),
        ("Result: 6 * 2 = 12", "12"),
        ("Result: 9 × $2 = $18", "$18"),
        ("Result: 6 * 2 = 13", "6 * 2 = 13"),
        ("Result: 2x + 3 = 7", "2x + 3 = 7"),
        (r"The answer is 9\pi", r"9\pi"),
        ("Result: 2½", "2 1/2"),
        ("Result: 2¹⁰", "2^10"),
        ("Result: 5!", "5!"),
        ("Result: x < 5", "x < 5"),
        ("Result: [0, 1)", "[0, 1)"),
        ("Result: x = 2 or x = 3", "x = 2 or x = 3"),
        ("Result: Bob, by 2 votes.", "Bob, by 2 votes"),
        ("Result: St. Louis", "St. Louis"),
        ("Result: C++", "C++"),
        ("**Result:** A*", "A*"),
        ("Result: 8!/2", "8!/2"),
        ("Result: 00501", "00501"),
        ("Result: No solution exists for n = 3", "No solution exists for n = 3"),
        ("Result: not 42; it cannot be determined", "not 42; it cannot be determined"),
        ("Result: No, it does not.", "No, it does not"),
        ("Result: b", "b"),
        ("Answer: A. None of the above", "A. None of the above"),
        ("Result: (A) and (C)", "(A) and (C)"),
        ("Answer: A, B and C", "A, B and C"),
        ("Result: 9\nNow double it.\nResult: 18", "18"),
        ("So the answer is $18 a day.\nResult: 18", "18"),
        ("First 3, then 4.\nThat makes 7 in all.", None),
        ("Step 1 result: 9\nThen double it.", None),
        (r"\boxed{2} and \boxed{3}", None),
        (r"\boxed{2} or 3", None),
        ("Result: 12 or 13", None),
        ("Result: probably 12", None),
        ("Result: 12\nWait, that is wrong.", None),
        ("Result: (3 + 4", None),
        ("Result: 3 +", None),
        ("Result: \\boxed{\\frac{1}{2}", None),
        ("Result:\n- 12\n- 15", None),
        ("Result: 12\nOn to the next.\nResult:", None),
        ("Result: <the final answer alone, as briefly as it can be put>", None),
        ("", None),
    ],
)
def test_a_result_is_read_whole_or_not_at_all(text, result):
    assert final_result(text) == result


@pytest.mark.parametrize(
    "results",
    [
        ("12", "12.0", "6 * 2", "12 dollars", "$12", "12."),
        ("1/2", "0.5", ".50", r"\frac{1}{2}", "½", "2^-1", "5e-1"),
        ("2 1/2", "2.5", r"2\frac{1}{2}", "5/2"),
        ("-2 1/2", "−2.5", r"-\dfrac{5}{2}"),
        ("2^10", "1024", "2**10", "2^{10}", "1,024"),
        ("1,200", "１２００", "1.2 × 10^3", "1.2 thousand"),
        ("0.5 km", "1/2 km", "0.50km"),
        ("x = 5", "5", "x=5.0"),
        ("x <= 5", r"$x \leq 5$", "X≤5"),
        ("Bob, by 2 votes", "bob by 2 votes."),
        ("Python 3.10", "python 3.10"),
        ("No", "false", "No, it does not"),
        ("50%", "50 percent", r"50\%"),
        ("b", "(B)", "Option B", "B) the crow"),
        ("90 minutes", "1.5 hours", "ninety min", "5400 s", "90分钟"),
        ("50%", "0.5", "1/2"),
        ("15:30", "3:30 pm", "3:30 P.M."),
        ("2024-01-15", "1/15/24", "15 Jan 2024", "2024年1月15日"),
        ("8!/2", "20160"),
    ],
)
def test_equal_values_vote_together(results):
    assert [voters for _, voters in tally(results)] == [list(range(len(results)))]


@pytest.mark.parametrize(
    "results",
    [
        ("5 km", "5 m", "5", "-5", "5%", "5!", "5π", "√5", "not 5", "x < 5", "x > 5", "x ≤ 5"),
        ("5 mW", "5 MW", "5 Mb", "5 MB"),
        ("$12", "€12", "12"),
        ("x = 5", "y = 5", "5"),
        ("Python 3.10", "Python 3.1", "1.2.10", "1.2.1"),
        ("2024-01-05", "2018", "3-5", "-2", "1/2/2020", "2/4/2020", "0101", "101"),
        ("1/3", "0.33", "2 1/2", "21/2", "2", "2^10", "210"),
        ("2 + 3x", "5x", "x^2/3", "x^4/6"),
        ("(A)", "(A) and (C)", "(C)"),
        ("Alice, by 2 votes", "Bob, by 2 votes", "Yes, 12", "Yes, 15"),
        ("3.1", "3.10", "10/2", "5/1", "00501", "501", "0,333", "333", "8!/2", "8"),
        ("C", "C++", "C#", "A", "A*", ".NET", "NET"),
        ("9^9^9^9", "1/0", "2^0.5", "1e999999999"),
    ],
)
def test_different_answers_stay_apart(results):
    assert len(tally(results)) == len(results)


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("12 apples in total", "15", False),
        ("twelve", "15 apples", False),
        ("1.5 hours", "80 minutes", False),
        ("1.5 hours", "80", False),
        ("5 km", "5 m", False),
        ("$12", "€12", False),
        ("0.33", "0.34", False),
        ("12", "12.4", False),
        ("x < 5", "x > 5", False),
        ("Python 3.11", "Python 3.12", False),
        ("(A)", "(B)", False),
        ("3:30 am", "15:30", False),
        ("12 apples", "12", None),
        ("3 boxes", "12 apples", None),
        ("1 dozen", "12", None),
        ("1.5 hours", "90", None),
        ("1 hour 30 minutes", "90 minutes", None),
        ("60 miles per hour", "1 mile per minute", None),
        ("1 month", "30 days", None),
        ("5 km", "3.1 miles", None),
        ("1/3", "0.33", None),
        ("1/3", "33%", None),
        ("3.1", "3.10", None),
        ("10/2", "5/1", None),
        ("3:30", "15:30", None),
        ("01/02/2024", "2024-01-02", None),
        ("(A)", "yes", None),
        ("NYC", "New York", None),
    ],
)
def test_code_says_that_results_differ_only_when_it_is_sure(first, second, same):
    assert is_same(first, second) is is_same(second, first) is same


def test_a_grouping_never_joins_what_certainly_differs():
    votes = tally(["15", "12 apples", "12", "12"])
    assert merge_groups(votes, ["a", "b", "a"]) == [("12", [1, 2, 3]), ("15", [0])]
    assert merge_groups(votes, ["a", "b", "b"]) is merge_groups(votes, ["a", "b", None]) is None


def test_groups_come_by_votes_and_then_by_first_cast():
    votes = tally(["7", None, "1/2", "8", "0.5"])
    assert votes == [("1/2", [2, 4]), ("7", [0]), ("8", [3])]


def test_what_is_exact():
    assert all(map(is_exact, ["0", "-$3.50", "5 km/h", "2 1/2", "50%", "(B)", "Yes", "x = 5"]))
    assert not any(map(is_exact, ["Use a queue", "Bob, by 2 votes", "NASA", "Python 3.10", ""]))


@pytest.mark.parametrize(
    ("answer", "result", "rivals"),
    [
        ("18 pens cost $12.", "12", ["18"]),
        ("Twelve, since 6 × 2 gives it.", "12", []),
        ("一共十二个，每盒6个。", "12", []),
        ("About 0.33 of the 9.", "1/3", []),
        ("The chance is 50%.", "0.5", []),
        ("It is 5.", "5 km", ["5 m"]),
        ("It is 5 km.", "5", ["5 km"]),
        ("The answer is 12, not 15.", "12", ["15"]),
        ("She pays $12, so the change is $8.", "12", []),
        ("Dear Ann,\n\nYour order of 3 May comes to $1,200.00.\n\nBob", "1200", []),
        ("1. Open the box.\n2. Count them.", "12", []),
        ('{"boxes": 3, "total": 12}', "12", []),
        ("(A) is wrong, so pick (B).", "(B)", ["(A)"]),
        ("Yes. There is no doubt.", "true", ["no"]),
        ("Bob beat Alice by two votes.", "Bob, by 2 votes", ["Alice, by 2 votes"]),
        ("Use cron for 2 jobs.", "use a queue", []),
        ("It takes 1.5 hours.", "90 minutes", ["80 minutes"]),
        ("It takes 1 hour 30 minutes.", "90 minutes", []),
        ("It takes 1.5 hours.", "90", []),
        ("It is 0.5.", "50%", []),
        ("It starts at 3:30 pm.", "15:30", []),
        ("She has 3 boxes. That is a dozen apples.", "12", []),
        ("3 boxes, each with 4, make 12.", "12", []),
        ("It costs $2.50.", "2.5", []),
        ("(A) is wrong.\nB is right.", "(B)", []),
    ],
)
def test_a_faithful_write_up_passes(answer, result, rivals):
    assert agrees_with(answer, result, rivals) is True


@pytest.mark.parametrize(
    ("answer", "result", "rivals"),
    [
        ("It is 15.", "12", []),
        ("She sells 15 eggs.", "12 eggs", []),
        ("It is -12.", "12", []),
        ("It is 15, not 12.", "12", []),
        ("**15**\n\nTake 12 and add 3.", "12", []),
        ("From 12 boxes, the answer is 15.", "12", []),
        ("The answer is 12, because 6 + 6. So the answer is 15.", "12", []),
        ('{"boxes": 12, "answer": 15}', "12", []),
        ("It is 5 m.", "5 km", ["5 m"]),
        ("(C) the crow", "(B)", []),
        ("No.", "yes", []),
        ("It is 5 m.", "5 km", []),
        ("It takes 2 hours.", "90 minutes", []),
        ("It starts at 4:30 pm.", "15:30", []),
        ("After all that she is left with 15 apples.", "12", ["15"]),
    ],
)
def test_a_write_up_that_concludes_otherwise_is_caught(answer, result, rivals):
    assert agrees_with(answer, result, rivals) is False


@pytest.mark.parametrize(
    ("answer", "result", "rivals"),
    [
        ("The answer is NYC.", "New York", []),
        ("Alice lost by 2 votes.", "Bob, by 2 votes", ["Alice, by 2 votes"]),
        ("We need x > 5.", "x < 5", ["x > 5"]),
        ("Use 3.1.", "3.10", []),
        ("Result: 9\nTwice that is 18.", "18", []),
        ("She then sells all 15 eggs.", "12", []),
        ("It is about 12.", "12.4", []),
        ("She has 3 boxes.", "12 apples", []),
        ("Yes, you are right: it is not prime.", "No", []),
        ("**$1,235** per month.", "$1,234.56", []),
    ],
)
def test_a_write_up_that_only_seems_to_differ_is_in_doubt(answer, result, rivals):
    assert agrees_with(answer, result, rivals) is None


@pytest.mark.parametrize(
    ("answer", "result", "is_sure"),
    [
        ("She has 12 apples. There were 3 boxes.", "12", True),
        ("It takes **1.5 hours**.", "90 minutes", True),
        ("3 boxes hold 4 each.\nAnswer: 12", "12", True),
        ("It starts at 3:30 pm.", "15:30", True),
        ("(B) the whale.", "B", True),
        ("Yes, it is safe.", "yes", True),
        ("The capital is Paris.", "Paris", True),
        ("**15 apples.** Some get 12, but that forgets the last basket.", "12", False),
        ("She has 15 apples. She started with 12 and bought 3.", "12", False),
        ("She has 15 apples, half of them red.", "12", False),
        ("她有15个苹果，一共三篮。", "12", False),
        ("The best choice is C, since B ignores cost.", "B", False),
        ("C is right. A whale is a mammal.", "A", False),
        ("The capital is Lyon.", "Paris", False),
        ("It isn't Paris.", "Paris", False),
        ("It falls on a Wednesday.", "Tuesday", False),
        ("It is not safe to do so.", "Yes", False),
    ],
)
def test_code_is_sure_of_a_write_up_only_if_it_leads_with_the_result(answer, result, is_sure):
    assert leads_with(answer, result) is is_sure


def test_votes_are_grouped_by_value_and_unit_however_they_are_written():
    rng = random.Random(1)
    lines = ["Result: {}", "**Answer:** {}.", "答案：{}", "\\boxed{{{}}}", "Result:\n$$\n{}\n$$"]

    def written(value, unit):
        top, bottom = abs(value).as_integer_ratio()
        spellings = [
            f"{top / bottom:,}",
            rf"\frac{{{top}}}{{{bottom}}}",
            f"{top // bottom} {top % bottom}/{bottom}",
        ]
        return "-" * (value < 0) + rng.choice(spellings) + unit

    for _ in range(100):
        size = Fraction(rng.randrange(1, 99999, 2), 8)
        meant = [
            (rng.choice([size, -size, size + 1]), rng.choice(["", " km", " mW", " MW", "%"]))
            for _ in range(7)
        ]
        texts = ["3 + 4 = 7\n" + rng.choice(lines).format(written(*each)) for each in meant]
        groups = tally(map(final_result, texts))
        right = {tuple(n for n, other in enumerate(meant) if other == each) for each in meant}
        assert {tuple(voters) for _, voters in groups} == right, texts
        for shown, (first, *_) in groups:
            value, unit = meant[first]
            assert is_exact(shown) and final_result(f"Result: {shown}") == shown
            assert agrees_with(f"It is {written(value, unit)}.", shown)
            assert agrees_with(f"It is {written(value + 2, unit)}.", shown) is False


def test_no_text_makes_the_reader_fail():
    rng = random.Random(2)
    pieces = [
        *"0129 .,/^*-+=()[]{}$\n\\eAİſ٣½²十万",
        "Result: ",
        "\\boxed{",
        "\\frac",
        "```",
        "ſix",
    ]
    pieces += ["million", "two", "9" * 120, "e999"]
    for _ in range(1500):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 9)))
        result = final_result(f"Result: {text}")
        tally([text, result])
        agrees_with(text, result or "12", [text])
        leads_with(text, result or "12")
        assert is_same(text, f" {text} ")


def test_a_chain_of_sums_is_its_last_value_only_if_every_link_holds():
    assert final_result("Result: 6 * 2 = 7 + 6 = 12") == "6 * 2 = 7 + 6 = 12"


def test_the_limits_of_a_result():
    assert final_result(f"Result: {'x' * 120}") and not final_result(f"Result: {'x' * 121}")
    assert not is_same("5 kWh", "5 KWH") and is_same("5 Days", "5 days")
    assert is_same("1^998", "1") and not is_exact("1^999") and not is_exact("8^250")
