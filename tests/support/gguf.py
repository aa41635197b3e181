"""Write a tiny chat model as a GGUF file for llama-server.

    pip install huggingface_hub numpy
    python tests/support/gguf.py OUT.gguf

Both file formats are a header and raw tensors, so neither needs a library.
"""

import json
import struct
import sys
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
ALIGNMENT = 32
F32, Q8_0 = 0, 8
NORMAL_TOKEN, CONTROL_TOKEN = 1, 3
VALUE_TYPES = {int: 4, float: 6, bool: 7, str: 8, list: 9}
INT32 = 5

TENSOR_NAMES = {
    "model.embed_tokens": "token_embd",
    "model.norm": "output_norm",
    "model.layers": "blk",
    "post_attention_layernorm": "ffn_norm",
    "input_layernorm": "attn_norm",
    "self_attn.o_proj": "attn_output",
    **{f"self_attn.{part}_proj": f"attn_{part}" for part in "qkv"},
    **{f"mlp.{part}_proj": f"ffn_{part}" for part in ("gate", "up", "down")},
}
SHAPE = {
    "block_count": "num_hidden_layers",
    "context_length": "max_position_embeddings",
    "embedding_length": "hidden_size",
    "feed_forward_length": "intermediate_size",
    "attention.head_count": "num_attention_heads",
    "attention.head_count_kv": "num_key_value_heads",
    "attention.layer_norm_rms_epsilon": "rms_norm_eps",
}


def download(name):
    return Path(hf_hub_download(MODEL, name)).read_bytes()


def pack(value):
    match value:
        case str():
            return struct.pack("<Q", len(value.encode())) + value.encode()
        case list():
            kind = VALUE_TYPES[str] if isinstance(value[0], str) else INT32
            return struct.pack("<IQ", kind, len(value)) + b"".join(map(pack, value))
    return struct.pack({bool: "<?", int: "<I", float: "<f"}[type(value)], value)


def padded(data):
    return data + bytes(-len(data) % ALIGNMENT)


def metadata(config):
    tokenizer = json.loads(download("tokenizer.json"))
    bpe = tokenizer["model"]
    tokens = {number: token for token, number in bpe["vocab"].items()}
    special = {token["id"] for token in tokenizer["added_tokens"]}
    numbers = range(len(tokens))
    return {
        "general.architecture": "llama",
        **{f"llama.{ours}": config[theirs] for ours, theirs in SHAPE.items()},
        "llama.rope.freq_base": float(config["rope_theta"]),
        "tokenizer.chat_template": json.loads(download("tokenizer_config.json"))["chat_template"],
        "tokenizer.ggml.model": "gpt2",
        "tokenizer.ggml.pre": "smollm",
        "tokenizer.ggml.tokens": [tokens[n] for n in numbers],
        "tokenizer.ggml.token_type": [
            CONTROL_TOKEN if n in special else NORMAL_TOKEN for n in numbers
        ],
        "tokenizer.ggml.merges": bpe["merges"],
        "tokenizer.ggml.bos_token_id": config["bos_token_id"],
        "tokenizer.ggml.eos_token_id": config["eos_token_id"],
        "tokenizer.ggml.add_bos_token": False,
    }


def weights(head_size):
    file = download("model.safetensors")
    start = 8 + int.from_bytes(file[:8], "little")
    index = json.loads(file[8:start])
    index.pop("__metadata__", None)
    for name, entry in index.items():
        assert entry["dtype"] == "BF16", entry
        first, last = entry["data_offsets"]
        halves = np.frombuffer(file[start + first : start + last], "<u2")
        # A bfloat16 is the upper half of a float32.
        weight = (halves.astype("<u4") << 16).view("<f4").reshape(entry["shape"])
        for theirs, ours in TENSOR_NAMES.items():
            name = name.replace(theirs, ours)
        if name.endswith(("attn_q.weight", "attn_k.weight")):
            # llama.cpp rotates neighbouring rows; these weights pair rows half a head apart.
            head, row = np.divmod(np.arange(len(weight)), head_size)
            weight = weight[head * head_size + row // 2 + row % 2 * (head_size // 2)]
        yield name, weight


def quantised(weight):
    """Q8_0: each run of 32 weights as one scale and 32 signed bytes."""
    runs = weight.reshape(-1, 32)
    scale = np.maximum(np.abs(runs).max(axis=1, keepdims=True) / 127, 1e-12)
    blocks = np.empty(len(runs), [("scale", "<f2"), ("steps", "i1", 32)])
    blocks["scale"], blocks["steps"] = scale[:, 0], np.rint(runs / scale)
    return blocks.tobytes()


def write(target):
    config = json.loads(download("config.json"))
    facts = metadata(config)
    listing, data = [], bytearray()
    for name, weight in weights(config["hidden_size"] // config["num_attention_heads"]):
        kind, content = (F32, weight.tobytes()) if weight.ndim == 1 else (Q8_0, quantised(weight))
        layout = f"<I{weight.ndim}QIQ"
        listing.append(
            pack(name) + struct.pack(layout, weight.ndim, *weight.shape[::-1], kind, len(data))
        )
        data += padded(content)
    header = struct.pack("<4sIQQ", b"GGUF", 3, len(listing), len(facts))
    for key, value in facts.items():
        header += pack(key) + pack(VALUE_TYPES[type(value)]) + pack(value)
    target.write_bytes(padded(header + b"".join(listing)) + data)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    write(Path(sys.argv[1]))
