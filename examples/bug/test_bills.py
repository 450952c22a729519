import unittest

from bills import split


class Split(unittest.TestCase):
    def test_an_even_bill(self):
        self.assertEqual(split("30.00", 3), [1000, 1000, 1000])

    def test_a_tip(self):
        self.assertEqual(split("20.00", 2, tip=10), [1100, 1100])

    def test_the_shares_add_up(self):
        self.assertEqual(sum(split("19.99", 3)), 1999)
