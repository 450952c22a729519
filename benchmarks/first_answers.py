"""Prints the embedded model's answers to 20 questions that its prompts were not tuned on.

A reader then judges each: does it open with the answer, give reasons in a few sentences, repeat
none, and say nothing of the method? docs/measurements.md has the result.
"""

import time

from think_different import think

QUESTIONS = [
    ("cot", "Is it cheaper to lease or to buy a car that I will keep for ten years?"),
    ("cot", "A recipe for 4 people needs 300 g of rice. How much do I need for 10?"),
    ("tot", "How can a public library get more teenagers through its doors?"),
    ("tot", "Our test suite takes 40 minutes. What is the best way to speed it up?"),
    ("got", "What makes a good onboarding week for a remote employee?"),
    ("got", "How should we plan a move to a new office for 30 people?"),
    ("critique", "Can I keep API keys in a private Git repository?"),
    ("critique", "What is the difference between a backup and a replica?"),
    ("hypothesis", "Why are the leaves of my tomato plants turning yellow?"),
    ("hypothesis", "Sign-ups fell by half after our redesign. What happened?"),
    ("hats", "Should our restaurant start offering delivery?"),
    ("hats", "Is it worth going back to university at 40?"),
    ("hats", "Should we open-source our internal design system?"),
    ("debate", "Should a city make its buses free?"),
    ("debate", "Are code reviews worth the time for a team of two?"),
    ("first-principles", "Does a small shop really need its own mobile app?"),
    ("first-principles", "Why do we estimate tasks in story points?"),
    ("angles", "I want to run our only database on a laptop in the office. Is that a problem?"),
    ("angles", "What are the risks of giving every engineer admin rights in production?"),
    ("tot", "Which language should a beginner learn first, Python or JavaScript?"),
]

if __name__ == "__main__":
    for paradigm, question in QUESTIONS:
        began = time.monotonic()
        result = think(question, paradigm, model="local", store=False)
        seconds = time.monotonic() - began
        print(f"## {question}\n({paradigm}, {seconds:.0f} s)\n{result.answer}\n", flush=True)
