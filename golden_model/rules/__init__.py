"""What happens in a run. Nothing here counts cycles.

Start with `network`, which defines fields, energies and flips. The four rules are `sequential`,
`parallel`, `continuous` and `learning`. `cues` sets the states that they start from, and `noise`
and `order` make thresholds and orders from random bits.
"""
