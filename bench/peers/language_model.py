#!/usr/bin/env python3
"""Generation and patching in batched transformers, in float32 with a key-value cache.

    language_model.py generate|patch MODEL PROMPTS

PROMPTS is a JSON array of strings. For `patch`, twins are neighbours.
"""
from timing import report

import json
import sys

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

BATCH = 50  # sorted by length, so there is little padding
task, name, path = sys.argv[1:]
texts = json.load(open(path, encoding="utf-8"))
model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32).eval()
tokenizer = AutoTokenizer.from_pretrained(name, padding_side="left")
tokenizer.pad_token = tokenizer.eos_token
start = tokenizer.bos_token if model.config.model_type == "gpt2" else ""
if tokenizer.chat_template:
    turns = [[{"role": "user", "content": text}] for text in texts]
    texts = tokenizer.apply_chat_template(turns, add_generation_prompt=True, tokenize=False)


def batches(unit):
    """Row numbers and their tokens. Runs of `unit` rows stay together."""
    lengths = [len(ids) for ids in tokenizer(texts).input_ids]
    firsts = sorted(range(0, len(texts), unit), key=lambda first: max(lengths[first:first + unit]))
    order = [first + offset for first in firsts for offset in range(unit)]
    for at in range(0, len(order), BATCH):
        rows = order[at:at + BATCH]
        yield rows, tokenizer([start + texts[row] for row in rows], padding=True, return_tensors="pt")


@torch.inference_mode()
def generate():
    continuations = [None] * len(texts)
    for rows, batch in batches(1):
        ids = model.generate(**batch, max_new_tokens=15, do_sample=False, pad_token_id=tokenizer.pad_token_id)
        for row, new in zip(rows, ids[:, batch.input_ids.shape[1]:]):
            continuations[row] = tokenizer.decode(new, skip_special_tokens=True)
    return continuations


@torch.inference_mode()
def patch():
    """Runs each prefix once, and then the last token once plainly and once for each layer."""
    blocks = model.base_model.h if hasattr(model.base_model, "h") else model.base_model.layers
    for rows, batch in batches(2):
        ids, mask = batch.input_ids, batch.attention_mask
        positions = (mask.cumsum(1) - 1).clamp(min=0)
        cache = model.base_model(ids[:, :-1], attention_mask=mask[:, :-1], position_ids=positions[:, :-1]).past_key_values

        def last_token(hooks):
            logits = model(ids[:, -1:], attention_mask=mask, position_ids=positions[:, -1:], past_key_values=cache).logits
            cache.crop(-1)
            for hook in hooks:
                hook.remove()
            return logits.log_softmax(-1)

        states = []
        last_token([block.register_forward_hook(lambda _b, _i, output: states.append(output)) for block in blocks])
        twins = torch.arange(len(rows)) ^ 1
        for block, state in zip(blocks, states):
            last_token([block.register_forward_hook(lambda _b, _i, _o: state[twins])])


report({"generate": generate, "patch": patch}[task], 3 if len(texts) == 1 else 1)
