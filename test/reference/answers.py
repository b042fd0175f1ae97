#!/usr/bin/env python3
"""Writes test/fixtures/models/answers.json: the log-probability of each token of an answer."""
import json

from transformers import AutoTokenizer

from hooks import HookedModel
from tiny_models import FIXTURES

QUESTION = {"role": "user", "content": "Which city is it?"}
BEGUN = {"role": "assistant", "content": "The answer is"}
ANSWERS = [
    ["the old town", "a new harbour"],
    ["the north bank", "the south bank"],
    ["New York", "New York City"],
    ["Zürich", "us"],
]


def token_ids(tokenizer, form, answer):
    """The tokens before the answer, and the tokens with it."""
    if form == "text":
        texts = [QUESTION["content"], f"{QUESTION['content']} {answer}"]
    else:
        reply = {"role": "assistant", "content": f"{BEGUN['content']} {answer}" if form == "begun" else answer}
        write = lambda turns, **how: tokenizer.apply_chat_template(turns, tokenize=False, **how)
        before = (
            write([QUESTION, BEGUN], continue_final_message=True)
            if form == "begun"
            else write([QUESTION], add_generation_prompt=True)
        )
        texts = [before, write([QUESTION, reply], continue_final_message=True)]
    return [tokenizer.encode(text, add_special_tokens=False) for text in texts]


def scored(model, tokenizer, form, answer):
    before, whole = token_ids(tokenizer, form, answer)
    assert whole[: len(before)] == before
    values = model.token_log_probabilities(whole)[len(before) :].tolist()
    return {"answer": answer, "tokens": whole[len(before) :], "logProbabilities": [round(x, 6) for x in values]}


def main():
    cases = []
    for name, form in [("gpt2", "text"), ("llama", "text"), ("qwen2", "turn"), ("qwen2", "begun"), ("llama", "begun")]:
        model, tokenizer = HookedModel(FIXTURES / name), AutoTokenizer.from_pretrained(FIXTURES / name)
        pairs = [[scored(model, tokenizer, form, answer) for answer in pair] for pair in ANSWERS]
        messages = [QUESTION, BEGUN] if form == "begun" else [QUESTION]
        cases.append({"model": name, "form": form, "messages": messages, "pairs": pairs})
    lines = ",\n".join(json.dumps(case) for case in cases)
    (FIXTURES / "answers.json").write_text(f"[\n{lines}\n]\n", encoding="utf-8")


if __name__ == "__main__":
    main()
