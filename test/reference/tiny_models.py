#!/usr/bin/env python3
"""Writes tiny random checkpoints to test/fixtures/models, with what transformers computes from them.

Name the models to write, or none for all. test/fixtures/models/README.md describes the files.
"""
import json
import shutil
import sys
from pathlib import Path

import torch
from safetensors.torch import save_file
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

from hooks import HookedModel, stream_of
from tiny_tokenizers import CHATML_TEMPLATE, START_TOKEN_TEMPLATE, byte_level, sentencepiece_style

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures" / "models"
LAYERS, CONTEXT, WINDOW = 3, 96, 7
END = "<|endoftext|>"
PROMPTS = [
    "The cat sat on the mat, and the dog ran.",
    "The cat sat on the mat, and the rain would stop.",
    "Hi",
    "My sister said that the train is late. Should I take the bus to the station in the morning?",
]
# Weights are redrawn until no greedy step is a near tie, which rounding could decide either way.
MIN_LEAD = 0.02
MIN_DISTINCT_TOKENS = 6


def gpt2():
    config = {
        "model_type": "gpt2", "architectures": ["GPT2LMHeadModel"], "vocab_size": 301,
        "n_layer": LAYERS, "n_positions": CONTEXT, "n_embd": 36, "n_head": 3, "n_inner": 53,
        "activation_function": "gelu_new", "layer_norm_epsilon": 1e-5,
        "bos_token_id": 300, "eos_token_id": 300, "torch_dtype": "float32",
    }
    return config, byte_level([END], special_first=False), {"bos_token": END, "eos_token": END}


def neox_with(settings):
    config = {
        "model_type": "gpt_neox", "architectures": ["GPTNeoXForCausalLM"],
        "num_hidden_layers": LAYERS, "max_position_embeddings": CONTEXT,
        "hidden_act": "gelu", "layer_norm_eps": 1e-5, "tie_word_embeddings": False,
        "bos_token_id": 0, "eos_token_id": 0,
    }
    tokenizer = byte_level([END, "<|padding|>"], special_first=True)
    return config | settings, tokenizer, {"bos_token": END, "eos_token": END}


def neox():
    return neox_with({
        "vocab_size": 311, "hidden_size": 40, "num_attention_heads": 5, "intermediate_size": 71,
        "use_parallel_residual": True, "rotary_pct": 0.5, "rotary_emb_base": 500, "torch_dtype": "float16",
    })


def neox_sequential():
    return neox_with({
        "vocab_size": 300, "hidden_size": 36, "num_attention_heads": 3, "intermediate_size": 45,
        "use_parallel_residual": False, "dtype": "float32",
        "rope_parameters": {"rope_type": "default", "rope_theta": 200.0, "partial_rotary_factor": 0.5},
    })


def llama():
    tokenizer = sentencepiece_style()
    config = {
        "model_type": "llama", "architectures": ["LlamaForCausalLM"], "vocab_size": tokenizer.get_vocab_size(),
        "num_hidden_layers": LAYERS, "max_position_embeddings": CONTEXT, "hidden_size": 40,
        "num_attention_heads": 4, "num_key_value_heads": 2, "intermediate_size": 67,
        "hidden_act": "silu", "rms_norm_eps": 1e-5, "rope_theta": 10000.0, "rope_scaling": None,
        "attention_bias": False, "tie_word_embeddings": False,
        "bos_token_id": 1, "eos_token_id": 2, "torch_dtype": "bfloat16",
    }
    settings = {
        "bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>", "chat_template": START_TOKEN_TEMPLATE,
    }
    return config, tokenizer, settings


def qwen2():
    config = {
        "model_type": "qwen2", "architectures": ["Qwen2ForCausalLM"], "vocab_size": 303,
        "num_hidden_layers": LAYERS, "max_position_embeddings": CONTEXT, "hidden_size": 36,
        "num_attention_heads": 6, "num_key_value_heads": 2, "intermediate_size": 51,
        "hidden_act": "silu", "rms_norm_eps": 1e-6, "rope_theta": 1000.0, "use_sliding_window": False,
        "tie_word_embeddings": True, "bos_token_id": 300, "eos_token_id": 302, "torch_dtype": "float32",
    }
    tokenizer = byte_level([END, "<|im_start|>", "<|im_end|>"], special_first=False)
    return config, tokenizer, {"bos_token": None, "eos_token": "<|im_end|>", "pad_token": END}


def llama_like(model_type, settings):
    """Narrow, to keep the files small."""
    config = {
        "model_type": model_type, "vocab_size": 301, "num_hidden_layers": LAYERS, "max_position_embeddings": CONTEXT,
        "hidden_size": 20, "num_attention_heads": 4, "num_key_value_heads": 2, "head_dim": 6, "intermediate_size": 27,
        "bos_token_id": 300, "eos_token_id": 300, "pad_token_id": None, "dtype": "bfloat16",
    }
    return config | settings, byte_level([END], special_first=False), {"bos_token": END, "eos_token": END}


