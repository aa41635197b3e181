# One criterion, because coverage of the reference is all that the offline judge can grade.
# With a model as the judge, add what needs reading: see the built-in `assistant` rubric.
name: support
version: 1
sees: [input, reference, output]
guidance: >-
  The assistant answers the customers of an outdoor shop. The reference lists the points that a
  reply must make. Any wording will do, if the meaning and the figures are the same.
criteria:
  - id: complete
    question: Does the reply make every point in the reference, and contradict none?
    pass: A customer who read only the reply would know each point, with the right figures.
    fail: A point is missing or contradicted, or the reply hands off without answering.
    uncertain: There is no reference.
winner: >-
  Prefer the reply that makes more of the points. If they make as many, prefer the one that
  contradicts fewer. Otherwise it is a tie.
