"""The specification of the core: bit-exact, cycle-accurate, and free of Amaranth.

| Read         | For                                                                          |
|--------------|------------------------------------------------------------------------------|
| `machine`    | the memories that a run works on, and the settings that all rules share      |
| `rules/`     | what happens: the update rules, which know nothing of cycles                 |
| `monitor`    | what is recorded meanwhile: counts, the best state and the trace             |
| `timetable/` | when it happens: the cycles that each rule and each command takes            |
| `sequencer`  | how a RUN command picks its rule, and gives it the registers                 |
| `commands/`  | what the other commands do                                                   |
| `core`       | the whole core, with words in and words out                                  |
| `ports`      | the same a clock cycle at a time, which is what the Verilog is compared with |
| `cpu/`       | what makes the model fast. Nothing in it changes an answer or a cycle count  |
"""