def llama3():
    # Of its four wavelengths, one is kept, one is blended and two are stretched.
    scaling = {
        "rope_type": "llama3", "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0,
        "original_max_position_embeddings": 48,
    }
    return llama_like("llama", {"head_dim": 8, "rope_theta": 200.0, "rope_scaling": scaling})


def mistral():
    return llama_like("mistral", {"sliding_window": WINDOW, "rope_theta": 1000.0})


def qwen3():
    window = {"use_sliding_window": True, "sliding_window": WINDOW, "max_window_layers": 1}
    return llama_like("qwen3", window | {"rope_parameters": {"rope_type": "default", "rope_theta": 1000.0}})


def gemma2():
    caps = {"attn_logit_softcapping": 1.5, "final_logit_softcapping": 25.0}
    return llama_like("gemma2", caps | {"sliding_window": WINDOW, "query_pre_attn_scalar": 3, "hidden_act": "gelu"})


def gemma3():
    """With a vision model, and with the text model's settings as the first published configs spell them."""
    text, tokenizer, settings = llama_like("gemma3_text", {
        "sliding_window": WINDOW, "sliding_window_pattern": 2, "query_pre_attn_scalar": 9,
        "rope_theta": 3000.0, "rope_local_base_freq": 50.0, "rope_scaling": {"rope_type": "linear", "factor": 3.0},
    })
    vision = {
        "model_type": "siglip_vision_model", "hidden_size": 4, "intermediate_size": 4, "num_hidden_layers": 1,
        "num_attention_heads": 1, "image_size": 4, "patch_size": 2, "vision_use_head": False,
    }
    config = {
        "model_type": "gemma3", "text_config": text, "vision_config": vision, "mm_tokens_per_image": 4,
        "eos_token_id": 300, "dtype": "bfloat16",
    }
    return config, tokenizer, settings


def phi3():
    # Prompt 3 is long and prompt 2 stays short. The continuations of prompts 0 and 1 turn long.
    scaling = {"type": "longrope", "short_factor": [1.0, 1.1, 1.3], "long_factor": [1.2, 3.0, 9.0]}
    return llama_like("phi3", {
        "hidden_size": 24, "num_attention_heads": 3, "num_key_value_heads": 1, "head_dim": 8,
        "partial_rotary_factor": 0.75, "rope_theta": 100.0, "rope_scaling": scaling,
        "original_max_position_embeddings": 30, "sliding_window": 2 * WINDOW,
    })


def olmo2():
    return llama_like("olmo2", {"rope_theta": 500.0})


def neo():
    config = {
        "model_type": "gpt_neo", "vocab_size": 301, "num_layers": LAYERS, "max_position_embeddings": CONTEXT,
        "hidden_size": 21, "num_heads": 3, "intermediate_size": 29, "window_size": WINDOW,
        "attention_types": [[["global", "local"], 1], [["local"], 1]], "tie_word_embeddings": False,
        "bos_token_id": 300, "eos_token_id": 300, "dtype": "float16",
    }
    return config, byte_level([END], special_first=False), {"bos_token": END, "eos_token": END}


MODELS = {
    model.__name__.replace("_", "-"): model
    for model in (gpt2, neox, neox_sequential, llama, qwen2, llama3, mistral, qwen3, gemma2, gemma3, phi3, olmo2, neo)
}


def write_json(path, value):
    path.write_text(json.dumps(value, indent=1) + "\n", encoding="utf-8")


def write_settings(folder):
    config, tokenizer, settings = MODELS[folder.name]()
    write_json(folder / "config.json", config)
    write_json(folder / "tokenizer_config.json", {"tokenizer_class": "PreTrainedTokenizerFast"} | settings)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    if folder.name == "qwen2":
        (folder / "chat_template.jinja").write_text(CHATML_TEMPLATE, encoding="utf-8")
        write_json(folder / "generation_config.json", {"bos_token_id": 300, "eos_token_id": [302, 300]})


def draw_weights(config, generator):
    """Non-zero biases, uneven gains and sharp attention, so that no layout mistake cancels out."""
    weights = {}
    is_gemma = config.model_type.startswith("gemma")
    for name, parameter in AutoModelForCausalLM.from_config(config).named_parameters():
        noise = torch.randn(parameter.shape, generator=generator)
        if name.endswith("bias"):
            values = 0.1 * noise
        elif is_gemma and name.endswith("model.norm.weight"):
            # Gains of either sign, or a model with a tied output matrix only repeats its input.
            values = 4 * noise - 1
        elif parameter.dim() == 1:
            values = (0 if is_gemma else 1) + 0.25 * noise
        elif is_gemma and "embed" in name:
            # Gemma scales its embedding up.
            values = 0.3 * noise
        elif any(part in name for part in ("wte", "wpe", "embed", "lm_head")):
            values = 0.6 * noise
        else:
            values = 0.2 * noise
        # Published GPT-NeoX checkpoints call the output matrix embed_out.
        stored_name = name.replace("lm_head", "embed_out") if config.model_type == "gpt_neox" else name
        # Those of Gemma 3 with vision name the text model otherwise than transformers' modules do.
        stored_name = stored_name.replace("model.language_model.", "language_model.model.")
        weights[stored_name] = values.to(config.dtype)
    return weights


