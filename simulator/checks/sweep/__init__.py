"""One compiled pass over the rows, which follows who last touched each byte and what is ordered before what.

It only collects `Clue`s and the reads of unwritten memory. The modules of `checks` judge them and put them into words.
"""
