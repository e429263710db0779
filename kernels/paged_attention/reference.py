import numpy as np

PAGE = 32


def paged_attention(q, keys, values, pages, lengths):
    answers = []
    for query, table, length in zip(q, pages, lengths, strict=True):
        tokens = np.arange(length)
        rows = table[tokens // PAGE] * PAGE + tokens % PAGE
        scores = query.astype(np.float64) @ keys[rows].T * q.shape[-1] ** -0.5
        weights = np.exp(scores - scores.max(-1, keepdims=True))
        answers.append(weights / weights.sum(-1, keepdims=True) @ values[rows])
    return np.array(answers, np.float16)
