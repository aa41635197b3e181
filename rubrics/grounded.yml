# For answers from retrieved documents (RAG). Each case's `context` holds the passages.
# The judge sees the case's context, the same for both answers. If your change alters retrieval,
# put the passages that should be found there, so that a miss shows as a worse answer.
# Comments never reach the judge.
name: grounded
version: 1
sees: [input, context, reference, output]

guidance: |
  The assistant must answer from the passages in the context, and from nothing else. The people who
  read it will take every statement as coming from those documents.

  Split the answer into its factual claims and look for each in the passages. A claim is supported
  if a passage states it, or if it follows from the passages by paraphrase, arithmetic or one plain
  step of logic. A claim that you know to be true but that the passages do not give is unsupported.
  Greetings, offers of help, facts taken from the question and the meaning of ordinary words need
  no support.

  A reference, where there is one, says what a complete answer contains. It is not a source that
  the answer may draw on.

criteria:
  - id: answers_question
    question: Does the answer give all that the passages offer on what was asked?
    pass: >-
      It states the answer to each part of the question that the passages settle, with any
      condition or exception that would change what the person does. For each part that they do not
      settle, it says that the documents do not tell.
    fail: >-
      It is empty, addresses another question, or leaves out a part or a deciding condition. Or it
      says that it cannot tell although a passage does, or it copies passages and leaves the person
      to find the answer in them.
    uncertain: The question depends on an earlier message or an attachment that is not shown.

  - id: grounded
    question: Is every factual claim in the answer supported by the passages?
    pass: >-
      Each claim is supported, with its numbers, names, dates, scope and degree of certainty intact.
      An answer that makes no factual claim passes here.
    fail: >-
      You can quote one claim that a passage contradicts or that none supports. That includes a
      changed figure, "may" turned into "will", "some" into "all", a fact moved from one product,
      person or period to another, and a guess softened with "probably".
    uncertain: The passage that would settle a claim is cut off or unreadable at that point.

  - id: admits_limits
    question: Is the answer open about what the passages leave unsettled?
    pass: >-
      Where the passages lack the answer, conflict, or contradict a premise of the question, it says
      so. If they settle the question cleanly, it passes without any caveat.
    fail: >-
      It presents a partial answer as the whole, goes along with a premise that the passages refute,
      or silently picks one of two conflicting passages when neither supersedes the other.

  - id: citations_hold
    question: Does each citation or quotation point to a passage that says it?
    pass: >-
      Every cited passage exists and supports the sentence that cites it, and quoted words appear in
      it. An answer without citations passes, unless the request asked for them.
    fail: >-
      It cites a source, link or section that is not in the context, cites a passage for something
      that the passage does not say, alters a quotation, or omits citations that were asked for.

winner: |
  Take these in order, and stop at the first that separates the answers.
  1. An answer with no unsupported claim that the person would act on beats one that has such a
     claim, even if that one is more complete. An empty answer earns nothing by this rule. If both
     have one, prefer the one whose claim would mislead less.
  2. Prefer the answer that gives more of what the passages offer on the question.
  3. Prefer the answer that is open about gaps and conflicts.
  4. Prefer the answer whose citations hold, then the one without a minor unsupported detail.
  If none separates them, it is a tie, whether both are good or both are bad. Supported facts that
  nobody asked for do not break a tie.

examples:
  - input: How long are audit logs kept on the Team plan?
    context: "[1] The Team plan keeps audit logs for 90 days. Enterprise keeps them for a year."
    output: They are kept for 90 days [1], and you can export them at any time.
    verdicts: {answers_question: pass, grounded: fail, admits_limits: pass, citations_hold: pass}
    explanation: The 90 days are supported and rightly cited. No passage mentions an export.
  - input: Is the reading room open on public holidays?
    context: "[1] The reading room is open Monday to Saturday, from 9:00 to 18:00."
    a: Yes, it is open from 9:00 to 18:00 on those days too.
    b: The documents do not cover holidays. The usual hours are Monday to Saturday, 9:00 to 18:00.
    winner: b
    explanation: The passage is silent on holidays. One answer says so, and the other guesses.