def write_weights(folder, weights):
    metadata = {"format": "pt"}
    if folder.name != "neox-sequential":
        save_file(weights, folder / "model.safetensors", metadata)
        return
    shards = [f"model-{shard:05}-of-00003.safetensors" for shard in (1, 2, 3)]
    weight_map = {name: shards[3 * index // len(weights)] for index, name in enumerate(weights)}
    for shard in shards:
        save_file({name: weights[name] for name in weights if weight_map[name] == shard}, folder / shard, metadata)
    total_size = sum(tensor.nbytes for tensor in weights.values())
    index = {"metadata": {"total_size": total_size}, "weight_map": weight_map}
    write_json(folder / "model.safetensors.index.json", index)


def steering(model, vector):
    def add(_block, _inputs, output):
        stream_of(output).add_(vector)

    return model.blocks[1].register_forward_hook(add)


def patching(model, residual):
    def replace(_block, _inputs, output):
        stream_of(output)[0, -1] = residual

    return model.blocks[0].register_forward_hook(replace)


def ablating(model, vector):
    def replace(_projection, inputs):
        inputs[0][0, -1, len(vector) : 2 * len(vector)] = vector

    return model.projections[1].register_forward_pre_hook(replace)


def expected_tensors(model, tokens, steer_vector, ablate_vector):
    tensors = {"steer.vector": steer_vector, "ablate.vector": ablate_vector}
    for index, ids in enumerate(tokens):
        tensors |= {f"{index}.{site}": values for site, values in model.capture(ids).items()}
        tensors[f"{index}.token_log_probabilities"] = model.token_log_probabilities(ids)
    interventions = [
        ("steer", steering, steer_vector),
        ("patch", patching, tensors["1.resid_post"][0, -1]),
        ("ablate", ablating, ablate_vector),
    ]
    for name, intervention, vector in interventions:
        with intervention(model, vector):
            sites = model.capture(tokens[0])
        tensors[f"{name}.resid_post"] = sites["resid_post"][:, -1].contiguous()
        tensors[f"{name}.logits"] = sites["logits"]
    return tensors


def chat_tokens(tokenizer, before):
    chats = [before + [{"role": "user", "content": prompt}] for prompt in PROMPTS]
    texts = tokenizer.apply_chat_template(chats, add_generation_prompt=True, tokenize=False)
    return tokenizer(texts, add_special_tokens=False)["input_ids"]


def write_model(folder, seed):
    """False if this seed's continuations are repetitive, nearly tied, or leave the tokenizer's ids."""
    generator = torch.Generator().manual_seed(seed)
    write_weights(folder, draw_weights(AutoConfig.from_pretrained(folder), generator))
    model, tokenizer = HookedModel(folder), PreTrainedTokenizerFast.from_pretrained(folder)
    width = model.config.hidden_size
    head_width = getattr(model.config, "head_dim", None) or width // model.config.num_attention_heads
    steer_vector = 1.5 * torch.randn(width, generator=generator)
    ablate_vector = torch.randn(head_width, generator=generator)
    tokens = tokenizer(PROMPTS, add_special_tokens=False)["input_ids"]

    with steering(model, steer_vector):
        steered, lead = model.greedy(tokens[0])
    if lead < MIN_LEAD or max(steered) >= len(tokenizer):
        return False
    continuations = []
    for ids in tokens:
        new, lead = model.greedy(ids)
        if lead < MIN_LEAD or len(set(new)) < MIN_DISTINCT_TOKENS or max(new) >= len(tokenizer):
            return False
        continuations.append(new)

    expected = {"prompts": PROMPTS, "tokens": tokens, "continuations": continuations, "steeredContinuation": steered}
    if tokenizer.chat_template:
        expected["chatTokens"] = chat_tokens(tokenizer, [])
        expected["chatTokensWithSystem"] = chat_tokens(tokenizer, [{"role": "system", "content": "Be brief."}])
    (folder / "expected.json").write_text(json.dumps(expected) + "\n", encoding="utf-8")
    save_file(expected_tensors(model, tokens, steer_vector, ablate_vector), folder / "expected.safetensors")
    return True


def main():
    torch.set_num_threads(1)
    for name in sys.argv[1:] or MODELS:
        folder = FIXTURES / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        write_settings(folder)
        if not any(write_model(folder, seed) for seed in range(500)):
            raise SystemExit(f"{name}: no seed gave varied continuations without near ties")
        print(f"wrote {name}")


if __name__ == "__main__":
    main()
