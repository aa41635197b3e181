"use strict";

// The table of common subsequences is quadratic, so longer texts are compared by sentence.
const MOST_CELLS = 6e6;

/** Two texts as runs of [text, changed]. The browser's segmenter also finds the words of Chinese. */
function diff(before, after) {
  for (const granularity of ["word", "sentence"]) {
    const segmenter = new Intl.Segmenter(undefined, { granularity });
    const [a, b] = [before, after].map((text) => Array.from(segmenter.segment(text), (s) => s.segment));
    const kept = common(a, b);
    if (kept) return [runs(a, kept[0]), runs(b, kept[1])];
  }
  return [[[before, true]], [[after, true]]];
}

/** For each list, which tokens are in their longest common subsequence. Null if that is too costly. */
function common(a, b) {
  const keptA = new Uint8Array(a.length).fill(1);
  const keptB = new Uint8Array(b.length).fill(1);
  let [start, endA, endB] = [0, a.length, b.length];
  while (start < endA && start < endB && a[start] === b[start]) start++;
  // Only to save work, as it would pair a full stop with that of a later sentence.
  if ((endA - start + 1) * (endB - start + 1) > MOST_CELLS) {
    while (start < endA && start < endB && a[endA - 1] === b[endB - 1]) endA--, endB--;
  }
  const [rows, columns] = [endA - start, endB - start];
  const width = columns + 1;
  if ((rows + 1) * width > MOST_CELLS) return null;

  const lengths = new Uint16Array((rows + 1) * width);
  for (let i = rows - 1; i >= 0; i--) {
    for (let j = columns - 1; j >= 0; j--) {
      const at = i * width + j;
      lengths[at] = a[start + i] === b[start + j]
        ? lengths[at + width + 1] + 1
        : Math.max(lengths[at + width], lengths[at + 1]);
    }
  }
  keptA.fill(0, start, endA);
  keptB.fill(0, start, endB);
  for (let i = 0, j = 0; i < rows && j < columns; ) {
    if (a[start + i] === b[start + j]) keptA[start + i++] = keptB[start + j++] = 1;
    else if (lengths[(i + 1) * width + j] >= lengths[i * width + j + 1]) i++;
    else j++;
  }
  return [keptA, keptB];
}

function runs(tokens, kept) {
  const found = [];
  tokens.forEach((token, index) => {
    // A space or comma that survives between two changes would only chop the change up.
    const stray = kept[index - 1] === 0 && kept[index + 1] === 0 && !/[\p{L}\p{N}]/u.test(token);
    const changed = !kept[index] || stray;
    if (found.at(-1)?.[1] === changed) found.at(-1)[0] += token;
    else found.push([token, changed]);
  });
  return found;
}
