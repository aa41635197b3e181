name: plain
version: 1
criteria:
- id: right
  question: Is it right?
  pass: It is.
  fail: It is not.
